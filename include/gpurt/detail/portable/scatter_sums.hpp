// The sums of a scatter-add. Each value is cut to a whole number of one small unit, and sums of integers do
// not depend on their order.
//
// A cell's sum has two words. A value has at most 58 bits, so an addition changes only the low word, and the
// few that make it overflow then correct the high one. So nearly every value costs one atomic operation.
#pragma once

#include <gpurt/detail/portable/atomic.hpp>
#include <gpurt/detail/portable/traits.hpp>
#include <gpurt/view.hpp>

namespace gpurt::detail {

// The bits of a double without its sign, which compare as the magnitudes do under any compiler flags.
GPURT_HOST_DEVICE inline uint64_t magnitudeOf(double value) noexcept {
  return static_cast<uint64_t>(unknowable(sameBits<long long>(value)) & FloatBits<double>::Magnitude);
}

constexpr int FractionBits = 52;
constexpr uint64_t InfiniteMagnitude = FloatBits<double>::Infinity;

GPURT_HOST_DEVICE inline unsigned exponentOf(uint64_t magnitude) noexcept {
  return static_cast<unsigned>(magnitude >> FractionBits);
}

// The unit for values whose exponent field is at most `exponent`. It is at most 2^-57 of any that has it.
class ScatterUnit {
 public:
  // It is two factors, since their product can be beyond a double.
  GPURT_HOST_DEVICE explicit ScatterUnit(unsigned exponent) noexcept
      : halfShift_((ExponentOfWholeUnits - static_cast<int>(exponent)) / 2),
        otherHalf_(ExponentOfWholeUnits - static_cast<int>(exponent) - halfShift_) {}

  // Rounded towards zero.
  GPURT_HOST_DEVICE int64_t count(double value) const noexcept {
#if defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
    const double halfway = product(value, powerOfTwo(halfShift_));
#else
#if defined(__clang__) && !defined(__NVCC__)
#pragma clang fp reassociate(off)
#endif
    const double halfway = value * powerOfTwo(halfShift_);
#endif
    return static_cast<int64_t>(halfway * powerOfTwo(otherHalf_));
  }

  GPURT_HOST_DEVICE double worth(double units) const noexcept {
    return product(product(units, powerOfTwo(-halfShift_)), powerOfTwo(-otherHalf_));
  }

 private:
  // The exponent field of 2^57.
  static constexpr int ExponentOfWholeUnits = 1023 + 57;

  // No compiler can fuse or regroup it.
  GPURT_HOST_DEVICE static double product(double a, double b) noexcept {
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    const volatile double stored = a * b;
    return stored;
#endif
  }

  GPURT_HOST_DEVICE static double powerOfTwo(int power) noexcept {
    return sameBits<double>(static_cast<uint64_t>(1023 + power) << FractionBits);
  }

  int halfShift_;
  int otherHalf_;
};

// A high word counts the low word's overflows from its fourth bit up, and below that marks what was not
// finite.
enum HighWord : int64_t { SawNaN = 1, SawInfinity = 2, SawMinusInfinity = 4, OneOverflow = 8 };

// What to add to the high word, after `amount` was added to a low word that held `before`.
template <class Word>
GPURT_HOST_DEVICE int64_t overflowOf(Word before, Word amount) noexcept {
  const auto after = static_cast<Word>(static_cast<uint64_t>(before) + static_cast<uint64_t>(amount));
  if (((before ^ after) & (amount ^ after)) >= 0) return 0;
  return amount < 0 ? -OneOverflow : OneOverflow;
}

GPURT_HOST_DEVICE inline int64_t wrappingSum(int64_t a, int64_t b) noexcept {
  return indexAt(a, static_cast<uint64_t>(b));
}

// What a scatter-add has found. All zeros say nothing yet.
template <int Rank>
struct ScatterFindings {
  enum Fault : unsigned { NoFault, CellOutside, ValueTooLarge };

  unsigned largestExponent;
  unsigned fault;
  double value;
  int64_t cell[Rank];
};

template <class T, int Rank>
struct ScatterSums {
  using Findings = ScatterFindings<Rank>;
  // Integers need no unit and no high word: they wrap, as their cells do.
  static constexpr bool IsExact = !IsReal<T>;
  static constexpr uint64_t NoBound = ~uint64_t{0};

  GPURT_HOST_DEVICE bool isBounded() const noexcept { return bound != NoBound; }
  GPURT_HOST_DEVICE bool needsMeasuring() const noexcept { return !IsExact && !isBounded(); }

  // These two hold once the values have been measured.
  GPURT_HOST_DEVICE ScatterUnit unit() const noexcept {
    return ScatterUnit(needsMeasuring() ? findings->largestExponent : exponentOf(bound));
  }
  GPURT_HOST_DEVICE uint64_t largestMagnitude() const noexcept {
    if (!needsMeasuring()) return bound;
    // A compiler may round a functor differently in its two passes, so a value may be 8 times the largest.
    const uint64_t limit = uint64_t{findings->largestExponent + 4} << FractionBits;
    return (limit < InfiniteMagnitude ? limit : InfiniteMagnitude) - 1;
  }

  GPURT_HOST_DEVICE void addOverflow(size_t cell, int64_t overflow) const {
    if (!IsExact && overflow != 0) gpurt::atomicAdd(high + cell, overflow);
  }

  GPURT_HOST_DEVICE void addAtomically(size_t cell, int64_t amount) const {
    addOverflow(cell, overflowOf(gpurt::atomicAdd(low + cell, amount), amount));
  }

  GPURT_HOST_DEVICE void markNotFinite(size_t cell, double value) const {
    const int64_t mark = magnitudeOf(value) > InfiniteMagnitude ? SawNaN
                         : rankOf(value) > 0                    ? SawInfinity
                                                                : SawMinusInfinity;
#ifdef __CUDA_ARCH__
    ::atomicOr(reinterpret_cast<unsigned long long*>(high + cell), static_cast<unsigned long long>(mark));
#else
    __atomic_fetch_or(high + cell, mark, __ATOMIC_RELAXED);
#endif
  }

  // Keeps the first.
  GPURT_HOST_DEVICE void noteFault(typename Findings::Fault fault, const int64_t* at, double value) const {
    if (gpurt::atomicCompareExchange(&findings->fault, Findings::NoFault, fault) != Findings::NoFault) return;
    findings->value = value;
    for (int axis = 0; axis < Rank; ++axis) findings->cell[axis] = at[axis];
  }

  // Adds a cell's finished sum to the target.
  GPURT_HOST_DEVICE void settle(T& element, size_t cell) const {
    int64_t lower = low[cell];
    int64_t upper = IsExact ? 0 : high[cell];
    for (size_t copy = 1; copy < copies; ++copy) {
      upper += overflowOf(lower, low[copy * stride + cell]);
      lower = wrappingSum(lower, low[copy * stride + cell]);
    }
    if constexpr (IsExact) {
      element = static_cast<T>(wrappingSum(static_cast<int64_t>(element), lower));
    } else if (lower != 0 || upper != 0) {
      element = static_cast<T>(static_cast<double>(element) + valueOf(lower, upper));
      // Back ends make different NaNs.
      if (magnitudeOf(static_cast<double>(element)) > InfiniteMagnitude) element = oneNaN();
    }
  }

  View<T, Rank> target;
  uint64_t bound;  // a magnitude, or NoBound
  Findings* findings = nullptr;
  int64_t* low = nullptr;
  int64_t* high = nullptr;
  // On the CPU each share of the indices may have a copy of the low words, `stride` after the last.
  size_t copies = 1;
  size_t stride = 0;

 private:
  GPURT_HOST_DEVICE static T oneNaN() noexcept {
    return fromBits<T>(FloatBits<T>::Infinity | FloatBits<T>::Infinity >> 1);
  }

  GPURT_HOST_DEVICE double valueOf(int64_t lower, int64_t upper) const noexcept {
    switch (upper & (OneOverflow - 1)) {
      case 0:
        return unit().worth(static_cast<double>(upper) * (0x1p64 / double{OneOverflow}) +
                            static_cast<double>(lower));
      case SawInfinity:
        return signedInfinity<double>(false);
      case SawMinusInfinity:
        return signedInfinity<double>(true);
      default:
        return static_cast<double>(oneNaN());
    }
  }
};

}  // namespace gpurt::detail
