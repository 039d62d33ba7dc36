// How a reduction's tree is cut into launches on a GPU, and into tasks on the CPU.
#pragma once

#include <gpurt/detail/reduce_tree.hpp>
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

// Threads claim ranges of tasks. Each range is cut into whole subtrees, whose results are joined at the end.
template <class T>
class HostReduction {
 public:
  explicit HostReduction(uint64_t count) : count_(count) {
    while ((count - 1) >> taskBits_ >= MostTasks) ++taskBits_;
    subtrees_ = new Subtree[tasks()];
  }
  ~HostReduction() { delete[] subtrees_; }
  HostReduction(const HostReduction&) = delete;
  HostReduction& operator=(const HostReduction&) = delete;

  uint64_t tasks() const noexcept { return ((count_ - 1) >> taskBits_) + 1; }

  // reduce(first, count) gives the tree over those values.
  template <class Reduce>
  void runTasks(uint64_t task, uint64_t end, const Reduce& reduce) const {
    while (task < end) {
      uint64_t span = task == 0 ? MostTasks : task & (~task + 1);
      while (end != tasks() && task + span > end) span /= 2;
      const uint64_t first = task << taskBits_;
      const uint64_t values = span << taskBits_;
      const T sum = reduce(first, values < count_ - first ? values : count_ - first);
      __builtin_memcpy(subtrees_[task].bytes, &sum, sizeof sum);
      subtrees_[task].tasks = span;
      task += span;
    }
  }

  template <class Join>
  T finish(const T& identity, const Join& join) const {
    return joinTasks(0, tasks(), identity, join);
  }

 private:
  static constexpr uint64_t MostTasks = sizeof(T) <= 64 ? 4096 : 256;

  struct Subtree {
    uint64_t tasks;
    unsigned char bytes[sizeof(T)];
  };

  template <class Join>
  T joinTasks(uint64_t first, uint64_t count, T value, const Join& join) const {
    if (subtrees_[first].tasks >= count) {
      __builtin_memcpy(static_cast<void*>(&value), subtrees_[first].bytes, sizeof value);
      return value;
    }
    const uint64_t half = leftSubtree(count);
    return join(joinTasks(first, half, value, join), joinTasks(first + half, count - half, value, join));
  }

  uint64_t count_;
  unsigned taskBits_ = 0;
  Subtree* subtrees_;
};

}  // namespace gpurt::detail
