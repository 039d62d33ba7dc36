// The one order of every reduction: a range splits at the largest power of two below its length, and the
// halves combine left to right. Any aligned power-of-two run is then a subtree, so every back end can cut the
// work as it likes.
//
// Each value passes a barrier that the compiler cannot see through. Otherwise it would fuse a functor's last
// multiplication with the combiner's addition, on some back ends and not on others.
#pragma once

#include <gpurt/detail/portable/box_points.hpp>

namespace gpurt::detail {

// What a thread of a light reduction takes: 4 rounds of 16 bytes.
GPURT_HOST_DEVICE constexpr unsigned neighboursOf(size_t valueBytes) {
  return valueBytes <= 4 ? 4 : valueBytes <= 8 ? 2 : 1;
}
GPURT_HOST_DEVICE constexpr unsigned wideItemsOf(size_t valueBytes) { return 4 * neighboursOf(valueBytes); }

// Groups of this many threads serve every warp width.
constexpr unsigned Lanes = 32;

// A reduction of few tiles takes one launch. The tiles form families, and the last member to finish reduces
// its family's values, which makes it a member on the next level.
constexpr size_t LargestValueOfOneLaunch = 128;
GPURT_HOST_DEVICE constexpr unsigned familyOf(size_t valueBytes) {
  return Lanes * (valueBytes <= 8 ? 8 : valueBytes <= 16 ? 4 : valueBytes <= 32 ? 2 : 1);
}

// One launch, which turns each tile of its values into one, or with counters all of them.
struct ReductionPass {
  GPURT_HOST_DEVICE bool callsFunctor() const { return partials == nullptr || counters != nullptr; }

  void* partials;      // what an earlier pass has left, or with counters the room for the members' values
  uint32_t* counters;  // of each family's members that have finished
  void* results;
  volatile uint32_t* done;  // set in the last pass, if the host is watching it
  uint64_t count;
  uint64_t firstTile;
  uint64_t trail;
  unsigned short wide;
  unsigned short perStrip;  // 0 unless its tiles are strips
  unsigned zero;
};

#ifdef GPURT_GPU_COMPILE
inline namespace GPURT_DETAIL_COMPILER {

template <class T, class Change>
__device__ __forceinline__ T wordByWord(T value, const Change& change) {
#ifdef __CUDACC_RTC__
  constexpr bool ByUnion = sizeof(T) % 4 == 0;  // NVRTC compiles that much sooner than the copies
#else
  constexpr bool ByUnion = false;
#endif
  if constexpr (ByUnion) {
    union {
      T whole;
      unsigned words[(sizeof(T) + 3) / 4];
    } both{value};
    both.words[0] = change(both.words[0]);
    if constexpr (sizeof(T) >= 8) both.words[1] = change(both.words[1]);
    if constexpr (sizeof(T) > 8) {
#pragma unroll
      for (unsigned word = 2; word < sizeof(T) / 4; ++word) both.words[word] = change(both.words[word]);
    }
    return both.whole;
  } else {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    GPURT_DETAIL_COPY_BYTES(words, &value, sizeof(T));
#pragma unroll
    for (unsigned word = 0; word < (sizeof(T) + 3) / 4; ++word) words[word] = change(words[word]);
    GPURT_DETAIL_COPY_BYTES(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }
}

template <class T>
__device__ __forceinline__ T fromLane(const T& value, unsigned source) {
#ifdef __HIP__
  return wordByWord(value, [&](unsigned word) { return __shfl(word, static_cast<int>(source), Lanes); });
#else
  return wordByWord(value, [&](unsigned word) { return __shfl_sync(~0U, word, static_cast<int>(source)); });
#endif
}

// Gives the number of earlier arrivals, whose writes this thread now sees. The last one leaves a zero.
__device__ __forceinline__ unsigned arrive(uint32_t* counter, unsigned last) {
  unsigned earlier = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(counter), "r"(last) : "memory");
#else
  __threadfence();
  earlier = atomicInc(counter, last);
#endif
  return earlier;
}

// Lets the other lanes see those writes too.
__device__ __forceinline__ void followFirstLane() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  __syncwarp();
#else
  __threadfence();
#endif
}

// For structs, `?:` would choose between addresses, which takes the values out of the registers.
template <class T>
__device__ __forceinline__ T either(bool first, const T& a, const T& b) {
  T chosen = b;
  if (first) chosen = a;
  return chosen;
}

// `Values` has T, Plain, FavoursStores, identity, value<Wide>(index) and combine(a, b). If its InPieces is
// set, it also has pieceOf(index) and valueIn(piece, index), with which the values of one piece share much of
// their work. A thread of a wide tile takes wideItemsOf() values, and otherwise one.
template <class Values, bool Wide>
class DeviceTree {
  using T = typename Values::T;
  // A solver's sum often updates its vectors too, and those stores are fastest if a lane's neighbour is the
  // next lane. That takes twice the rounds and more joins, which are cheap only for a sum.
  static constexpr bool InEightRounds = Values::FavoursStores && sizeof(T) == 8;
  static constexpr unsigned Rounds = InEightRounds ? 8 : 4;
  static constexpr unsigned Neighbours = InEightRounds ? 1 : neighboursOf(sizeof(T));
  static constexpr unsigned Round = Lanes * Neighbours;

 public:
  // `zero` must be 0, from a kernel argument.
  __device__ DeviceTree(const Values& values, unsigned zero) : values_(values), zero_(zero) {}

  // Reduces one tile of the `count` values. `threads` is the block's size, a power of two.
  template <bool IsFirstPass = true>
  __device__ __forceinline__ void reduceTile(const ReductionPass& pass, unsigned threads) const {
    alignas(T) __shared__ unsigned char shared[Lanes * sizeof(T)];
    constexpr unsigned Items = Wide ? wideItemsOf(sizeof(T)) : 1;
    constexpr unsigned PerGroup = Lanes * Items;
    // The last tile goes first: if it is ragged it is slower, and should overlap with the others.
    uint64_t tile = pass.firstTile + (blockIdx.x == 0 ? gridDim.x : blockIdx.x) - 1;
    const uint64_t first = tile * threads * Items;
    const auto present =
        static_cast<unsigned>(pass.count - first < threads * Items ? pass.count - first : threads * Items);
    const unsigned group = threadIdx.x / Lanes;
    const unsigned start = group * PerGroup;
    if (start < present) {
      T sum = values_.identity;
      if constexpr (Wide) {
        sum = present - start >= PerGroup ? reduceWhole(first + start)
                                          : reduceRagged(first + start, present - start);
      } else {
        sum = reduceRound<1>(first + start, present - start);
      }
      if (lane() == 0) GPURT_DETAIL_COPY_BYTES(shared + group * sizeof(T), &sum, sizeof(T));
    }
    __syncthreads();
    if (group != 0) return;
    T sum = values_.identity;
    if (lane() * PerGroup < present) GPURT_DETAIL_COPY_BYTES(&sum, shared + lane() * sizeof(T), sizeof(T));
    sum = reduceLanes(sum, (present + PerGroup - 1) / PerGroup);
    if constexpr (IsFirstPass && sizeof(T) <= LargestValueOfOneLaunch) {
      if (pass.counters != nullptr) {
        if (!climb(pass, static_cast<unsigned>(tile), sum)) return;
        tile = 0;
      }
    }
    if (lane() == 0) publish(pass, tile, sum);
  }

 protected:
  __device__ static unsigned lane() { return threadIdx.x % Lanes; }

  __device__ __forceinline__ static void publish(const ReductionPass& pass, uint64_t tile, const T& sum) {
    static_cast<T*>(pass.results)[tile] = sum;
    if (pass.done != nullptr) {
      __threadfence_system();
      *pass.done = 1;
    }
  }

  __device__ __forceinline__ T opaque(const T& value) const {
    return wordByWord(value, [&](unsigned word) { return word ^ zero_; });
  }

  __device__ __forceinline__ T join(const T& left, const T& right) const {
#ifndef __clang__
    // Such a combination has no multiplication to fuse, and NVIDIA's compilers never reassociate.
    if constexpr (Values::Plain) return values_.combine(left, right);
#endif
    return opaque(values_.combine(left, right));
  }

  // Lane 0 gets the tree over the first `count` lanes.
  __device__ __forceinline__ T reduceLanes(T value, unsigned count) const {
    for (unsigned distance = 1; distance < count && distance < Lanes; distance *= 2) {
      const T right = fromLane(value, lane() ^ distance);
      if ((lane() & (2 * distance - 1)) == 0 && lane() + distance < count) value = join(value, right);
    }
    return value;
  }

  // Takes lane 0's `sum` up the levels for as long as this group is the last of a family to arrive. True if
  // it has become the result.
  __device__ __forceinline__ bool climb(const ReductionPass& pass, unsigned member, T& sum) const {
    constexpr unsigned Family = familyOf(sizeof(T));
    T* level = static_cast<T*>(pass.partials);
    uint32_t* counters = pass.counters;
#pragma unroll 1
    for (unsigned members = gridDim.x; members > 1;) {
      const unsigned family = member / Family;
      const unsigned present = members - family * Family < Family ? members - family * Family : Family;
      unsigned earlier = 0;
      if (lane() == 0) {
        level[member] = sum;
        earlier = arrive(counters + family, present - 1);
      }
      if (fromLane(earlier, 0) != present - 1) return false;
      followFirstLane();
      sum = reduceSpread<Family / Lanes>(level + family * Family, present);
      level += members;
      members = (members + Family - 1) / Family;
      counters += members;
      member = family;
    }
    return true;
  }

  // Lane 0 gets the tree over `present` stored values, of which each lane takes up to PerLane.
  template <unsigned PerLane>
  __device__ __forceinline__ T reduceSpread(const T* stored, unsigned present) const {
    const unsigned own = lane() * PerLane;
    T sum = values_.identity;
    if (own < present) sum = reduceStored<PerLane>(stored + own, 0, present - own);
    return reduceLanes(sum, (present + PerLane - 1) / PerLane);
  }

  // A value that is absent is loaded from the first one's place, so that no branch keeps the loads apart.
  template <unsigned Count>
  __device__ __forceinline__ T reduceStored(const T* stored, unsigned first, unsigned present) const {
    if constexpr (Count == 1) {
      return stored[first < present ? first : 0];
    } else {
      T left = reduceStored<Count / 2>(stored, first, present);
      const T right = reduceStored<Count / 2>(stored, first + Count / 2, present);
      if (first + Count / 2 < present) left = join(left, right);
      return left;
    }
  }

  // The tree over the first `present` of Count values, of which there is at least one.
  template <unsigned Count, class... Piece>
  __device__ __forceinline__ T reduceNeighbours(uint64_t first, unsigned present,
                                                const Piece&... piece) const {
    if constexpr (Count == 1 && sizeof...(Piece) != 0) {
      return opaque(values_.valueIn(piece..., first));
    } else if constexpr (Count == 1) {
      return opaque(values_.template value<Wide>(first));
    } else {
      const T left = reduceNeighbours<Count / 2>(first, present, piece...);
      return present > Count / 2
                 ? join(left, reduceNeighbours<Count / 2>(first + Count / 2, present - Count / 2, piece...))
                 : left;
    }
  }

  template <unsigned PerLane>
  __device__ __forceinline__ T reduceRound(uint64_t first, unsigned count) const {
    const unsigned own = lane() * PerLane;
    const T value = own < count ? reduceNeighbours<PerLane>(first + own, count - own) : values_.identity;
    return reduceLanes(value, (count + PerLane - 1) / PerLane);
  }

  __device__ __forceinline__ T reduceRagged(uint64_t first, unsigned count) const {
    T ofRound = values_.identity;
    unsigned round = 0;
#pragma unroll 1
    for (; round * Round < count; ++round) {
      const T sum = fromLane(reduceRound<Neighbours>(first + round * Round, count - round * Round), 0);
      if (lane() == round) ofRound = sum;
    }
    return reduceLanes(ofRound, round);
  }

  // Joins the lanes that differ in `bit`, for two values with one shuffle: the lower lane gets the result for
  // `a` and the upper lane that for `b`.
  __device__ __forceinline__ T joinAcross(const T& a, const T& b, unsigned bit) const {
    const bool upper = (lane() & bit) != 0;
    const T other = fromLane(either(upper, a, b), lane() ^ bit);
    return join(either(upper, other, a), either(upper, b, other));
  }

  // The same for one value, of which only the lower lane needs the result. The application's own operation
  // must not see its operands in the wrong order, even in the other lane.
  __device__ __forceinline__ T joinDown(const T& value, unsigned bit) const {
    if constexpr (Values::Plain) {
      return join(value, fromLane(value, lane() ^ bit));
    } else {
      return joinAcross(value, value, bit);
    }
  }

  // This lane's share of each round. The loads of `AtOnce` rounds can overlap, which takes registers.
  template <unsigned AtOnce, class... Piece>
  __device__ __forceinline__ void gather(T (&rounds)[Rounds], uint64_t first, const Piece&... piece) const {
#pragma unroll AtOnce
    for (unsigned round = 0; round < Rounds; ++round) {
      // They move up, since an index that changes would put them in memory.
      for (unsigned earlier = 0; earlier + 1 < Rounds; ++earlier) rounds[earlier] = rounds[earlier + 1];
      rounds[Rounds - 1] =
          reduceNeighbours<Neighbours>(first + lane() * Neighbours + round * Round, Neighbours, piece...);
    }
  }

  // Joins the lanes that differ in their low bits, which afterwards name the round that a lane holds.
  template <unsigned Count>
  __device__ __forceinline__ T spreadOverLanes(const T* rounds) const {
    if constexpr (Count == 1) {
      return *rounds;
    } else {
      return joinAcross(spreadOverLanes<Count / 2>(rounds), spreadOverLanes<Count / 2>(rounds + Count / 2),
                        Count / 2);
    }
  }

  __device__ __forceinline__ T reduceWhole(uint64_t first) const {
    const T& any = values_.identity;
    if constexpr (InEightRounds) {
      T rounds[] = {any, any, any, any, any, any, any, any};
      return reduceWhole(rounds, first);
    } else {
      T rounds[] = {any, any, any, any};
      return reduceWhole(rounds, first);
    }
  }

  __device__ __forceinline__ T reduceWhole(T (&rounds)[Rounds], uint64_t first) const {
    if constexpr (Values::InPieces) {
      const auto piece = values_.pieceOf(first);
      if (first + Rounds * Round <= piece.end) {
        gather<Rounds>(rounds, first, piece);
      } else {
        gather<!decltype(piece)::IsQuicklyFound ? 1 : InEightRounds ? Rounds : 2>(rounds, first);
      }
    } else {
      gather<Rounds>(rounds, first);
    }
    T sum = spreadOverLanes<Rounds>(rounds);
#pragma unroll
    for (unsigned bit = Rounds; bit < Lanes; bit *= 2) sum = joinDown(sum, bit);
    // The rounds are the top of the tree, so they come last.
#pragma unroll
    for (unsigned bit = 1; bit < Rounds; bit *= 2) sum = joinDown(sum, bit);
    return sum;
  }

  const Values& values_;
  unsigned zero_;
};

}  // namespace GPURT_DETAIL_COMPILER
#endif

#ifndef GPURT_DETAIL_DEVICE_ONLY

// Where a range of `count` values splits. The count is at least 2.
inline uint64_t leftSubtree(uint64_t count) noexcept {
  return uint64_t{1} << (63 - __builtin_clzll(count - 1));
}

template <class T>
void hideFromOptimizer(T& value) noexcept {
#ifndef GPURT_DEVICE_PASS
  asm volatile("" : "+m"(value));
#else
  static_cast<void>(value);
#endif
}

// The CPU vectorizes subtrees of up to this many values.
constexpr unsigned LongestLeaf = 512;

// `Values` has T, Plain, value(index) and combine(a, b). If its InRows is set, it also has TakesInt,
// cursorAt(index) and valueAt(index, i, at), with which a run of indices needs no division.
template <class Values>
class HostTree {
  using T = typename Values::T;
  static constexpr unsigned Block = 32;
  static constexpr unsigned Leaf = sizeof(T) <= 8 || Values::Plain ? LongestLeaf : Block;
#if defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
  static constexpr unsigned Radix = 2;
#else
  // Values::Plain says that combining holds no multiplication, and so needs no barrier between two levels.
  // Small values gain from vectors across short runs. For those of 8 bytes, the shuffles cost more than they
  // save.
  static constexpr unsigned Radix = !Values::Plain ? 2 : sizeof(T) >= 8 ? Block : 8;
#endif
  // Finding its place in a box takes a leaf about as long as 200 cheap values, so those leaves are longer.
  static constexpr unsigned LongestRows = Leaf == Block ? 4 * Block : Leaf * (Radix < 16 ? Radix : 16);

 public:
  explicit HostTree(const Values& values) : values_(values) {}

  T join(const T& left, const T& right) const {
    T sum = values_.combine(left, right);
    hideFromOptimizer(sum);
    return sum;
  }

  T reduce(uint64_t first, uint64_t count) const {
    if constexpr (Values::InRows) {
      if (count >= Block && count <= LongestRows && (count & (count - 1)) == 0)
        return reduceRows(first, count);
    } else if (count == Leaf) {
      return reduceLeaf(first);
    }
    if (count == 1) {
      T value = values_.value(first);
      hideFromOptimizer(value);
      return value;
    }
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

  // Level by level through memory, which both vectorizes and is the barrier. Small blocks let the next
  // block's loads overlap with this one's arithmetic.
  GPURT_DETAIL_UNIT_STRIDES T reduceLeaf(uint64_t first) const {
    const Values values = values_;
    Level<Leaf / Radix> above;
    for (uint64_t start = 0; start < Leaf; start += Block) {
      Level<Block> block;
      forEachIndex<uint64_t>(
          0, Block, [&](uint64_t index) { block.values[index] = values.value(first + start + index); });
      hideFromOptimizer(block);
      foldBlock(values, block.values, above.values + start / Radix);
    }
    return reduceLevel(above);
  }

  // `count` is a power of two. Not inlined, which would put its arrays in each frame of the recursion.
  __attribute__((noinline)) GPURT_DETAIL_OVER_ROWS T reduceRows(uint64_t first, uint64_t count) const {
    const Values values = values_;
    Level<LongestRows / Radix> above;
    // Rows do not end where blocks do, so the values of several blocks are gathered first.
    constexpr unsigned LongestRun = sizeof(T) <= 16 ? 8 * Block : Block;
    const uint64_t length = count < LongestRun ? count : LongestRun;
    auto cursor = values.cursorAt(first);
    for (uint64_t start = 0; start < count; start += length) {
      Level<LongestRun> run;
      uint64_t place = 0;
      forEachPoint<Values::TakesInt>(cursor, length, [&](auto i, const int64_t* at) {
        run.values[place] = values.valueAt(first + start + place, i, at);
        ++place;
      });
      for (place = 0; place < length; place += Block) {
        // Inside the loop, since g++ would otherwise vectorize across blocks, which is slower.
        hideFromOptimizer(run);
        foldBlock(values, run.values + place, above.values + (start + place) / Radix);
      }
    }
    for (uint64_t pairs = count / Radix / 2; pairs != 0; pairs /= 2) {
      hideFromOptimizer(above);
      for (uint64_t index = 0; index < pairs; ++index)
        above.values[index] = values.combine(above.values[2 * index], above.values[2 * index + 1]);
    }
    hideFromOptimizer(above);
    return above.values[0];
  }

  __attribute__((always_inline)) static void foldBlock(const Values& values, const T* block, T* above) {
    for (uint64_t index = 0; index < Block / Radix; ++index)
      above[index] = fold<Radix>(values, block + Radix * index);
  }

  template <unsigned Count>
  __attribute__((always_inline)) static T fold(const Values& values, const T* run) {
    if constexpr (Count == 2) {
      return values.combine(run[0], run[1]);
    } else {
      return values.combine(fold<Count / 2>(values, run), fold<Count / 2>(values, run + Count / 2));
    }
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
