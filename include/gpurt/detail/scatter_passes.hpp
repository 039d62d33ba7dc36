// The passes of a scatter-add: clear the sums, measure the values if they have no bound, add them up, and add
// the sums to the target.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpurt/detail/scatter_adder.hpp>
#include <gpurt/detail/steps.hpp>
#include <gpurt/parallel_for.hpp>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// `source(number, adder)` adds one index's values.
template <class T, int Rank, class Source>
struct ScatterWork {
  Source source;
  ScatterSums<T, Rank> sums;
  std::size_t count;
};

template <class Call>
void refuseChangedValues([[maybe_unused]] Call call, Caller caller) {
  GPURT_DETAIL_REFUSE(
      call, caller,
      "the functor is called twice for each index, and added other values the second time; let it "
      "change nothing else, or give a bound, with which it is called once");
}

template <class T, int Rank>
void refuseFault(const ScatterSums<T, Rank>& sums, const ScatterFindings<Rank>& found,
                 [[maybe_unused]] const char* call, Caller caller) {
  if (found.fault == ScatterFindings<Rank>::NoFault) return;
  BoxText cell{};
  for (int axis = 0, used = 0; axis < Rank; ++axis) {
    used += __builtin_snprintf(cell.text + used, sizeof cell.text - static_cast<std::size_t>(used), "%s%lld",
                               axis == 0 ? "" : ", ", static_cast<long long>(found.cell[axis]));
  }
  if (found.fault == ScatterFindings<Rank>::CellOutside) {
    GPURT_DETAIL_REFUSE(
        call, caller,
        "cell (%s) is outside %s, the box of the target%s; nothing was added. Check the functor's indices",
        cell.text, textOf(sums.target.box()).text, quotedLabelAt(sums.target.data()).text);
  }
  if (!sums.isBounded()) refuseChangedValues(call, caller);
  GPURT_DETAIL_REFUSE(call, caller,
                      "the value %.17g for cell (%s) is beyond the bound of %.17g; nothing was added. Raise "
                      "the bound, or leave it out",
                      found.value, cell.text, sameBits<double>(sums.bound));
}

template <class T, int Rank>
GPURT_HOST_DEVICE T& elementAt(const View<T, Rank>& target, const std::int64_t* at) {
  std::int64_t offset = 0;
  for (int axis = 0; axis < Rank; ++axis) offset += (at[axis] - target.begin(axis)) * target.stride(axis);
  return target.data()[offset];
}

template <class T, int Rank, class Source>
struct ScatterOnHost {
  using Sums = ScatterSums<T, Rank>;
  // With more cells, a copy for each thread would not stay in its cache.
  static constexpr std::size_t MostNearbyCells = std::size_t{1} << 20;
  // It keeps copies off each other's cache lines and cache sets.
  static constexpr std::size_t Padding = 24;

  void runOnHost(const char* call, const LoopOptions& options) const {
    const std::size_t cells = work.sums.target.size();
    const auto threads = static_cast<std::size_t>(gpurt_abi_host_threads());
    // A copy pays if it gets about a value for each cell.
    const std::size_t paying = work.count / (cells + Padding);
    const bool isNearby = threads == 1 || (paying >= threads && cells <= MostNearbyCells);

    typename Sums::Findings findings{};
    Sums sums = work.sums;
    sums.findings = &findings;
    sums.copies = isNearby && threads > 1 ? (std::min)(paying, 2 * threads) : 1;
    sums.stride = sums.copies > 1 ? cells + Padding : cells;
    const Scratch<std::int64_t> words((sums.copies + 1) * sums.stride, call, options);
    sums.high = words.data();
    sums.low = words.data() + sums.stride;
    runRangesOnHost(cells, call, options, [&](std::size_t begin, std::size_t end) {
      if (!Sums::IsExact) std::fill(sums.high + begin, sums.high + end, 0);
      if (!isNearby) std::fill(sums.low + begin, sums.low + end, 0);
    });

    const std::uint64_t measured =
        sums.needsMeasuring() ? runPass(sums, ScatterPass::Measure, call, options) : 0;
    const std::uint64_t added =
        runPass(sums, isNearby ? ScatterPass::Nearby : ScatterPass::Direct, call, options);
    refuseFault(sums, findings, call, options.caller);
    if (sums.needsMeasuring() && added != measured) refuseChangedValues(call, options.caller);

    runRangesOnHost(cells, call, options, [&](std::size_t cell, std::size_t end) {
      const Sums own = sums;
      RowCursor<Rank>(boundsOf(own.target.box()), std::uint64_t{cell})
          .byRows(end - cell, [&](std::int64_t rowEnd, const std::int64_t* at) {
            T* const row = &elementAt(own.target, at);
            for (std::int64_t step = 0; step < rowEnd - at[0]; ++step)
              own.settle(row[step * own.target.stride(0)], cell++);
          });
    });
  }

  // Gives the digest of the values.
  std::uint64_t runPass(const Sums& sums, ScatterPass pass, const char* call,
                        const LoopOptions& options) const {
    std::uint64_t digest = 0;
    if (pass == ScatterPass::Nearby) {
      const std::size_t each = (work.count + sums.copies - 1) / sums.copies;
      runEachOnHost(sums.copies, call, options, [&](std::size_t copy) {
        std::int64_t* const own = sums.low + copy * sums.stride;
        std::fill_n(own, sums.stride, 0);
        runRange(sums, pass, own, copy * each, (std::min)((copy + 1) * each, work.count), digest);
      });
    } else {
      runRangesOnHost(work.count, call, options, [&](std::size_t begin, std::size_t end) {
        runRange(sums, pass, nullptr, begin, end, digest);
      });
    }
    return digest;
  }

  // One copy of the functor's code serves every pass, so that they round alike.
  __attribute__((noinline, flatten)) void runRange([[maybe_unused]] const Sums& shared,
                                                   [[maybe_unused]] ScatterPass pass,
                                                   [[maybe_unused]] std::int64_t* own,
                                                   [[maybe_unused]] std::size_t begin,
                                                   [[maybe_unused]] std::size_t end,
                                                   [[maybe_unused]] std::uint64_t& digest) const {
#ifndef GPURT_DEVICE_PASS
    const Source source = work.source;
    const Sums sums = shared;
    PendingAdditions pending{};
    ScatterAdder<T, Rank> adder(sums, pass, Depositor(own, pending));
    for (; begin < end; ++begin) source(begin, adder);
    adder.depositor.finish(sums);
    gpurt::atomicAdd(&digest, adder.depositor.digest());
    if (pass == ScatterPass::Measure)
      gpurt::atomicMax(&sums.findings->largestExponent, adder.largestExponent);
#endif
  }

  ScatterWork<T, Rank, Source> work;
};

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

template <class T, int Rank, class Source>
void runScatter(const ScatterWork<T, Rank, Source>& work, const char* call, const LoopOptions& options) {
  gpurt_abi_loop loop = loopOver(work.count, GPURT_ABI_LOOP_WHOLE);
  if (work.sums.target.size() != 0) {
    // Checked mode then sees whether loops can reach the target.
    loop.out = work.sums.target.data();
    loop.value_bytes = sizeof(T);
  }
  if (work.count != 0 && runsOnHost()) {
    static_cast<void>(&announceCompiler<ScatterBody<T, Rank, Source>>);
    checkLoop(loop, call, options);
    const ScatterOnHost<T, Rank, Source> steps{work};
    if (!work.sums.isBounded()) return queueStepsOnHost(steps, call, options);
    steps.runOnHost(call, options);
    if (options.stream != nullptr) check(gpurt_stream_synchronize(options.stream), call, options.caller);
    return;
  }
  ScatterFindings<Rank> findings{};
  if (work.sums.isBounded() || (options.stream == nullptr && gpurt_abi_in_batch() == 0)) {
    loop.result = &findings;
    loop.result_bytes = sizeof findings;
  }
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, ScatterBody<T, Rank, Source>>(std::move(loop), work,
                                                                                     call, options);
  refuseFault(work.sums, findings, call, options.caller);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
