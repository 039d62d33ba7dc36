// Describes a reduction to the library, and holds its kernels.
#pragma once

#include <cstddef>
#include <gpurt/detail/domains.hpp>
#include <gpurt/detail/portable/box_grid.hpp>
#include <gpurt/detail/reduce_plan.hpp>
#include <gpurt/parallel_for.hpp>
#include <gpurt/values.hpp>
#include <type_traits>
#include <utility>

namespace gpurt {

template <class T>
struct Indexed;

namespace detail {

// A functor that gives no value gets a stand-in, so that the call is chosen and can say what is wrong.
template <class F>
using ValueOf =
    std::conditional_t<std::is_void_v<ResultOf<F, std::size_t>>, double, ResultOf<F, std::size_t>>;

// Whether an identity of type T has fewer bits than the functor's values. A bool only asks whether they are
// zero, and the cases that checkReduction refuses need no warning.
template <class T, class F, class Value = ValueOf<F>>
constexpr bool IsNarrowIdentity =
    !std::is_void_v<ResultOf<F, std::size_t>> && sizeof(Value) > sizeof(T) &&
    (std::conjunction_v<std::is_integral<T>, std::is_integral<Value>> ||
     std::conjunction_v<std::is_floating_point<T>, std::is_floating_point<Value>>) &&
    !std::is_same_v<T, bool> && !std::is_same_v<T, int>;

template <class Result, class Value>
constexpr bool checkResultType() {
  static_assert(!std::is_integral_v<Result> || !std::is_floating_point_v<Value>,
                "gpurt: an integer result would truncate every value; give it the functor's result type");
  return true;
}

template <class Extreme>
struct ByValue {
  template <class T>
  GPURT_HOST_DEVICE Indexed<T> operator()(const Indexed<T>& a, const Indexed<T>& b) const {
    return replaces(Extreme{}, a.value, b.value) ? b : a;
  }
};

inline namespace GPURT_DETAIL_COMPILER {

template <class Domain, class F, class = void>
struct FunctorOver {
  using Type = F;
};
template <class Domain, class F>
struct FunctorOver<Domain, F, std::void_t<IfPoints<Domain>>> {
  using Type = AtPointsOf<Domain, F>;
};

// `Domain` is a count, a box or a BoxList.
template <class Domain, class F>
using ValueOver = ValueOf<typename FunctorOver<Domain, F>::Type>;

// Keeps a functor's plain result, or pairs it with its index.
template <class T, bool WithIndex, class Result>
GPURT_HOST_DEVICE T reductionValue(const Result& result, [[maybe_unused]] std::size_t index) {
  if constexpr (WithIndex) {
    return {result, index};
  } else {
    return static_cast<T>(result);
  }
}

template <class Value, class Combine, class F, bool WithIndex>
struct Reduction {
  using T = Value;
  static constexpr bool Plain = isPlainCombination<T, Combine>();
  T identity;
  Combine combiner;
  F f;

  struct OnHost {
    using T = Value;
    static constexpr bool Plain = Reduction::Plain;
    static constexpr bool InRows = IsAtPoints<F>;
    static constexpr bool TakesInt = TakesIntInRows<F>;
    Reduction work;
    T value(std::size_t index) const {
      return reductionValue<T, WithIndex>(callOnHost(work.f, index), index);
    }
    T combine(const T& a, const T& b) const { return static_cast<T>(callOnHost(work.combiner, a, b)); }

    auto cursorAt(std::size_t index) const { return work.f.cursorAt(index); }
    template <class Index>
    T valueAt(std::size_t index, Index i, const std::int64_t* at) const {
      return reductionValue<T, WithIndex>(F::Order::onHost(work.f.f, i, at), index);
    }
  };

#ifdef GPURT_GPU_COMPILE
  template <bool Wide>
  __device__ T value(std::size_t index) const {
    if constexpr (IsAtPoints<F>) {
      return reductionValue<T, WithIndex>(f.template onDevice<Wide>(index), index);
    } else {
      return reductionValue<T, WithIndex>(callOnDevice(f, index), index);
    }
  }
  // In pieces the further rounds cost more, so a functor with room for only one view is spared them.
  static constexpr bool FavoursStores =
      std::is_same_v<Combine, Plus> &&
      (!IsInPieces<F> || sizeof(usersFunctor(std::declval<const F&>())) > 128);
  static constexpr bool InPieces = IsInPieces<F>;
  __device__ auto pieceOf(std::size_t index) const { return f.points.pieceOf(index); }
  template <class Piece>
  __device__ T valueIn(const Piece& piece, std::size_t index) const {
    return reductionValue<T, WithIndex>(f.onDeviceIn(piece, index), index);
  }
  __device__ T combine(const T& a, const T& b) const { return static_cast<T>(callOnDevice(combiner, a, b)); }
#endif
};

template <class T>
struct LoadPartial {
  const T* partials;
  GPURT_HOST_DEVICE T operator()(std::size_t index) const { return partials[index]; }
};

#ifdef GPURT_GPU_COMPILE
template <unsigned Threads, unsigned MinResidentThreads, bool Wide, class Work, bool IsFirstPass = true>
__global__ void GPURT_DETAIL_KERNEL_BOUNDS(Threads, MinResidentThreads)
    reduceKernel(const Work work, const ReductionPass pass) {
  detail::awaitPredecessor(pass.trail, work, pass);
  DeviceTree<Work, Wide>(work, pass.zero).template reduceTile<IsFirstPass>(pass, Threads);
}

// The bound leaves a thread as many registers as the default setting does.
template <class Work>
__global__ void __launch_bounds__(BoundOverBoxes) stripKernel(const Work work, const ReductionPass pass) {
  detail::awaitPredecessor(pass.trail, work, pass);
  StripTree<Work>(work, pass.zero).reduceStrip(pass);
}
#endif

template <class T, class Combine, class F, bool WithIndex>
struct ReduceBody {
  using Work = Reduction<T, Combine, F, WithIndex>;
  using Functor = typename Work::OnHost;
  static constexpr unsigned ItemsPerThread = wideItemsOf(sizeof(T));

  static int reduceRange(const gpurt_abi_loop* loop, uint64_t begin, uint64_t end, void* value) noexcept {
    return keepingException(loop, [&] {
      const T sum = HostTree<Functor>(functorOf<Functor>(loop)).reduce(begin, end - begin);
      __builtin_memcpy(value, __builtin_addressof(sum), sizeof sum);
    });
  }

  static int combine(const gpurt_abi_loop* loop, void* left, const void* right) noexcept {
    return keepingException(loop, [&] {
      const auto& values = functorOf<Functor>(loop);
      T pair[] = {values.work.identity, values.work.identity};
      __builtin_memcpy(static_cast<void*>(pair), left, sizeof(T));
      __builtin_memcpy(static_cast<void*>(pair + 1), right, sizeof(T));
      const T sum = HostTree<Functor>(values).join(pair[0], pair[1]);
      __builtin_memcpy(left, __builtin_addressof(sum), sizeof sum);
    });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
    using Partials = Reduction<T, Combine, LoadPartial<T>, false>;
    constexpr unsigned Threads = reductionThreads(BlockSize);
    const Work& work = functorOf<Functor>(loop).work;
    const auto narrow = reduceKernel<Threads, MinResidentThreads, false, Work>;
    const auto wide = reduceKernel<Threads, MinResidentThreads, true, Work>;
    const auto upper = reduceKernel<Threads, 0, true, Partials, false>;
    constexpr bool HasStrips =
        IsDefaultSetting<BlockSize, MinResidentThreads> && Work::FavoursStores && std::is_same_v<T, double>;
    void* result = loop->result_bytes != 0 ? whole->result : loop->out;
    return queueReduction(
        *whole, Threads, IsAtPoints<F> ? FewPoints : UINT64_MAX, sizeof(T), result,
        [&](const ReductionPass& pass, unsigned blocks) {
          if constexpr (HasStrips) {
            if (pass.perStrip != 0)
              return launchKernel(stripKernel<Work>, blocks, StripThreads, *whole, work, pass);
          }
          if (pass.callsFunctor()) {
            return launchKernel(pass.wide != 0 ? wide : narrow, blocks, Threads, *whole, work, pass);
          }
          const Partials partials{work.identity, work.combiner, {static_cast<const T*>(pass.partials)}};
          return launchKernel(upper, blocks, Threads, *whole, partials, pass);
        },
        HasStrips);
  }

  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(reduceKernel<reductionThreads(BlockSize), MinResidentThreads, false, Work>, traits);
  }
#endif
};

template <class T, class Combine, class F, bool WithIndex>
constexpr bool checkReduction() {
  if constexpr (!checkFunctor<std::decay_t<decltype(usersFunctor(std::declval<const F&>()))>>()) {
    return false;
  } else if constexpr (std::is_void_v<ResultOf<F, std::size_t>>) {
    static_assert(
        IsAtPoints<F>,
        "gpurt: a reduction's functor must take one index and return its value, not add it to an argument");
    static_assert(
        !IsAtPoints<F>,
        "gpurt: a reduction's functor must take the indices of a point of its box and return its value");
    return false;
  } else {
    using Value = ValueOf<F>;
    constexpr bool Converts = WithIndex || CastsTo<const Value&, T>;
    static_assert(Converts || IsValues<T>, "gpurt: the functor's result must convert to the identity's type");
    static_assert(
        Converts || !IsValues<T>,
        "gpurt: the identities must have the very types of the functor's Values, as 0.0 has for a double");
    static_assert(std::is_trivially_copyable_v<T>,
                  "gpurt: a reduction's value must be trivially copyable; use plain values");
    static_assert(
        !std::is_integral_v<T> || !std::is_floating_point_v<Value>,
        "gpurt: an integer identity would truncate every value; write it as a floating-point number");
    static_assert(!std::is_same_v<T, int> || !std::is_integral_v<Value> || sizeof(Value) <= sizeof(int),
                  "gpurt: an int identity would cut 64-bit values short; give it the functor's result type");
    static_assert(sizeof(T) <= 1024,
                  "gpurt: a reduction's value is limited to 1,024 bytes; reduce its parts one by one");
    static_assert(
        sizeof(T) > 1024 || sizeof(Reduction<T, Combine, F, WithIndex>) <= LargestFunctor,
        "gpurt: the functor is too large for a launch (4,096 bytes of arguments); put its data in a Buffer");
    return Converts && std::is_trivially_copyable_v<T> && checkOperation<Combine, T>() &&
           checkNoLongDouble<T, Value>();
  }
}

// Writes to *onDevice if that is not null, and otherwise waits and returns the result.
template <unsigned BlockSize, unsigned MinResidentThreads, bool WithIndex, class T, class Combine, class F>
T reduce(std::size_t n, T identity, const Combine& combine, const F& f, T* onDevice,
         const LoopOptions& options) {
  if constexpr (std::is_same_v<Combine, Plus> && NeedsPlusOfEach<T>) {
    return reduce<BlockSize, MinResidentThreads, WithIndex>(n, identity, Each<Plus>{}, f, onDevice, options);
  } else if constexpr (IsValues<T> && (std::is_same_v<Combine, Min> || std::is_same_v<Combine, Max>)) {
    static_assert(!IsValues<T>, "gpurt: Values have no order; write parallelReduce(range, Each{Max{}}, f)");
  } else if constexpr (checkReduction<T, Combine, F, WithIndex>()) {
    using Body = ReduceBody<T, Combine, F, WithIndex>;
    examineFunctor(usersFunctor(f), options);
    examineFunctor(combine, options);
    gpurt_abi_loop loop = loopOver(n, GPURT_ABI_LOOP_WHOLE | GPURT_ABI_LOOP_SIGNALS);
    if constexpr (IsAtPoints<F>) loop.flags |= GPURT_ABI_LOOP_OVER_BOXES;
    loop.out = onDevice;
    loop.result = &identity;
    loop.result_bytes = onDevice == nullptr ? sizeof(T) : 0;
    loop.value_bytes = sizeof(T);
    loop.reduce_range = Body::reduceRange;
    loop.combine = Body::combine;
    runLoop<BlockSize, MinResidentThreads, Body>(
        std::move(loop), {{identity, combine, f}},
        onDevice == nullptr ? "parallelReduce" : "parallelReduceInto", options);
  }
  return identity;
}

template <class T>
struct StoreValue {
  T* target;
  T value;
  GPURT_HOST_DEVICE void operator()(std::size_t index) const { target[index] = value; }
};

template <unsigned BlockSize, unsigned MinResidentThreads, class T, class Combine, class F>
void reduceInto(T* result, std::size_t n, const T& identity, const Combine& combine, const F& f,
                const LoopOptions& options) {
  constexpr const char* Call = "parallelReduceInto";
  if (result == nullptr) GPURT_DETAIL_REFUSE(Call, options.caller, "`result` is null");
  if (n != 0) {
    reduce<BlockSize, MinResidentThreads, false>(n, identity, combine, f, result, options);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    gpurt_abi_loop loop = loopOver(1);
    loop.out = result;
    loop.value_bytes = sizeof(T);
    runLoop<DefaultBlockSize, DefaultMinResidentThreads, IndexBody<StoreValue<T>>>(
        std::move(loop), {result, identity}, Call, options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail

}  // namespace gpurt
