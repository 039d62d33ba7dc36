// The loop over the points of a box.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/index_types.hpp>
#include <gpurt/detail/portable/box_grid.hpp>
#include <gpurt/parallel_for.hpp>
#include <utility>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// Not an alias, which nvcc would resolve before the host compiler has expanded the pack.
template <int>
struct AnIndex {
  using Type = std::int64_t;
};

// Calls a functor with an array's indices as its arguments. `Order` gives their places in the array.
template <class Order>
struct Spread;

template <int... Place>
struct Spread<std::integer_sequence<int, Place...>> {
  template <class F>
  using Result = ResultOf<F, typename AnIndex<Place>::Type...>;
  template <class F>
  static constexpr bool Fits = IsCallable<F, typename AnIndex<Place>::Type...>;
  static constexpr int Count = sizeof...(Place);

  template <class F>
  static constexpr bool check() {
    return checkLoopFunctor<F, typename AnIndex<Place>::Type...>();
  }

  template <int Axis, class... Parameters>
  GPURT_HOST_DEVICE static constexpr bool hasIntFor(ParameterList<Parameters...> /*list*/) {
    if constexpr (sizeof...(Parameters) == Count) {
      return ((Place == Axis && IsIntParameter<Parameters>) || ...);
    } else {
      return false;
    }
  }

  // Whether the parameter for at[Axis] is an int.
  template <class F, int Axis = 0>
  GPURT_HOST_DEVICE static constexpr bool takesInt() {
    return hasIntFor<Axis>(ParametersOf<F>{});
  }

  // `i` stands in for at[0].
  template <class F, class Index>
  GPURT_DETAIL_IN_ROWS static auto onHost(const F& f, Index i, const std::int64_t* at) {
    return callOnHost(f, static_cast<IndexType<takesInt<F, Place>()>>(indexOn<Place>(i, at))...);
  }

#ifdef GPURT_GPU_COMPILE
  template <class F>
  __device__ __forceinline__ static auto onDevice(const F& f, const std::int64_t* at) {
    return callOnDevice(f, static_cast<IndexType<takesInt<F, Place>()>>(at[Place])...);
  }
#endif
};

template <int Rank>
using InOrder = Spread<std::make_integer_sequence<int, Rank>>;

#ifdef GPURT_GPU_COMPILE
// The largest functors leave no room for a trail.
template <int Rank, class F, bool HasRoom = sizeof(F) + sizeof(BoxLaunch<Rank>) + sizeof(uint64_t) <= 4096>
struct BoxPart {
  BoxPart(const BoxLaunch<Rank>& walk, uint64_t given) : launch(walk), trail(given) {}
  BoxLaunch<Rank> launch;
  uint64_t trail;
};
template <int Rank, class F>
struct BoxPart<Rank, F, false> {
  BoxPart(const BoxLaunch<Rank>& walk, uint64_t /*given*/) : launch(walk) {}
  BoxLaunch<Rank> launch;
  static constexpr uint64_t trail = 0;
};

template <unsigned BlockSize, unsigned MinResidentThreads, bool Marches, int Rank, class F>
__global__ void GPURT_DETAIL_KERNEL_BOUNDS((IsDefaultSetting<BlockSize, MinResidentThreads> ? BoundOverBoxes
                                                                                            : BlockSize),
                                           MinResidentThreads)
    boxKernel(const F f, const BoxPart<Rank, F> part) {
  detail::awaitPredecessor(part.trail, f, part);
  walkBoxOnDevice<Marches>(part.launch, [&](const std::int64_t* at) { InOrder<Rank>::onDevice(f, at); });
}
#endif

template <int Rank, class F>
struct BoxBody {
  struct Functor {
    F f;
    Bounds<Rank> box;
  };
  static constexpr unsigned ItemsPerThread = MarchOfLightFunctors;

  GPURT_DETAIL_OVER_ROWS static void onHostByRows(const Functor& shared, std::size_t begin, std::size_t end) {
    const F f = shared.f;
    forEachPoint<InOrder<Rank>::template takesInt<F>()>(
        RowCursor<Rank>(shared.box, begin), end - begin,
        [&](auto i, const std::int64_t* at) { InOrder<Rank>::onHost(f, i, at); });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
    const auto& work = functorOf<Functor>(loop);
    constexpr unsigned Most =
        IsDefaultSetting<BlockSize, MinResidentThreads> ? MostThreadsOverBoxes : BlockSize;
    // The marching loop makes a heavy functor keep its addresses in registers, which can double their number.
    const bool marches = whole->large_and_lean != 0;
    const auto kernel = marches ? boxKernel<BlockSize, MinResidentThreads, true, Rank, F>
                                : boxKernel<BlockSize, MinResidentThreads, false, Rank, F>;
    return launchOverBox(work.box, {BlockSize, Most, marches ? whole->items_per_thread : 1},
                         [&](const BoxLaunch<Rank>& part, const GridSize& grid) {
                           return launchKernel(kernel, dim3(grid.x, grid.y, grid.z), grid.threads, *whole,
                                               work.f, {part, whole->trail});
                         });
  }

  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(boxKernel<BlockSize, MinResidentThreads, true, Rank, F>, traits);
  }
#endif
};

// A line needs no columns, so on a GPU it is a loop over n.
template <class F>
struct FromOrigin {
  using Index = IndexType<InOrder<1>::takesInt<F>()>;
  F f;
  std::int64_t begin;
  GPURT_HOST_DEVICE void operator()(std::size_t offset) const {
    GPURT_DETAIL_CALL_HERE(f, static_cast<Index>(indexAt(begin, offset)));
  }
};

template <class F>
struct LineBody : IndexBody<FromOrigin<F>> {
  GPURT_DETAIL_OVER_ROWS static void onHostByRows(const FromOrigin<F>& shared, std::size_t begin,
                                                  std::size_t end) {
    const F f = shared.f;
    forEachInRow<InOrder<1>::takesInt<F>()>(indexAt(shared.begin, begin), indexAt(shared.begin, end),
                                            [&](auto i) { callOnHost(f, i); });
  }
};

// Beside the functor, a launch has `OwnBytes` of gpurt's.
template <class F, std::size_t OwnBytes>
constexpr bool checkRoomBeside() {
  constexpr bool Fits = sizeof(F) + OwnBytes <= 4096;
  static_assert(
      Fits,
      "gpurt: the functor is too large for a launch (4,096 bytes of arguments); put its data in a Buffer");
  return Fits;
}

template <unsigned BlockSize, unsigned MinResidentThreads, int Rank, class F>
void runBox(const Bounds<Rank>& box, const F& f, const LoopOptions& options) {
  if constexpr (InOrder<Rank>::template check<F>()) {
    examineFunctor(f, options);
    checkIndexTypes<F>(box, "parallelFor", options.caller);
    if constexpr (Rank == 1) {
      runLoop<BlockSize, MinResidentThreads, LineBody<F>>(loopOver(box.size[0]), {f, box.begin[0]},
                                                          "parallelFor", options);
    } else if constexpr (checkRoomBeside<F, sizeof(BoxLaunch<Rank>)>()) {
      runLoop<BlockSize, MinResidentThreads, BoxBody<Rank, F>>(
          loopOver(box.points(), GPURT_ABI_LOOP_WHOLE | GPURT_ABI_LOOP_OVER_BOXES), {f, box}, "parallelFor",
          options);
    }
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
