// A scatter-add's passes on the CPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpurt/detail/portable/scatter_passes.hpp>
#include <gpurt/detail/scatter_work.hpp>
#include <gpurt/detail/steps.hpp>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class T, int Rank, class Source>
struct ScatterOnHost {
  using Sums = ScatterSums<T, Rank>;

  void runOnHost(const char* call, const LoopOptions& options) const {
    const std::size_t cells = work.sums.target.size();
    typename Sums::Findings findings{};
    Sums sums = work.sums;
    sums.findings = &findings;
    const bool isNearby =
        chooseCopiesOnCpu(sums, work.count, static_cast<std::size_t>(gpurt_abi_host_threads()));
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

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
