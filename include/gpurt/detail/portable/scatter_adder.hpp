// What one thread does with each value of a scatter-add.
#pragma once

#include <gpurt/detail/portable/scatter_sums.hpp>

namespace gpurt::detail {

enum class ScatterPass {
  Measure,  // only finds the largest value
  Nearby,   // adds to sums of a block's own, or on the CPU of a thread's own
  Direct    // adds to the sums that all share
};

inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_DEVICE_PASS

class Depositor {
 public:
  // `own` has two words for each of the cells.
  __device__ __forceinline__ Depositor(unsigned* own, unsigned cells) : lower_(own), upper_(own + cells) {}

  __device__ __forceinline__ void notice(size_t /*cell*/, double /*value*/) {}

  // In halves, since NVIDIA's shared memory has no 64-bit addition.
  template <class Sums>
  __device__ __forceinline__ void addNearby(const Sums& sums, size_t cell, int64_t amount) {
    const auto place = static_cast<unsigned>(cell);
    const auto lower = static_cast<unsigned>(amount);
    const unsigned carry = ::atomicAdd(lower_ + place, lower) + lower < lower ? 1 : 0;
    const unsigned upper = static_cast<unsigned>(amount >> 32) + carry;
    if (upper == 0) return;
    sums.addOverflow(
        cell, overflowOf(static_cast<int>(::atomicAdd(upper_ + place, upper)), static_cast<int>(upper)));
  }

  template <class Sums>
  __device__ __forceinline__ void addDirectly(const Sums& sums, size_t cell, int64_t amount) {
    sums.addAtomically(cell, amount);
  }

  __device__ __forceinline__ int64_t nearbySum(unsigned cell) const {
    return static_cast<int64_t>(uint64_t{upper_[cell]} << 32 | lower_[cell]);
  }

 private:
  unsigned* lower_;
  unsigned* upper_;
};

#else

// Atomic additions wait in a ring while their cells are fetched. One that missed the cache would otherwise
// hold up the processor.
struct PendingAdditions {
  static constexpr size_t Count = 64;
  size_t cells[Count];
  int64_t amounts[Count];
};

class Depositor {
 public:
  Depositor(int64_t* own, PendingAdditions& pending) noexcept : own_(own), pending_(pending) {}

  // The digest shows whether two passes were given the same values.
  void notice(size_t cell, double value) noexcept {
    const uint64_t mixed = sameBits<uint64_t>(value) + cell * 0x9e3779b97f4a7c15;
    digest_ += mixed ^ mixed >> 29;
  }
  uint64_t digest() const noexcept { return digest_; }

  template <class Sums>
  GPURT_DETAIL_IN_ROWS void addNearby(const Sums& sums, size_t cell, int64_t amount) {
    if (__builtin_expect(__builtin_add_overflow(own_[cell], amount, own_ + cell), 0))
      sums.addOverflow(cell, amount < 0 ? -OneOverflow : OneOverflow);
  }

  template <class Sums>
  GPURT_DETAIL_IN_ROWS void addDirectly(const Sums& sums, size_t cell, int64_t amount) {
    __builtin_prefetch(sums.low + cell, 1);
    const size_t oldest = next_++ % PendingAdditions::Count;
    if (pending_.amounts[oldest] != 0) sums.addAtomically(pending_.cells[oldest], pending_.amounts[oldest]);
    pending_.cells[oldest] = cell;
    pending_.amounts[oldest] = amount;
  }

  template <class Sums>
  void finish(const Sums& sums) const {
    for (size_t place = 0; place < PendingAdditions::Count; ++place) {
      if (pending_.amounts[place] != 0) sums.addAtomically(pending_.cells[place], pending_.amounts[place]);
    }
  }

 private:
  int64_t* own_;
  PendingAdditions& pending_;
  size_t next_ = 0;
  uint64_t digest_ = 0;
};

#endif

template <class T, int Rank>
class ScatterAdder {
  using Sums = ScatterSums<T, Rank>;
  using Findings = typename Sums::Findings;

 public:
  GPURT_DETAIL_INDEXING ScatterAdder(const Sums& sums, ScatterPass pass, const Depositor& where)
      : depositor(where),
        sums_(sums),
        pass_(pass),
        unit_(pass == ScatterPass::Measure ? ScatterUnit(0) : sums.unit()),
        largest_(pass == ScatterPass::Measure ? InfiniteMagnitude - 1 : sums.largestMagnitude()) {}

  GPURT_DETAIL_INDEXING void add(const int64_t (&at)[Rank], T value) {
    size_t cell = 0;
    bool isInside = true;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      const auto extent = static_cast<size_t>(sums_.target.extent(axis));
      const size_t offset = static_cast<size_t>(at[axis]) - static_cast<size_t>(sums_.target.begin(axis));
      isInside = isInside && offset < extent;
      cell = cell * extent + offset;
    }
    if (__builtin_expect(!isInside, 0)) return sums_.noteFault(Findings::CellOutside, at, 0);
    if constexpr (Sums::IsExact) {
      deposit(cell, static_cast<int64_t>(value));
    } else {
      addReal(cell, at, static_cast<double>(value));
    }
  }

  Depositor depositor;
  unsigned largestExponent = 0;

 private:
  GPURT_DETAIL_INDEXING void addReal(size_t cell, const int64_t* at, double value) {
    const uint64_t magnitude = magnitudeOf(value);
    if (__builtin_expect(magnitude > largest_, 0)) {
      const bool reachesCell = magnitude >= InfiniteMagnitude + (sums_.isBounded() ? 1 : 0);
      return reachesCell ? sums_.markNotFinite(cell, value)
                         : sums_.noteFault(Findings::ValueTooLarge, at, value);
    }
    depositor.notice(cell, value);
    if (pass_ != ScatterPass::Measure) return deposit(cell, unit_.count(value));
    if (exponentOf(magnitude) > largestExponent) largestExponent = exponentOf(magnitude);
  }

  GPURT_DETAIL_INDEXING void deposit(size_t cell, int64_t amount) {
    pass_ == ScatterPass::Nearby ? depositor.addNearby(sums_, cell, amount)
                                 : depositor.addDirectly(sums_, cell, amount);
  }

  const Sums& sums_;
  ScatterPass pass_;
  ScatterUnit unit_;
  uint64_t largest_;
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
