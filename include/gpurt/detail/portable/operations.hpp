// The contents of <gpurt/operations.hpp>.
#pragma once

#include <gpurt/detail/portable/bits.hpp>

namespace gpurt {

/// The sum `a + b`, as an operation for reductions and scans.
struct Plus {
  /// The sum, in the arguments' own type.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    // No macro tells of clang's -fassociative-math, which would reorder a reduction's tree.
#if defined(__clang__) && !defined(__NVCC__)
#pragma clang fp reassociate(off)
#endif
    return static_cast<T>(a + b);
  }
};

/// \cond
struct Min;
struct Max;

namespace detail {

// It is asked before any `<`, which on a NaN would trap in a process that has enabled that.
template <class T>
GPURT_HOST_DEVICE constexpr bool isNumber(const T& value) {
  return value == value;  // NOLINT(misc-redundant-expression): it is how NaN shows, for any type
}

template <class T>
GPURT_HOST_DEVICE constexpr bool isLess(const T& a, const T& b) {
  return a < b;
}

// -ffast-math lets the compiler forget NaN and the sign of zero, so the bits are asked.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
template <class T>
GPURT_HOST_DEVICE bool hasBitsOfNumber(const T& value) {
  const long long rank = rankOf(value);
  return rank >= -FloatBits<T>::Infinity && rank <= FloatBits<T>::Infinity;
}

GPURT_HOST_DEVICE constexpr bool isNumber(const float& value) {
  return __builtin_is_constant_evaluated() ? isNumber<float>(value) : hasBitsOfNumber(value);
}
GPURT_HOST_DEVICE constexpr bool isNumber(const double& value) {
  return __builtin_is_constant_evaluated() ? isNumber<double>(value) : hasBitsOfNumber(value);
}
#ifndef GPURT_GPU_COMPILE
constexpr bool isNumber(const long double& value) { return isNumber(static_cast<double>(value)); }
#endif
GPURT_HOST_DEVICE constexpr bool isLess(const float& a, const float& b) {
  return __builtin_is_constant_evaluated() ? a < b : rankOf(a) < rankOf(b);
}
GPURT_HOST_DEVICE constexpr bool isLess(const double& a, const double& b) {
  return __builtin_is_constant_evaluated() ? a < b : rankOf(a) < rankOf(b);
}
#endif

// Whether the later value `b` beats `a`.
template <class T>
GPURT_HOST_DEVICE constexpr bool replaces(const Min& /*rule*/, const T& a, const T& b) {
  return isNumber(a) && (!isNumber(b) || isLess(b, a));
}

template <class T>
GPURT_HOST_DEVICE constexpr bool replaces(const Max& /*rule*/, const T& a, const T& b) {
  return isNumber(a) && (!isNumber(b) || isLess(a, b));
}

}  // namespace detail
/// \endcond

/// The minimum, as an operation for reductions and scans. NaN propagates, and a tie returns the first
/// argument.
struct Min {
  /// The smaller of `a` and `b`, or the first NaN.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return detail::replaces(*this, a, b) ? b : a;
  }
};

/// The maximum, as an operation for reductions and scans. NaN propagates, and a tie returns the first
/// argument.
struct Max {
  /// The larger of `a` and `b`, or the first NaN.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return detail::replaces(*this, a, b) ? b : a;
  }
};

}  // namespace gpurt
