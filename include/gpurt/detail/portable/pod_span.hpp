// The contents of <gpurt/pod_span.hpp>.
#pragma once

#include <gpurt/detail/portable/index_check.hpp>
#include <gpurt/detail/portable/traits.hpp>

namespace gpurt {

/// A non-owning pointer and count, like `std::span`, that functors can capture. It never blocks. Indices are
/// bounds-checked only under #GPURT_CHECK_BOUNDS.
template <class T>
class PODSpan {
 public:
  /// An empty span.
  PODSpan() = default;
  /// A span of the `count` elements that start at `pointer`.
  GPURT_HOST_DEVICE constexpr PODSpan(T* pointer, size_t count) noexcept : pointer_(pointer), count_(count) {}
  /// Converts a writable span to a read-only one.
  template <class Writable, detail::IfSame<const Writable, T> = 0>
  GPURT_HOST_DEVICE constexpr PODSpan(PODSpan<Writable> other) noexcept
      : pointer_(other.data()), count_(other.size()) {}

  /// Element `index`.
#if !defined(GPURT_CHECK_BOUNDS) || defined(GPURT_DETAIL_DOXYGEN)
  GPURT_HOST_DEVICE constexpr T& operator[](size_t index) const noexcept { return pointer_[index]; }
#else
  GPURT_DETAIL_INDEXING constexpr T& operator[](size_t index) const {
    if (index >= count_) detail::refuseIndex(pointer_, index, count_);
    return pointer_[index];
  }
#endif
  /// The first element's address.
  GPURT_HOST_DEVICE constexpr T* data() const noexcept { return pointer_; }
  /// The number of elements.
  GPURT_HOST_DEVICE constexpr size_t size() const noexcept { return count_; }
  /// Whether the span has no elements.
  GPURT_HOST_DEVICE constexpr bool empty() const noexcept { return count_ == 0; }
  /// The span of the `count` elements that start at index `first`.
  GPURT_HOST_DEVICE constexpr PODSpan subspan(size_t first, size_t count) const noexcept {
    return {pointer_ + first, count};
  }
  /// The first element's address, for a range-based `for`.
  GPURT_HOST_DEVICE constexpr T* begin() const noexcept { return pointer_; }
  /// One past the last element.
  GPURT_HOST_DEVICE constexpr T* end() const noexcept { return pointer_ + count_; }

 private:
  T* pointer_ = nullptr;
  size_t count_ = 0;
};

}  // namespace gpurt
