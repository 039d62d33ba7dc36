/// \file
/// Operations for reductions and scans.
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
namespace detail {

// It is asked before any `<`, which on a NaN would trap in a process that has enabled that.
template <class T>
GPURT_HOST_DEVICE constexpr bool isNumber(const T& value) {
  return value == value;  // NOLINT(misc-redundant-expression): it is how NaN shows, for any type
}

}  // namespace detail
/// \endcond

/// The smaller value. NaN beats every number, and of equal values the first wins.
struct Min {
  /// Whether the later value `b` beats `a`.
  template <class T>
  GPURT_HOST_DEVICE static constexpr bool replaces(const T& a, const T& b) {
    return detail::isNumber(a) && (!detail::isNumber(b) || b < a);
  }
  /// The winner.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return replaces(a, b) ? b : a;
  }
};

/// The larger value. NaN beats every number, and of equal values the first wins.
struct Max {
  /// Whether the later value `b` beats `a`.
  template <class T>
  GPURT_HOST_DEVICE static constexpr bool replaces(const T& a, const T& b) {
    return detail::isNumber(a) && (!detail::isNumber(b) || a < b);
  }
  /// The winner.
  template <class T>
  GPURT_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return replaces(a, b) ? b : a;
  }
};

}  // namespace gpurt
