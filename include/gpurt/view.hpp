/// \file
/// A non-owning view of a multidimensional array, for functors to capture.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/box_geometry.hpp>
#include <gpurt/detail/element_type.hpp>
#include <gpurt/detail/portable/view.hpp>
#include <type_traits>

namespace gpurt {

/// Which index of a contiguous array runs fastest, that is, has stride 1.
enum class Layout {
  FirstFastest,  ///< Column-major, as in Fortran, in an Array and in gpurt's loops.
  LastFastest    ///< Row-major, as in C.
};

/// A non-owning, strided view of an array with `Rank` indices, from 1 to 7, and arbitrary bounds. It never
/// blocks and is trivially copyable, so functors can capture it. Constness is shallow: a `const View` can
/// write its elements, and a `View<const T, Rank>` cannot. Indices are bounds-checked only under
/// #GPURT_CHECK_BOUNDS. Other errors call the failure handler, or on a GPU abort the kernel.
template <class T, int Rank>
class View : public detail::Strided<T, Rank> {
 public:
  /// An empty view.
  View() = default;

  /// Views a contiguous array that has an element for each point of `box`.
  GPURT_HOST_DEVICE View(T* first, const BoxOfRank<Rank>& box, Layout layout = Layout::FirstFastest,
                         detail::Caller caller = {}) {
    std::uint64_t step = 1;
    for (int turn = 0; turn < Rank; ++turn) {
      const int axis = layout == Layout::FirstFastest ? turn : Rank - 1 - turn;
      this->stride_[axis] = step;
      step *= detail::rangeOf(box, axis).size();
    }
    takeBounds(first, box, caller);
  }

  /// Views an array with the given strides, in elements. `first` points to the element at the box's first
  /// point.
  GPURT_HOST_DEVICE View(T* first, const BoxOfRank<Rank>& box, const PointOfRank<Rank>& strides,
                         detail::Caller caller = {}) {
    for (int axis = 0; axis < Rank; ++axis) this->stride_[axis] = static_cast<std::uint64_t>(strides[axis]);
    takeBounds(first, box, caller);
  }

  /// Views the elements of a `std::mdspan` with a strided layout, or of any class with that interface. The
  /// indices start at 0.
  template <class Mdspan,
            std::enable_if_t<std::is_convertible_v<decltype(std::declval<const Mdspan&>().data_handle()), T*>,
                             int> = 0>
  explicit View(const Mdspan& other, detail::Caller caller = {}) {
    static_assert(Mdspan::rank() == Rank, "gpurt: the mdspan and the View must have one rank");
    const auto extentOf = [&](int axis) { return Range{0, other.extent(static_cast<std::size_t>(axis))}; };
    BoxOfRank<Rank> box = this->box();
    for (int axis = 0; axis < Rank; ++axis) {
      box = detail::withRange(box, axis, extentOf(axis));
      this->stride_[axis] = static_cast<std::uint64_t>(other.stride(static_cast<std::size_t>(axis)));
    }
    takeBounds(other.data_handle(), box, caller);
  }

  /// Converts a writable view to a read-only one.
  template <class Writable,
            std::enable_if_t<std::is_same_v<const Writable, T> && !std::is_const_v<Writable>, int> = 0>
  GPURT_HOST_DEVICE View(const View<Writable, Rank>& other) noexcept {
    this->takeShape(other);
  }

  /// The view's index bounds.
  GPURT_HOST_DEVICE BoxOfRank<Rank> box() const noexcept {
    return detail::boxOfRanges<BoxOfRank<Rank>>(
        [&](int axis) { return Range{this->begin_[axis], this->end_[axis]}; });
  }

  /// A subview over `inner`, which must lie inside box() or be empty. The elements keep their indices.
  GPURT_HOST_DEVICE View part(const BoxOfRank<Rank>& inner, detail::Caller caller = {}) const {
    if (!contains(box(), inner)) {
      GPURT_DETAIL_REFUSE(
          "View::part", caller,
          "%s is not inside %s, the box of the array%s; grow() the array, or intersect() the boxes",
          detail::textOf(inner).text, detail::textOf(box()).text, detail::quotedLabelAt(this->data_).text);
    }
    View result = *this;
    result.takeBounds(this->data_, inner, caller);
    for (int axis = 0; axis < Rank && result.size() != 0; ++axis)
      result.data_ += (result.begin_[axis] - this->begin_[axis]) * this->stride(axis);
    return result;
  }

  /// A view of one rank less, with `axis` fixed at `index`. Axes count from 0.
  template <int Lower = Rank - 1>
  GPURT_HOST_DEVICE View<T, Lower> slice(int axis, std::int64_t index, detail::Caller caller = {}) const {
    static_assert(Lower >= 1 && Lower == Rank - 1,
                  "gpurt: a slice needs two or more indices, and takes its axis as an argument");
    detail::checkAxis(axis, Rank, "View::slice", caller);
    if (index < this->begin_[axis] || index >= this->end_[axis]) {
      GPURT_DETAIL_REFUSE("View::slice", caller, "index %lld is not on axis %d of %s, the box of the array%s",
                          static_cast<long long>(index), axis, detail::textOf(box()).text,
                          detail::quotedLabelAt(this->data_).text);
    }
    View<T, Lower> result;
    result.takeSlice(*this, axis, index);
    return result;
  }

  /// Converts to the C interface's view, as for gpurt_arg_view().
  explicit operator gpurt_view() const noexcept {
    gpurt_view view{const_cast<std::remove_cv_t<T>*>(this->data_),
                    detail::typeCodeOf<std::remove_cv_t<T>>(),
                    Rank,
                    sizeof(T),
                    {},
                    {},
                    {}};
    for (int axis = 0; axis < Rank; ++axis) {
      view.begin[axis] = this->begin_[axis];
      view.end[axis] = this->end_[axis];
      view.stride[axis] = this->stride(axis);
    }
    return view;
  }

 private:
  template <class, int>
  friend class View;

  // The strides must be set first.
  GPURT_HOST_DEVICE void takeBounds(T* first, const BoxOfRank<Rank>& box, detail::Caller caller) {
    const std::uint64_t count = detail::boundsOf(box).points();
    if (count > PTRDIFF_MAX / sizeof(T)) {
      GPURT_DETAIL_REFUSE("View", caller, "the size of an array over %s overflows; check its bounds",
                          detail::textOf(box).text);
    }
    this->data_ = first;
    for (int axis = 0; axis < Rank; ++axis) {
      this->begin_[axis] = detail::rangeOf(box, axis).begin;
      this->end_[axis] = detail::rangeOf(box, axis).end;
    }
    this->findOrigin();
  }
};

/// \cond
template <class T, class Box, class... Rest, detail::IfBox<Box> = 0>
View(T*, const Box&, const Rest&...) -> View<T, detail::RankOf<Box>>;
/// \endcond

}  // namespace gpurt
