// A team's steps on a GPU. Its members form groups of up to 32 lanes, whatever the width of a warp.
#pragma once

#include <gpurt/detail/portable/team_grid.hpp>
#include <gpurt/detail/portable/team_parts.hpp>

#ifdef GPURT_DEVICE_PASS

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// Neighbouring lanes of one warp. Their number is a power of two.
class LaneGroup {
 public:
  __device__ __forceinline__ explicit LaneGroup(unsigned count) : count_(count) {}

  __device__ __forceinline__ unsigned count() const { return count_; }
  __device__ __forceinline__ unsigned lane() const { return threadIdx.x & (count_ - 1); }

  template <class T>
  __device__ __forceinline__ T from(const T& value, unsigned source) const {
    if (count_ == 1) return value;
    return wordByWord(value, [&](unsigned word) {
#ifdef __HIP__
      return __shfl(word, static_cast<int>(source), static_cast<int>(count_));
#else
      return __shfl_sync(mask(), word, static_cast<int>(source), static_cast<int>(count_));
#endif
    });
  }

  // From the lane that differs in `bit`.
  template <class T>
  __device__ __forceinline__ T across(const T& value, unsigned bit) const {
    return wordByWord(value, [&](unsigned word) {
#ifdef __HIP__
      return __shfl_xor(word, static_cast<int>(bit), Lanes);
#else
      return __shfl_xor_sync(mask(), word, static_cast<int>(bit));
#endif
    });
  }

  __device__ __forceinline__ void barrier() const {
    if (count_ == 1) return;
#ifdef __HIP__
    // A wave runs in step, so only the compiler and the order of memory need telling.
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
    __syncwarp(mask());
#endif
  }

 private:
  __device__ __forceinline__ unsigned mask() const {
    return ~0U >> (Lanes - count_) << (threadIdx.x % Lanes & ~(count_ - 1));
  }

  unsigned count_;
};

// The tree of reduce_tree.hpp, in a group of lanes. Every lane gets the result.
template <class T, class Combine>
class TreeOfLanes {
  // Such a sum needs no order of its operands, and takes -0 for an absent value.
  static constexpr bool IsPlainSum = IsPlainRule<T, Combine> && IsSame<Combine, Plus>;

 public:
  // `zero` must be 0, from a kernel argument.
  __device__ __forceinline__ TreeOfLanes(LaneGroup lanes, const T& any, const Combine& combine, unsigned zero)
      : lanes_(lanes), absent_(any), combine_(combine), zero_(zero) {
    if constexpr (IsPlainSum) absent_ = static_cast<T>(-0.0);
  }

  // Of `count` values from `first`. There is at least one.
  template <class Step>
  __device__ __forceinline__ T reduce(const Step& step, unsigned first, unsigned count) const {
    const auto join = [this](const T& left, const T& right) { return joined(left, right); };
    const unsigned perChunk = Rounds * lanes_.count();
    Subtrees<T> subtrees;
#pragma unroll 1
    for (unsigned number = 0;; ++number, first += perChunk, count -= perChunk) {
      const T sum = reduceChunk(step, first, count);
      if (count <= perChunk) return subtrees.withLast(number, sum, join);
      subtrees.add(number, sum, join);
    }
  }

  // Of at most one for each lane. `most` is a power of two, and at least `count`.
  __device__ __forceinline__ T reduceStored(const T* stored, unsigned count, unsigned most) const {
    Subtree own{absent_, lanes_.lane() & (most - 1)};
    if (own.first < count) own.sum = stored[own.first];
    for (unsigned bit = 1; bit < most; bit *= 2) own = pair(own, own, bit, bit, count);
    return own.sum;
  }

 private:
  static constexpr unsigned Rounds = 4;

  struct Subtree {
    T sum;
    unsigned first;
  };

  __device__ __forceinline__ T opaque(const T& value) const {
    return wordByWord(value, [&](unsigned word) { return word ^ zero_; });
  }

  __device__ __forceinline__ T joined(const T& left, const T& right) const {
    const T sum = static_cast<T>(combine_(left, right));
#ifndef __clang__
    if constexpr (IsPlainRule<T, Combine>) return sum;
#endif
    return opaque(sum);
  }

  // Joins the subtrees of `width` values in lanes that differ in `bit`. The lower lane gets the result for
  // `a`, and the upper that for `b`. A lane that is alone joins those two.
  __device__ __forceinline__ Subtree pair(const Subtree& a, const Subtree& b, unsigned bit, unsigned width,
                                          unsigned count) const {
    const bool upper = (lanes_.lane() & bit) != 0;
    const T own = either(upper, b.sum, a.sum);
    T other = either(upper, a.sum, b.sum);
    if (lanes_.count() > 1) other = lanes_.across(other, bit);
    Subtree both{either(upper, other, own), upper ? b.first - width : a.first};
    if constexpr (IsPlainSum) {
      both.sum = joined(own, other);
    } else {
      if (both.first + width < count) both.sum = joined(both.sum, either(upper, own, other));
    }
    return both;
  }

  __device__ __forceinline__ unsigned bitAfter(unsigned bit) const {
    return 2 * bit < lanes_.count() ? 2 * bit : 1;
  }

  // Neighbouring lanes take neighbouring values. Each level of the tree joins across the next bit of the
  // lanes' numbers, and so the first two leave one value in each lane, with one shuffle for two joins.
  template <class Step>
  __device__ __forceinline__ T reduceChunk(const Step& step, unsigned first, unsigned count) const {
    const Subtree none{absent_, 0};
    Subtree rounds[Rounds] = {none, none, none, none};
#pragma unroll
    for (unsigned round = 0; round < Rounds; ++round)
      rounds[round].first = round * lanes_.count() + lanes_.lane();
    // Without a test for each, the loads of the rounds can overlap.
    if (count >= Rounds * lanes_.count()) {
#pragma unroll
      for (Subtree& round : rounds) round.sum = static_cast<T>(step(first + round.first));
    } else {
#pragma unroll
      for (Subtree& round : rounds) {
        if (round.first < count) round.sum = static_cast<T>(step(first + round.first));
      }
    }
#pragma unroll
    for (Subtree& round : rounds) round.sum = opaque(round.sum);
    const Subtree left = pair(rounds[0], rounds[1], 1, 1, count);
    const Subtree right = pair(rounds[2], rounds[3], 1, 1, count);
    unsigned bit = bitAfter(1);
    Subtree own = pair(left, right, bit, 2, count);
    for (unsigned width = Rounds; width < Rounds * lanes_.count(); width *= 2) {
      bit = bitAfter(bit);
      own = pair(own, own, bit, width, count);
    }
    return own.sum;
  }

  LaneGroup lanes_;
  T absent_;
  const Combine& combine_;
  unsigned zero_;
};

// Each step ends in a barrier.
class MembersOnGpu {
 public:
  __device__ __forceinline__ MembersOnGpu(unsigned size, unsigned char* exchange, unsigned zero)
      : size_(size), zero_(zero), exchange_(exchange) {}

  __device__ __forceinline__ MembersOnGpu alone() const { return {1, exchange_, zero_}; }
  __device__ __forceinline__ void barrier() const { isLarge() ? __syncthreads() : lanes().barrier(); }
  __device__ __forceinline__ void noteScratch(unsigned /*taken*/) const {}

  template <class Step>
  __device__ __forceinline__ void forEach(const Step& step) const {
    for (unsigned number = member(); number < step.points; number += size_) step(number);
    barrier();
  }

  template <class Work>
  __device__ __forceinline__ auto once(const Work& work) const {
    using T = decltype(work());
    if constexpr (IsSame<T, void>) {
      if (member() == 0) work();
      barrier();
    } else {
      Uninitialized<T, 1> result;
      if (member() == 0) {
        result.each[0] = work();
        if (isLarge()) store(0, result.each[0]);
      }
      barrier();
      return isLarge() ? load<T>(0) : lanes().from(result.each[0], 0);
    }
  }

  // Each group takes one subtree, so the groups of a large team meet only at the end.
  template <class T, class Combine, class Step>
  __device__ __forceinline__ T reduce(const Step& step, const T& any, const Combine& combine) const {
    const TreeOfLanes<T, Combine> tree(lanes(), any, combine, zero_);
    unsigned working = groups();
    while (working * sizeof(T) > ExchangeBytes) working /= 2;
    const int bits = bitsFor((step.points - 1) / working | (Lanes - 1));
    const unsigned first = group() << bits;
    T sum = any;
    if (!isLarge() || group() <= (step.points - 1) >> bits) {
      const unsigned rest = step.points - first;
      sum = tree.reduce(step, first, isLarge() && rest >> bits != 0 ? 1U << bits : rest);
      if (isLarge() && lanes().lane() == 0) store(group(), sum);
    }
    barrier();
    return isLarge() ? tree.reduceStored(reinterpret_cast<const T*>(exchange_),
                                         ((step.points - 1) >> bits) + 1, working)
                     : sum;
  }

  template <class T, class Step, class Use>
  __device__ __forceinline__ T scan(const Step& step, const Use& use) const {
    T total{};
#pragma unroll 1
    for (unsigned first = 0; first < step.points; first += size_) {
      const unsigned number = first + member();
      T value{};
      if (number < step.points) value = static_cast<T>(step(number));
      T offset{};
      if constexpr (IsBuiltInInteger<T>) {
        offset = scanInAnyOrder(value, total);
      } else {
        offset = scanInOrder(wordByWord(value, [&](unsigned word) { return word ^ zero_; }),
                             step.points - first, total);
      }
      if (number < step.points) use(number, offset);
    }
    barrier();
    return total;
  }

 private:
  __device__ __forceinline__ bool isLarge() const { return size_ > Lanes; }
  __device__ __forceinline__ LaneGroup lanes() const { return LaneGroup(isLarge() ? Lanes : size_); }
  __device__ __forceinline__ unsigned member() const { return threadIdx.x & (size_ - 1); }
  __device__ __forceinline__ unsigned group() const { return member() / Lanes; }
  __device__ __forceinline__ unsigned groups() const { return isLarge() ? size_ / Lanes : 1; }
  __device__ __forceinline__ static int bitsFor(unsigned number) {
    return 32 - __clz(static_cast<int>(number));
  }

  template <class T>
  __device__ __forceinline__ void store(unsigned place, const T& value) const {
    reinterpret_cast<T*>(exchange_)[place] = value;
  }
  template <class T>
  __device__ __forceinline__ T load(unsigned place) const {
    return reinterpret_cast<const T*>(exchange_)[place];
  }

  // These two give the sum of `total` and the earlier members' values, and add all to `total`.
  template <class T>
  __device__ __forceinline__ T scanInAnyOrder(T value, T& total) const {
    const unsigned lane = lanes().lane();
    T through = value;
    for (unsigned distance = 1; distance < lanes().count(); distance *= 2) {
      const T earlier = lanes().from(through, (lane - distance) & (lanes().count() - 1));
      if (lane >= distance) through += earlier;
    }
    T before = total;
    if (isLarge()) {
      if (lane == Lanes - 1) store(group(), through);
      barrier();
      for (unsigned each = 0; each < groups(); ++each) {
        if (each == group()) before = total;
        total += load<T>(each);
      }
      barrier();
    } else {
      total += lanes().from(through, size_ - 1);
    }
    return static_cast<T>(before + (through - value));
  }

  // One addition after the other, which gives the bits of a plain loop.
  template <class T>
  __device__ __forceinline__ T scanInOrder(const T& value, unsigned present, T& total) const {
    T offset{};
#pragma unroll 1
    for (unsigned turn = 0; turn < groups() && turn * Lanes < present; ++turn) {
      if (turn == group()) {
        for (unsigned lane = 0; lane < lanes().count() && turn * Lanes + lane < present; ++lane) {
          if (lane == lanes().lane()) offset = total;
          total = Plus{}(total, lanes().from(value, lane));
        }
        if (isLarge() && lanes().lane() == 0) store(turn % 2, total);
      }
      if (!isLarge()) return offset;
      barrier();
      total = load<T>(turn % 2);
    }
    barrier();
    return offset;
  }

  unsigned size_;
  unsigned zero_;
  unsigned char* exchange_;
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail

#endif
