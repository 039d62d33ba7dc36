/// \file
/// The parallel loop over a count.
#pragma once

#include <cstddef>
#include <gpurt/detail/loop.hpp>

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_GPU_COMPILE
template <unsigned BlockSize, unsigned MinResidentThreads, class F>
__global__ void GPURT_DETAIL_FRUGAL_BOUNDS(BlockSize, MinResidentThreads)
    indexKernel(const F f, std::size_t first, unsigned count, unsigned perBlock, uint64_t trail) {
  detail::awaitPredecessor(trail, f);
  walkOnDevice<BlockSize>(first, count, perBlock, [&](std::size_t index) { callOnDevice(f, index); });
}
#endif

template <class F>
struct IndexBody {
  using Functor = F;
  static constexpr unsigned ItemsPerThread = ItemsOfLightFunctors;

  static void onHost(const gpurt_abi_loop& /*loop*/, const F& f, std::size_t begin, std::size_t end) {
    forEachIndex(begin, end, [&](std::size_t index) { callOnHost(f, index); });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
    const unsigned perBlock = BlockSize * part->items_per_thread;
    return launchKernel(indexKernel<BlockSize, MinResidentThreads, F>, blocksFor(part->count, perBlock),
                        BlockSize, *part, functorOf<F>(loop), part->first, static_cast<unsigned>(part->count),
                        perBlock, part->trail);
  }

  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(indexKernel<BlockSize, MinResidentThreads, F>, traits);
  }
#endif
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// Calls `f(i)` once for each `std::size_t i` below `n`, in parallel and in no particular order. Blocks
/// unless given a stream, or inside a Batch.
///
/// `f` must be #GPURT_HOST_DEVICE, capture by value, and point only to device-accessible memory. Its calls
/// must not depend on each other. It is copied, and a mutable functor is copied afresh for each index.
/// Thread-safe. Errors go to the failure handler. On the host back end, an exception from `f` propagates to
/// the caller.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
void parallelFor(std::size_t n, const F& f, const LoopOptions& options = {}) {
  if constexpr (detail::checkLoopFunctor<F, std::size_t>()) {
    detail::examineFunctor(f, options);
    detail::runLoop<BlockSize, MinResidentThreads, detail::IndexBody<F>>(detail::loopOver(n), f,
                                                                         "parallelFor", options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
