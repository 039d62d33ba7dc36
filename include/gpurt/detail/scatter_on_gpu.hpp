// A scatter-add's kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpurt/detail/scatter_work.hpp>
#include <gpurt/parallel_for.hpp>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_GPU_COMPILE

constexpr unsigned ScatterThreads = 256;

template <ScatterPass Pass, class T, int Rank, class Source>
__global__ void __launch_bounds__(ScatterThreads)
    scatterKernel([[maybe_unused]] const ScatterWork<T, Rank, Source> work, [[maybe_unused]] uint64_t trail) {
#ifdef GPURT_DEVICE_PASS
  extern __shared__ unsigned sharedByScatter[];
  const auto cells = static_cast<unsigned>(work.sums.target.size());
  if constexpr (Pass != ScatterPass::Direct) {
    const unsigned words = Pass == ScatterPass::Nearby ? 2 * cells : 1;
    for (unsigned word = threadIdx.x; word < words; word += ScatterThreads) sharedByScatter[word] = 0;
    __syncthreads();
  }
  detail::awaitPredecessor(trail, work);

  ScatterAdder<T, Rank> adder(work.sums, Pass, Depositor(sharedByScatter, cells));
  const std::size_t stride = std::size_t{gridDim.x} * ScatterThreads;
  for (std::size_t number = std::size_t{blockIdx.x} * ScatterThreads + threadIdx.x; number < work.count;
       number += stride)
    work.source(number, adder);

  if constexpr (Pass == ScatterPass::Measure) {
    ::atomicMax(sharedByScatter, adder.largestExponent);
    __syncthreads();
    if (threadIdx.x == 0) ::atomicMax(&work.sums.findings->largestExponent, *sharedByScatter);
  } else if constexpr (Pass == ScatterPass::Nearby) {
    __syncthreads();
    for (unsigned cell = threadIdx.x; cell < cells; cell += ScatterThreads) {
      if (const std::int64_t sum = adder.depositor.nearbySum(cell)) work.sums.addAtomically(cell, sum);
    }
  }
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
  // Two words for each fill the shared memory that every GPU gives a block.
  static constexpr std::size_t MostNearbyCells = 6144;
  // About this many fill a large GPU once.
  static constexpr std::size_t MostNearbyBlocks = 1024;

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
  static gpurt_error queuePass(const Functor& work, std::size_t perBlock, std::size_t mostBlocks,
                               std::size_t sharedBytes, const gpurt_abi_launch& launch) {
    const auto blocks = static_cast<unsigned>((std::min)((work.count - 1) / perBlock + 1, mostBlocks));
    return launchKernel(scatterKernel<Pass, T, Rank, Source>, blocks,
                        {ScatterThreads, static_cast<unsigned>(sharedBytes)}, launch, work, launch.trail);
  }

  template <unsigned, unsigned>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
    using Findings = ScatterFindings<Rank>;
    Functor work = functorOf<Functor>(loop);
    const std::size_t cells = work.sums.target.size();
    constexpr std::size_t FindingsWords = 16;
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
        error = queuePass<ScatterPass::Measure>(work, ScatterThreads, 8 * MostNearbyBlocks, sizeof(unsigned),
                                                *whole);
    }
    if (error != GPURT_SUCCESS) return error;
    // A block's own sums pay if it gets about a value for each cell, and there are still many blocks.
    if (cells <= MostNearbyCells && work.count >= 64 * cells) {
      error = queuePass<ScatterPass::Nearby>(work, (std::max)(cells, std::size_t{ScatterThreads}),
                                             MostNearbyBlocks, cells * sizeof(std::int64_t), *whole);
    } else {
      error = queuePass<ScatterPass::Direct>(work, ScatterThreads, 64 * MostNearbyBlocks, 0, *whole);
    }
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
