// The part of a view that run-time kernels have too.
#pragma once

#include <gpurt/detail/portable/box_points.hpp>
#include <gpurt/detail/portable/index_check.hpp>

namespace gpurt::detail {

template <class T>
constexpr bool IsIndex = !(static_cast<T>(0.5) > 0 && static_cast<T>(0.5) < 1);

/// The members of View that are also available in run-time kernels.
template <class T, int Rank>
class Strided {
  static_assert(Rank >= 1 && Rank <= MostRank, "gpurt: an array has 1 to 7 indices");

 public:
  /// The element with these indices, one for each axis.
  template <class... Indices>
  GPURT_DETAIL_INDEXING T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "gpurt: give as many indices as the array's rank");
    static_assert((IsIndex<Indices> && ...), "gpurt: an index must be an integer");
    const int64_t at[] = {static_cast<int64_t>(indices)...};
#ifdef GPURT_CHECK_BOUNDS
    check(at, 0, Rank);
#endif
    return data_[static_cast<int64_t>(offsetOf<0>(at, origin_))];
  }

  /// The address of the element whose indices are all at their begin().
  GPURT_HOST_DEVICE T* data() const noexcept { return data_; }
  /// The first index on an axis. Axes count from 0.
  GPURT_DETAIL_INDEXING int64_t begin(int axis) const { return onAxis(begin_, axis); }
  /// One past the last index on an axis.
  GPURT_DETAIL_INDEXING int64_t end(int axis) const { return onAxis(end_, axis); }
  /// The number of indices on an axis.
  GPURT_DETAIL_INDEXING int64_t extent(int axis) const {
    return static_cast<int64_t>(lengthOf(begin(axis), end(axis)));
  }
  /// The stride of an axis, in elements.
  GPURT_DETAIL_INDEXING int64_t stride(int axis) const { return static_cast<int64_t>(onAxis(stride_, axis)); }
  /// The number of elements.
  GPURT_HOST_DEVICE size_t size() const noexcept {
    size_t count = 1;
    for (int axis = 0; axis < Rank; ++axis) count *= lengthOf(begin_[axis], end_[axis]);
    return count;
  }

  /// \cond
 protected:
  template <class, int>
  friend class Strided;

  // The order of the terms lets a compiler keep all but the first index's out of a loop along a row. With
  // bounds far from 0 they wrap, and their sum is still right.
  template <int Axis>
  GPURT_DETAIL_INDEXING uint64_t offsetOf(const int64_t* at, uint64_t origin) const noexcept {
    if constexpr (Axis == Rank) {
      return origin;
    } else {
      return offsetOf<Axis + 1>(at, origin) + static_cast<uint64_t>(at[Axis]) * stride_[Axis];
    }
  }

  // After each change of the bounds or the strides.
  GPURT_HOST_DEVICE void findOrigin() noexcept { origin_ = 0 - offsetOf<0>(begin_, 0); }

  template <class Writable>
  GPURT_HOST_DEVICE void takeShape(const Strided<Writable, Rank>& other) noexcept {
    data_ = other.data_;
    origin_ = other.origin_;
    for (int axis = 0; axis < Rank; ++axis) takeAxis(axis, other, axis);
  }

  GPURT_DETAIL_INDEXING void takeSlice(const Strided<T, Rank + (Rank < MostRank)>& whole, int fixed,
                                       int64_t index) {
    for (int axis = 0; axis < Rank; ++axis) takeAxis(axis, whole, axis < fixed ? axis : axis + 1);
    data_ = size() != 0 ? whole.data_ + (index - whole.begin_[fixed]) * whole.stride(fixed) : whole.data_;
    findOrigin();
  }

#ifdef GPURT_CHECK_BOUNDS
  GPURT_DETAIL_INDEXING void check(const int64_t* at, int firstAxis, int endAxis) const {
    bool inside = true;
    for (int axis = firstAxis; axis < endAxis; ++axis)
      inside = inside && at[axis] >= begin_[axis] && at[axis] < end_[axis];
    if (inside) return;
    gpurt_abi_index_fault fault{
        const_cast<const void*>(static_cast<const volatile void*>(data_)), Rank, {}, {}, {}};
    for (int axis = 0; axis < Rank; ++axis) {
      fault.index[axis] = at[axis];
      fault.begin[axis] = begin_[axis];
      fault.end[axis] = end_[axis];
    }
    refuseIndex(fault);
  }
#endif

  // The library writes a run-time kernel's views in this layout.
  T* data_ = nullptr;
  // The offset that indices of 0 would have, which spares each access a subtraction on every axis.
  uint64_t origin_ = 0;
  int64_t begin_[Rank] = {};
  int64_t end_[Rank] = {};
  // Unsigned, as they are multiplied. From version 13, g++ loses sight of a stride of 1 behind a conversion.
  uint64_t stride_[Rank] = {};

 private:
  template <class Other>
  GPURT_HOST_DEVICE void takeAxis(int axis, const Other& other, int otherAxis) noexcept {
    begin_[axis] = other.begin_[otherAxis];
    end_[axis] = other.end_[otherAxis];
    stride_[axis] = other.stride_[otherAxis];
  }
  /// \endcond
};

}  // namespace gpurt::detail
