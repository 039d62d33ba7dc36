// A scatter-add's kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpurt/detail/portable/scatter_passes.hpp>
#include <gpurt/detail/scatter_work.hpp>
#include <gpurt/parallel_for.hpp>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_GPU_COMPILE

template <ScatterPass Pass, class T, int Rank, class Source>
__global__ void __launch_bounds__(ScatterThreads)
    scatterKernel([[maybe_unused]] const ScatterWork<T, Rank, Source> work, [[maybe_unused]] uint64_t trail) {
#ifdef GPURT_DEVICE_PASS
  scatterOnDevice<Pass>(work.sums, work.count, work.source, [&] { detail::awaitPredecessor(trail, work); });
#endif
}

template <class Word>
struct ClearWord {
  Word* words;
  __device__ void operator()(std::size_t place) const { words[place] = 0; }
};

template <class T, int Rank>
struct SettleCell {
  ScatterSums<T, Rank> sums;
  BoxPoints<Rank> points;
  ScatterFindings<Rank>* report;  // null if nobody waits for it

  __device__ void operator()(std::size_t cell) const {
    const bool failed = sums.findings->fault != ScatterFindings<Rank>::NoFault;
    if (report == nullptr && failed) GPURT_DETAIL_STOP_KERNEL();
    if (report != nullptr && cell == 0) *report = *sums.findings;
    if (failed || cell >= points.count()) return;
    std::int64_t at[Rank];
    points.template locate<false>(cell, at);
    sums.settle(elementAt(sums.target, at), cell);
  }
};

#endif

template <class T, int Rank, class Source>
struct ScatterBody {
  using Functor = ScatterWork<T, Rank, Source>;
  static constexpr unsigned ItemsPerThread = 1;

#ifdef GPURT_GPU_COMPILE
  template <class F>
  static gpurt_error queueForEach(std::size_t count, const F& f, const gpurt_abi_launch& launch) {
    constexpr std::size_t MostAtOnce = std::size_t{1} << 31;
    const unsigned perBlock = count > (1U << 20) ? 4 * DefaultBlockSize : DefaultBlockSize;
    for (std::size_t first = 0; first < count; first += MostAtOnce) {
      const auto part = static_cast<unsigned>((std::min)(count - first, MostAtOnce));
      if (const gpurt_error error = launchKernel(indexKernel<DefaultBlockSize, DefaultMinResidentThreads, F>,
                                                 blocksFor(part, perBlock), DefaultBlockSize, launch, f,
                                                 first, part, perBlock, launch.trail))
        return error;
    }
    return GPURT_SUCCESS;
  }

  template <ScatterPass Pass>
  static gpurt_error queuePass(const Functor& work, const gpurt_abi_launch& launch) {
    const ScatterGrid grid = scatterGridOf(Pass, work.count, work.sums.target.size());
    return launchKernel(scatterKernel<Pass, T, Rank, Source>, grid.blocks, {ScatterThreads, grid.sharedBytes},
                        launch, work, launch.trail);
  }

  template <unsigned, unsigned>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
    using Findings = ScatterFindings<Rank>;
    Functor work = functorOf<Functor>(loop);
    const std::size_t cells = work.sums.target.size();
    static_assert(sizeof(Findings) <= FindingsWords * sizeof(std::int64_t));
    const std::size_t words = FindingsWords + (work.sums.IsExact ? 1 : 2) * cells;
    void* scratch = nullptr;
    if (const gpurt_error error = gpurt_abi_scratch(whole, &scratch, bytesOf(words, sizeof(std::int64_t))))
      return error;
    work.sums.findings = static_cast<Findings*>(scratch);
    work.sums.low = static_cast<std::int64_t*>(scratch) + FindingsWords;
    work.sums.high = work.sums.low + cells;

    gpurt_error error =
        queueForEach(words, ClearWord<std::int64_t>{static_cast<std::int64_t*>(scratch)}, *whole);
    if constexpr (!ScatterSums<T, Rank>::IsExact) {
      if (error == GPURT_SUCCESS && work.sums.needsMeasuring())
        error = queuePass<ScatterPass::Measure>(work, *whole);
    }
    if (error != GPURT_SUCCESS) return error;
    error = addsNearbyOnGpu(work.count, cells) ? queuePass<ScatterPass::Nearby>(work, *whole)
                                               : queuePass<ScatterPass::Direct>(work, *whole);
    if (error != GPURT_SUCCESS) return error;
    const SettleCell<T, Rank> settle{
        work.sums, pointsOf(boundsOf(work.sums.target.box())),
        loop->result_bytes != 0 ? static_cast<Findings*>(whole->result) : nullptr};
    return queueForEach((std::max)(cells, std::size_t{1}), settle, *whole);
  }

  template <unsigned, unsigned>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(scatterKernel<ScatterPass::Direct, T, Rank, Source>, traits);
  }
#endif
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
