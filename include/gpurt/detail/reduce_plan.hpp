// How a reduction's tree is cut into launches on a GPU.
#pragma once

#include <gpurt/detail/portable/reduce_tree.hpp>
#include <gpurt/operations.hpp>
#include <limits>

namespace gpurt::detail {

template <class T>
constexpr T worstFor(Min /*operation*/) {
  static_assert(std::numeric_limits<T>::is_specialized,
                "gpurt: this type has no known extreme; use parallelReduce");
  return std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                              : std::numeric_limits<T>::max();
}

template <class T>
constexpr T worstFor(Max /*operation*/) {
  if constexpr (std::numeric_limits<T>::has_infinity) {
    return -worstFor<T>(Min{});
  } else {
    return std::numeric_limits<T>::lowest();
  }
}

GPURT_HOST_DEVICE constexpr unsigned reductionThreads(unsigned blockSize) {
  unsigned threads = 64;
  while (2 * threads <= blockSize) threads *= 2;
  return threads;
}

// Calls queue(pass, blocks) for each launch, until one value is left in `result`.
template <class Queue>
gpurt_error queueReduction(const gpurt_abi_launch& launch, unsigned threads, unsigned wideItems,
                           size_t valueBytes, void* result, const Queue& queue) {
  // Wide tiles save a light functor launches too, which is most of the time of a small job.
  ReductionPass pass{nullptr, nullptr, nullptr, launch.count, 0, launch.light, 0};
  for (;;) {
    const uint64_t perTile = uint64_t{threads} * (pass.wide != 0 ? wideItems : 1);
    const uint64_t tiles = (pass.count + perTile - 1) / perTile;
    pass.results = result;
    pass.done = tiles == 1 ? launch.done : nullptr;
    if (tiles > 1) {
      if (const gpurt_error error = gpurt_abi_scratch(&launch, &pass.results, tiles * valueBytes))
        return error;
    }
    const uint64_t mostBlocks = (uint64_t{1} << 31) / threads;
    for (; pass.firstTile < tiles; pass.firstTile += mostBlocks) {
      const uint64_t blocks = tiles - pass.firstTile < mostBlocks ? tiles - pass.firstTile : mostBlocks;
      if (const gpurt_error error = queue(pass, static_cast<unsigned>(blocks))) return error;
    }
    if (tiles == 1) return GPURT_SUCCESS;
    pass = {pass.results, nullptr, nullptr, tiles, 0, 1, 0};
  }
}

}  // namespace gpurt::detail
