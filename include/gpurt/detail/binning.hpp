// Groups indices by their cell: by a radix sort on a GPU, and by counting on the CPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpurt/detail/sorts.hpp>
#include <utility>
#include <vector>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// Whatever is in no cell gets the number after the last.
template <class CellOf>
struct BinOf {
  GPURT_HOST_DEVICE std::uint32_t operator()(std::size_t i) const {
    const auto cell = static_cast<std::uint64_t>(GPURT_DETAIL_CALL_HERE(cellOf, i));
    return cell < cells ? static_cast<std::uint32_t>(cell) : cells;
  }

  CellOf cellOf;
  std::uint32_t cells;
};

template <class CellOf, class Index>
struct NoteBin {
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    bins[i] = binOf(i);
    places[i] = static_cast<Index>(i);
  }

  BinOf<CellOf> binOf;
  std::uint32_t* bins;
  Index* places;
};

template <class Index>
struct FindStart {
  GPURT_HOST_DEVICE void operator()(std::size_t bin) const {
    std::size_t low = 0;
    for (std::size_t high = count; low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (sortedBins[middle] < bin) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    starts[bin] = static_cast<Index>(low);
  }

  const std::uint32_t* sortedBins;
  std::size_t count;
  Index* starts;
};

template <class CellOf, class Index>
struct Binning {
  BinOf<CellOf> binOf;
  PODSpan<Index> order;
  PODSpan<Index> starts;

  // A counting sort, in which each share of the indices has its own counts.
  void runOnHost(const char* call, const LoopOptions& options) const {
    const std::size_t count = order.size();
    const std::size_t binCount = starts.size();
    const auto threads = static_cast<std::size_t>(gpurt_abi_host_threads());
    const std::size_t shares = std::clamp<std::size_t>(count / binCount, 1, threads);
    const std::size_t each = (count + shares - 1) / shares;
    const Scratch<std::uint32_t> bins(count, call, options);
    std::vector<std::vector<Index>> next(shares, std::vector<Index>(binCount));
    const auto forEachInShares = [&](const auto& visit) {
      runEachOnHost(shares, call, options, [&](std::size_t share) {
        for (std::size_t i = share * each; i < (std::min)(count, (share + 1) * each); ++i)
          visit(i, next[share][bins[i]]);
      });
    };
    runEachOnHost(count, call, options, [&](std::size_t i) { bins[i] = binOf(i); });
    forEachInShares([](std::size_t /*i*/, Index& counted) { ++counted; });
    runEachOnHost(1, call, options, [&](std::size_t /*only*/) {
      Index total = 0;
      for (std::size_t bin = 0; bin < binCount; ++bin) {
        starts[bin] = total;
        for (std::vector<Index>& own : next) total += std::exchange(own[bin], total);
      }
    });
    forEachInShares([&](std::size_t i, Index& place) {
      order[static_cast<std::size_t>(place++)] = static_cast<Index>(i);
    });
  }

  void runOnGpu(const char* call, const LoopOptions& options) const {
    const std::size_t count = order.size();
    const Scratch<std::uint32_t> sorted(count, call, options);
    const Scratch<std::uint32_t> spareBins(count, call, options);
    const Scratch<Index> sparePlaces(count, call, options);
    const auto bits = static_cast<unsigned>(32 - __builtin_clz(binOf.cells | 1));
    // A large sort takes 8 bits in a pass. From this start it then ends without a copy.
    const unsigned start = (bits + 7) / 8 % 2;
    const SortByTurns<std::uint32_t, Index> sort{
        {sorted.data(), spareBins.data()}, {order.data(), sparePlaces.data()}, start, count, bits};
    runIndices(count, NoteBin<CellOf, Index>{binOf, sort.keys[start], sort.values[start]}, call, options);
    runVendorAlgorithm(loopOver(count), sort, call, options);
    runIndices(starts.size(), FindStart<Index>{sorted.data(), count, starts.data()}, call, options);
  }
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
