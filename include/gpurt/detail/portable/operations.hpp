// The contents of <gpurt/operations.hpp>.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt {

/// `a + b`.
struct Plus {
  /// The sum, in the arguments' own type.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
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

// Whether the later value `b` beats `a`.
template <class T>
GPURT_HOST_DEVICE constexpr bool replaces(const Min& /*rule*/, const T& a, const T& b) {
  return isNumber(a) && (!isNumber(b) || b < a);
}

template <class T>
GPURT_HOST_DEVICE constexpr bool replaces(const Max& /*rule*/, const T& a, const T& b) {
  return isNumber(a) && (!isNumber(b) || a < b);
}

}  // namespace detail
/// \endcond

/// The smaller value. NaN beats every number, and of equal values the first wins.
struct Min {
  /// The winner.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return detail::replaces(*this, a, b) ? b : a;
  }
};

/// The larger value. NaN beats every number, and of equal values the first wins.
struct Max {
  /// The winner.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return detail::replaces(*this, a, b) ? b : a;
  }
};

}  // namespace gpurt
