/// \file
/// Loops in two and three dimensions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/loop.hpp>
#include <gpurt/detail/portable/walk.hpp>

namespace gpurt {

/// \cond
namespace detail {
// Compilers that show no reason for a deleted function do show its parameters.
struct ABoxTakesARangeForEachIndexAndNotTwoCorners {};
}  // namespace detail
/// \endcond

/// The indices from `begin` up to but not including `end`. Either may be negative.
struct Range {
  /// From any integers. It is empty unless `first < last`.
  template <class First, class Last,
            std::enable_if_t<std::is_integral_v<First> && std::is_integral_v<Last>, int> = 0>
  constexpr Range(First first, Last last) noexcept
      : begin(static_cast<std::int64_t>(first)), end(static_cast<std::int64_t>(last)) {}
  /// \cond
  Range(std::int64_t, std::int64_t, std::int64_t, detail::ABoxTakesARangeForEachIndexAndNotTwoCorners = {}) =
      GPURT_DETAIL_DELETE("gpurt: a box takes {begin, end} for each index, and not two corners");
  /// \endcond

  /// The number of indices.
  constexpr std::uint64_t size() const noexcept {
    return begin < end ? static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(begin) : 0;
  }

  std::int64_t begin;  ///< The first index.
  std::int64_t end;    ///< One past the last.
};

/// A rectangle of indices, as in `Box2{{-1, nx + 1}, {0, ny}}`. Those are two ranges, and not two corners.
struct Box2 {
  Range i;  ///< The first index, which runs fastest.
  Range j;  ///< The second.
};

/// A box of indices.
struct Box3 {
  Range i;  ///< The first index, which runs fastest.
  Range j;  ///< The second.
  Range k;  ///< The third.
};

/// \cond
namespace detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_GPU_COMPILE
template <unsigned BlockSize, unsigned MinResidentThreads, int Rank, class F>
__global__ void GPURT_DETAIL_KERNEL_BOUNDS(BlockSize, MinResidentThreads)
    boxKernel(const F f, const BoxPart part) {
  awaitPredecessor();
  walkBoxOnDevice<Rank>(part, [&](std::int64_t i, std::int64_t j, [[maybe_unused]] std::int64_t k) {
    if constexpr (Rank == 2) {
      callOnDevice(f, i, j);
    } else {
      callOnDevice(f, i, j, k);
    }
  });
}
#endif

template <int Rank, class F>
struct BoxBody {
  struct Functor {
    F f;
    Extents box;
  };
  static constexpr unsigned ItemsPerThread = MarchOfLightFunctors;

  static void onHost(const gpurt_abi_loop& /*loop*/, const Functor& work, std::size_t begin,
                     std::size_t end) {
    walkBoxOnHost<Rank>(
        work.box, begin, end,
        [&](std::int64_t first, std::int64_t last, std::int64_t j, [[maybe_unused]] std::int64_t k) {
          if constexpr (Rank == 2) {
            forEachIndex(first, last, [&](std::int64_t i) { callOnHost(work.f, i, j); });
          } else {
            forEachIndex(first, last, [&](std::int64_t i) { callOnHost(work.f, i, j, k); });
          }
        });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
    const auto& work = functorOf<Functor>(loop);
    const auto kernel = boxKernel<BlockSize, MinResidentThreads, Rank, F>;
    return coverBox(work.box, BlockSize, whole->items_per_thread,
                    [&](const BoxPart& part, unsigned x, unsigned y, unsigned z) {
                      return launchKernel(kernel, dim3(x, y, z), BlockSize, *whole, work.f, part);
                    });
  }

  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(boxKernel<BlockSize, MinResidentThreads, Rank, F>, traits);
  }
#endif
};

template <unsigned BlockSize, unsigned MinResidentThreads, class F, class... Ranges>
void runBox(const F& f, const LoopOptions& options, const Ranges&... ranges) {
  constexpr int Rank = sizeof...(Ranges);
  if constexpr (checkLoopFunctor<F, decltype(Ranges::begin)...>()) {
    const std::int64_t begin[] = {ranges.begin...};
    const std::int64_t end[] = {ranges.end...};
    if (gpurt_abi_checked() != 0) {
      showFunctor(f, options.caller);
      gpurt_abi_examine_box(Rank, begin, end, options.caller.file, options.caller.line);
    }
    const Extents box = extentsOf(Rank, begin, end);
    runLoop<BlockSize, MinResidentThreads, BoxBody<Rank, F>>(loopOver(pointsIn(box), GPURT_ABI_LOOP_WHOLE),
                                                             {f, box}, "parallelFor", options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// Calls `f(i, j)`, with `std::int64_t` indices, once for each point. Otherwise like the loop over `n`.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
void parallelFor(const Box2& box, const F& f, const LoopOptions& options = {}) {
  detail::runBox<BlockSize, MinResidentThreads>(f, options, box.i, box.j);
}

/// Calls `f(i, j, k)`, with `std::int64_t` indices, once for each point. Otherwise like the loop over `n`.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
void parallelFor(const Box3& box, const F& f, const LoopOptions& options = {}) {
  detail::runBox<BlockSize, MinResidentThreads>(f, options, box.i, box.j, box.k);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
