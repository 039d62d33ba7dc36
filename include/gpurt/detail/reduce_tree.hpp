// The one order of every reduction: a range splits at the largest power of two below its length, and the
// halves combine left to right. Any aligned power-of-two run is then a subtree, so every back end can cut the
// work as it likes. Kernels that are compiled at run time read this file too.
//
// Each value passes a barrier that the compiler cannot see through. Otherwise it would fuse a functor's last
// multiplication with the combiner's addition, on some back ends and not on others.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

// What a thread of a light reduction takes: 4 rounds of 16 bytes.
template <class T>
struct ReductionShape {
  static constexpr unsigned Neighbours = sizeof(T) <= 4 ? 4 : sizeof(T) <= 8 ? 2 : 1;
  static constexpr unsigned Items = 4 * Neighbours;
};

#ifdef GPURT_GPU_COMPILE
inline namespace GPURT_COMPILER {

// `Values` has T, identity, value(index) and combine(a, b). Groups of 32 lanes serve every warp width.
template <class Values>
class DeviceTree {
  using T = typename Values::T;
  static constexpr unsigned Lanes = 32;
  static constexpr unsigned Neighbours = ReductionShape<T>::Neighbours;

 public:
  // `zero` must be 0, from a kernel argument.
  __device__ DeviceTree(const Values& values, unsigned zero) : values_(values), zero_(zero) {}

  // Reduces tile `tile`, of blockDim.x * rounds of the `count` values, into *result. Both are powers of two.
  // A wide kernel's rounds are ReductionShape's Items.
  template <bool Wide>
  __device__ __forceinline__ void reduceTile(uint64_t tile, uint64_t count, unsigned rounds, unsigned threads, T* result) const {
    alignas(T) __shared__ unsigned char shared[Lanes * sizeof(T)];
    const unsigned perGroup = Lanes * rounds;
    const unsigned group = threadIdx.x / Lanes;
    const uint64_t first = tile * threads * rounds;
    const unsigned present = count - first < threads * rounds ? static_cast<unsigned>(count - first) : threads * rounds;
    const unsigned start = group * perGroup;
    if (start < present) {
      const T sum = Wide && present - start >= perGroup ? reduceWhole(first + start)
                                                        : reduceInRounds(first + start, present - start, rounds);
      if (lane() == 0) GPURT_COPY_BYTES(shared + group * sizeof(T), &sum, sizeof(T));
    }
    __syncthreads();
    if (group != 0) return;
    T sum = values_.identity;
    if (lane() * perGroup < present) GPURT_COPY_BYTES(&sum, shared + lane() * sizeof(T), sizeof(T));
    sum = reduceLanes(sum, (present + perGroup - 1) / perGroup);
    if (lane() == 0) *result = sum;
  }

 private:
  __device__ static unsigned lane() { return threadIdx.x % Lanes; }

  template <class Change>
  __device__ __forceinline__ static T wordByWord(T value, const Change& change) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    GPURT_COPY_BYTES(words, &value, sizeof(T));
#pragma unroll
    for (unsigned word = 0; word < (sizeof(T) + 3) / 4; ++word) words[word] = change(words[word]);
    GPURT_COPY_BYTES(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  __device__ __forceinline__ T opaque(const T& value) const {
    return wordByWord(value, [&](unsigned word) { return word ^ zero_; });
  }

  __device__ __forceinline__ static T fromLane(const T& value, unsigned source) {
#ifdef __HIP__
    return wordByWord(value, [&](unsigned word) { return __shfl(word, static_cast<int>(source), Lanes); });
#else
    return wordByWord(value, [&](unsigned word) { return __shfl_sync(~0U, word, source); });
#endif
  }

  __device__ __forceinline__ T join(const T& left, const T& right) const { return opaque(values_.combine(left, right)); }

  // Lane 0 gets the tree over the first `count` lanes.
  __device__ __forceinline__ T reduceLanes(T value, unsigned count) const {
    for (unsigned distance = 1; distance < count && distance < Lanes; distance *= 2) {
      const T right = fromLane(value, lane() ^ distance);
      if ((lane() & (2 * distance - 1)) == 0 && lane() + distance < count) value = join(value, right);
    }
    return value;
  }

  // One value a lane at a time, for heavy functors and for the ragged end.
  __device__ __forceinline__ T reduceInRounds(uint64_t first, unsigned count, unsigned rounds) const {
    T ofRound = values_.identity;
    unsigned round = 0;
#pragma unroll 1
    for (; round < rounds && round * Lanes < count; ++round) {
      const unsigned offset = round * Lanes + lane();
      const T value = offset < count ? opaque(values_.value(first + offset)) : values_.identity;
      const T sum = fromLane(reduceLanes(value, count - round * Lanes), 0);
      if (lane() == round) ofRound = sum;
    }
    return reduceLanes(ofRound, round);
  }

  template <unsigned Count>
  __device__ __forceinline__ T reduceNeighbours(uint64_t first) const {
    if constexpr (Count == 1) {
      return opaque(values_.value(first));
    } else {
      const T left = reduceNeighbours<Count / 2>(first);
      return join(left, reduceNeighbours<Count / 2>(first + Count / 2));
    }
  }

  // Joins the lanes that differ in `bit`, for two values with one shuffle: the lower lane gets the result for
  // `a` and the upper lane that for `b`.
  __device__ __forceinline__ T joinAcross(const T& a, const T& b, unsigned bit) const {
    const bool upper = (lane() & bit) != 0;
    const T other = fromLane(upper ? a : b, lane() ^ bit);
    return join(upper ? other : a, upper ? b : other);
  }

  __device__ __forceinline__ T reduceWhole(uint64_t first) const {
    constexpr unsigned Round = Lanes * Neighbours;
    const uint64_t own = first + lane() * Neighbours;
    const T rounds[] = {reduceNeighbours<Neighbours>(own), reduceNeighbours<Neighbours>(own + Round),
                        reduceNeighbours<Neighbours>(own + 2 * Round), reduceNeighbours<Neighbours>(own + 3 * Round)};
    T sum = joinAcross(joinAcross(rounds[0], rounds[1], 1), joinAcross(rounds[2], rounds[3], 1), 2);
    // The lane's two low bits now name the round, which is the top of the tree, so they come last.
#pragma unroll
    for (unsigned step = 2; step < 7; ++step) sum = joinAcross(sum, sum, 1U << step % 5);
    return sum;
  }

  const Values& values_;
  unsigned zero_;
};

}  // namespace GPURT_COMPILER
#endif

#ifndef GPURT_DEVICE_ONLY

// Where a range of `count` values splits. The count is at least 2.
inline uint64_t leftSubtree(uint64_t count) noexcept { return uint64_t{1} << (63 - __builtin_clzll(count - 1)); }

template <class T>
void hideFromOptimizer(T& value) noexcept {
#ifndef GPURT_DEVICE_PASS
  asm volatile("" : "+m"(value));
#else
  static_cast<void>(value);
#endif
}

template <class Values>
class HostTree {
  using T = typename Values::T;
  static constexpr unsigned Leaf = sizeof(T) <= 8 ? 256 : 16;

 public:
  explicit HostTree(const Values& values) : values_(values) {}

  T join(const T& left, const T& right) const {
    T sum = values_.combine(left, right);
    hideFromOptimizer(sum);
    return sum;
  }

  T reduce(uint64_t first, uint64_t count) const {
    if (count == Leaf) return reduceLeaf<Leaf>(first);
    if (count == 1) return reduceLeaf<1>(first);
    const uint64_t half = leftSubtree(count);
    const T left = reduce(first, half);
    return join(left, reduce(first + half, count - half));
  }

 private:
  template <unsigned Count>
  union Level {
    Level() {}  // NOLINT(modernize-use-equals-default): T may have no default constructor
    T values[Count];
  };

  // Level by level through memory, which both vectorizes and is the barrier.
  template <unsigned Count>
  T reduceLeaf(uint64_t first) const {
    const Values values = values_;
    Level<Count> level;
    for (uint64_t index = 0; index < Count; ++index) level.values[index] = values.value(first + index);
    return reduceLevel(level);
  }

  template <unsigned Count>
  T reduceLevel(Level<Count>& level) const {
    hideFromOptimizer(level);
    if constexpr (Count == 1) {
      return level.values[0];
    } else {
      Level<Count / 2> above;
      for (uint64_t index = 0; index < Count / 2; ++index) {
        above.values[index] = values_.combine(level.values[2 * index], level.values[2 * index + 1]);
      }
      return reduceLevel(above);
    }
  }

  const Values& values_;
};

#endif

}  // namespace gpurt::detail
