// How a reduction's tree is cut into launches on a GPU.
#pragma once

#include <gpurt/detail/strip_tree.hpp>
#include <gpurt/operations.hpp>
#include <limits>
#include <type_traits>

namespace gpurt::detail {

template <class T, bool Negative>
T infinityOf() {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(signedInfinity<double>(Negative));
  } else if constexpr (Negative) {
    return -std::numeric_limits<T>::infinity();
  } else {
    return std::numeric_limits<T>::infinity();
  }
}

template <class T, class Extreme>
T worstFor(Extreme /*operation*/) {
  using Limits = std::numeric_limits<T>;
  constexpr bool ForMin = std::is_same_v<Extreme, Min>;
  static_assert(Limits::is_specialized || !ForMin,
                "gpurt: this type has no known extreme; use parallelReduce");
  if constexpr (Limits::has_infinity) {
    return infinityOf<T, !ForMin>();
  } else {
    return ForMin ? (Limits::max)() : Limits::lowest();
  }
}

GPURT_HOST_DEVICE constexpr unsigned reductionThreads(unsigned blockSize) {
  unsigned threads = 64;
  while (2 * threads <= blockSize) threads *= 2;
  return threads;
}

// As gpurt_abi_workspace() gives them.
constexpr unsigned FamilyCounters = 64;

// Each tile pays for counting itself in, so a large reduction is faster with a second launch.
constexpr bool suitsOneLaunch(uint64_t tiles, size_t valueBytes) {
  constexpr uint64_t MostFamilies = 32;
  return tiles > 1 && valueBytes <= LargestValueOfOneLaunch && tiles <= MostFamilies * familyOf(valueBytes);
}

// For a sum that the library has found light: the length of its strips, or 0 if it is better off with tiles.
// About a thousand blocks fill a large GPU once, and leave no second wave.
inline unsigned short stripFor(uint64_t count) {
  constexpr uint64_t MostInStrips = uint64_t{1} << 22;
  constexpr uint64_t WantedStrips = 1024;
  static_assert(WantedStrips <= MostStrips && WantedStrips * LongestStrip >= MostInStrips);
  if (count <= LongestStrip || count > MostInStrips) return 0;
  unsigned short length = ShortestStrip;
  while (length * WantedStrips < count) length *= 2;
  return length;
}

// Calls queue(pass, blocks) for each launch, until one value is left in `result`. `mostWide` is the largest
// count for which the functor may be called from wide tiles. `hasStrips` says that there is a StripTree.
template <class Queue>
gpurt_error queueReduction(const gpurt_abi_launch& launch, unsigned threads, uint64_t mostWide,
                           size_t valueBytes, void* result, const Queue& queue, bool hasStrips = false) {
  ReductionPass pass{};
  pass.count = launch.count;
  pass.trail = launch.trail;
  // Wide tiles save a light functor launches too, which is most of the time of a small job.
  pass.wide = launch.count <= mostWide && launch.light != 0 ? 1 : 0;
  pass.perStrip = hasStrips && pass.wide != 0 ? stripFor(launch.count) : 0;
  for (;;) {
    const uint64_t perTile = pass.perStrip != 0
                                 ? pass.perStrip
                                 : uint64_t{threads} * (pass.wide != 0 ? wideItemsOf(valueBytes) : 1);
    const uint64_t tiles = (pass.count + perTile - 1) / perTile;
    if (pass.partials == nullptr && suitsOneLaunch(tiles, valueBytes)) {
      const size_t bytes = (tiles + FamilyCounters) * valueBytes;
      if (const gpurt_error error = gpurt_abi_workspace(&launch, &pass.counters, &pass.partials, bytes))
        return error;
    }
    const bool isLast = tiles == 1 || pass.counters != nullptr;
    pass.results = result;
    pass.done = isLast ? launch.done : nullptr;
    if (!isLast) {
      if (const gpurt_error error = gpurt_abi_scratch(&launch, &pass.results, tiles * valueBytes))
        return error;
    }
    const uint64_t mostBlocks = (uint64_t{1} << 31) / threads;
    for (; pass.firstTile < tiles; pass.firstTile += mostBlocks) {
      const uint64_t blocks = tiles - pass.firstTile < mostBlocks ? tiles - pass.firstTile : mostBlocks;
      if (const gpurt_error error = queue(pass, static_cast<unsigned>(blocks))) return error;
    }
    if (isLast) return GPURT_SUCCESS;
    pass = {pass.results, nullptr, nullptr, nullptr, tiles, 0, launch.trail, 1, 0, 0};
  }
}

}  // namespace gpurt::detail
