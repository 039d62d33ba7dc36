/// \file
/// Operations on boxes. Axes count from 0. These are pure functions, callable from host code and from
/// functors. An invalid axis calls the failure handler, or on a GPU aborts the kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/box.hpp>
#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/portable/index_check.hpp>
#include <utility>

namespace gpurt {

/// The box type of a given rank, Box1 to Box7, for generic code.
template <int Rank>
using BoxOfRank = typename detail::BoxWith<Rank>::Type;

/// The indices of a point, or an offset along each axis, as in `{i, j, k}`. It supports structured bindings.
template <int Rank>
struct PointOfRank {
  /// Constructs a point from one integer for each axis.
  template <class... Integers,
            std::enable_if_t<sizeof...(Integers) == Rank && (std::is_integral_v<Integers> && ...), int> = 0>
  GPURT_HOST_DEVICE constexpr PointOfRank(Integers... integers) noexcept
      : index{static_cast<std::int64_t>(integers)...} {}
  /// The origin.
  PointOfRank() = default;

  /// The index on an axis.
  GPURT_DETAIL_INDEXING std::int64_t operator[](int axis) const { return detail::onAxis(index, axis); }
  /// \cond
  template <std::size_t Axis>
  GPURT_HOST_DEVICE std::int64_t get() const noexcept {
    return index[Axis];
  }
  /// \endcond

  std::int64_t index[Rank] = {};  ///< The index on each axis.
};

/// The low or the high end of an axis.
enum class Side {
  Low,  ///< The end with the lowest indices.
  High  ///< The end with the highest indices.
};

/// \cond
namespace detail {

GPURT_HOST_DEVICE inline void checkAxis(int axis, int rank, [[maybe_unused]] const char* call,
                                        Caller caller) {
  if (axis < 0 || axis >= rank)
    GPURT_DETAIL_REFUSE(call, caller, "the axis is %d; with %d indices it must be from 0 to %d", axis, rank,
                        rank - 1);
}

// Moves the two ends of a range, or refuses to let one wrap around.
GPURT_HOST_DEVICE inline Range moved(Range range, std::int64_t beginBy, std::int64_t endBy,
                                     [[maybe_unused]] const char* call, Caller caller) {
  const Range result{indexAt(range.begin, static_cast<std::uint64_t>(beginBy)),
                     indexAt(range.end, static_cast<std::uint64_t>(endBy))};
  if ((result.begin < range.begin) != (beginBy < 0) || (result.end < range.end) != (endBy < 0))
    GPURT_DETAIL_REFUSE(call, caller, "an index would overflow 64 bits; use a smaller distance");
  return result;
}

template <class Box>
GPURT_HOST_DEVICE Box withRange(const Box& box, int axis, Range range) {
  return boxOfRanges<Box>([&](int each) { return each == axis ? range : rangeOf(box, each); });
}

// One form for every empty result, which checked mode does not take for a box that was given corners.
template <class Box>
GPURT_HOST_DEVICE Box orEmpty(const Box& box, bool mayHavePoints = true) {
  return mayHavePoints && boundsOf(box).points() != 0
             ? box
             : boxOfRanges<Box>([](int /*axis*/) { return Range{0, 0}; });
}

template <class Box>
GPURT_HOST_DEVICE Box grown(const Box& box, int firstAxis, int lastAxis, std::int64_t layers, Caller caller) {
  const Box result = boxOfRanges<Box>([&](int axis) {
    const std::int64_t own = axis >= firstAxis && axis <= lastAxis ? layers : 0;
    return moved(rangeOf(box, axis), -own, own, "grow", caller);
  });
  return orEmpty(result, boundsOf(box).points() != 0);
}

// Unlike std::int64_t, it takes any integer inside braces.
struct AnyIndex {
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  GPURT_HOST_DEVICE constexpr AnyIndex(Integer integer) noexcept
      : value(static_cast<std::int64_t>(integer)) {}
  std::int64_t value;
};

// Long enough for seven ranges of any integers.
struct BoxText {
  char text[7 * 46 + 3];
};

template <class Box>
BoxText textOf(const Box& box) noexcept {
  BoxText all{};
  std::size_t used = 0;
  for (int axis = 0; axis < RankOf<Box>; ++axis) {
    const Range range = rangeOf(box, axis);
    used += static_cast<std::size_t>(
        __builtin_snprintf(all.text + used, sizeof all.text - used, "%s{%lld, %lld}%s",
                           axis == 0 ? "{" : ", ", static_cast<long long>(range.begin),
                           static_cast<long long>(range.end), axis + 1 == RankOf<Box> ? "}" : ""));
  }
  return all;
}

}  // namespace detail
/// \endcond

/// Makes a box from its first and last points, both inclusive, as in
/// `fromInclusiveCorners({1, 1}, {nx, ny})`.
template <int Rank>
GPURT_HOST_DEVICE BoxOfRank<Rank> fromInclusiveCorners(const detail::AnyIndex (&first)[Rank],
                                                       const detail::AnyIndex (&last)[Rank],
                                                       detail::Caller caller = {}) {
  return detail::orEmpty(detail::boxOfRanges<BoxOfRank<Rank>>([&](int axis) {
    return detail::moved(Range(first[axis].value, last[axis].value), 0, 1, "fromInclusiveCorners", caller);
  }));
}

/// The box's index range on one axis.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Range rangeOn(const Box& box, int axis, detail::Caller caller = {}) {
  detail::checkAxis(axis, detail::RankOf<Box>, "rangeOn", caller);
  return detail::rangeOf(box, axis);
}

/// The number of points in the box. It is an error if that overflows 64 bits.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE std::size_t pointCount(const Box& box, detail::Caller caller = {}) {
  const std::uint64_t count = detail::boundsOf(box).points();
  if (count == UINT64_MAX) {
    GPURT_DETAIL_REFUSE("pointCount", caller,
                        "the number of points in %s overflows 64 bits; check its bounds",
                        detail::textOf(box).text);
  }
  return count;
}

/// Converts a linear index, such as parallelArgMax() returns, to a point of the box. Linear indices count
/// from 0, with the first index fastest.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE PointOfRank<detail::RankOf<Box>> pointAt(const Box& box, std::size_t number,
                                                           detail::Caller caller = {}) {
  const auto bounds = detail::boundsOf(box);
  if (number >= bounds.points()) {
    GPURT_DETAIL_REFUSE("pointAt", caller, "%s has no point number %zu; it has %zu points, counted from 0",
                        detail::textOf(box).text, number, static_cast<std::size_t>(bounds.points()));
  }
  std::uint64_t offsets[detail::RankOf<Box>];
  bounds.offsetsOf(number, offsets);
  PointOfRank<detail::RankOf<Box>> point;
  for (int axis = 0; axis < detail::RankOf<Box>; ++axis)
    point.index[axis] = detail::indexAt(bounds.begin[axis], offsets[axis]);
  return point;
}

/// Whether every point of `inner` is in `outer`. An empty box is inside every other.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE bool contains(const Box& outer, const Box& inner) noexcept {
  bool inside = true;
  for (int axis = 0; axis < detail::RankOf<Box>; ++axis) {
    const Range whole = detail::rangeOf(outer, axis);
    const Range part = detail::rangeOf(inner, axis);
    if (part.size() == 0) return true;
    inside = inside && whole.begin <= part.begin && part.end <= whole.end;
  }
  return inside;
}

/// Whether the point is in the box, as in `contains(box, {i, j})`.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE bool contains(const Box& box, const PointOfRank<detail::RankOf<Box>>& point) noexcept {
  bool inside = true;
  for (int axis = 0; axis < detail::RankOf<Box>; ++axis) {
    const Range range = detail::rangeOf(box, axis);
    inside = inside && range.begin <= point.index[axis] && point.index[axis] < range.end;
  }
  return inside;
}

/// Whether the boxes have the same points. All empty boxes of one rank are equal.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE bool operator==(const Box& a, const Box& b) noexcept {
  return contains(a, b) && contains(b, a);
}

/// Whether the boxes differ in their points.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE bool operator!=(const Box& a, const Box& b) noexcept {
  return !(a == b);
}

/// The points that are in both boxes.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box intersect(const Box& a, const Box& b) noexcept {
  return detail::orEmpty(detail::boxOfRanges<Box>([&](int axis) {
    const Range one = detail::rangeOf(a, axis);
    const Range other = detail::rangeOf(b, axis);
    return Range{one.begin > other.begin ? one.begin : other.begin,
                 one.end < other.end ? one.end : other.end};
  }));
}

/// The box with `layers` more points at both ends of one axis. An empty box stays empty.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box grow(const Box& box, int axis, std::int64_t layers, detail::Caller caller = {}) {
  detail::checkAxis(axis, detail::RankOf<Box>, "grow", caller);
  return detail::grown(box, axis, axis, layers, caller);
}

/// The box with `layers` more points at both ends of every axis. An empty box stays empty.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box grow(const Box& box, std::int64_t layers, detail::Caller caller = {}) {
  return detail::grown(box, 0, detail::RankOf<Box> - 1, layers, caller);
}

/// The box with `layers` fewer points at both ends of one axis. It is empty if none are left.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box shrink(const Box& box, int axis, std::int64_t layers, detail::Caller caller = {}) {
  return grow(box, axis, -layers, caller);
}

/// The box with `layers` fewer points at both ends of every axis. It is empty if none are left.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box shrink(const Box& box, std::int64_t layers, detail::Caller caller = {}) {
  return grow(box, -layers, caller);
}

/// The box moved along one axis.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box shift(const Box& box, int axis, std::int64_t distance, detail::Caller caller = {}) {
  return detail::withRange(box, axis,
                           detail::moved(rangeOn(box, axis, caller), distance, distance, "shift", caller));
}

/// The box moved along every axis, as in `shift(box, {1, 0, -1})`.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box shift(const Box& box, const PointOfRank<detail::RankOf<Box>>& distance,
                            detail::Caller caller = {}) {
  return detail::boxOfRanges<Box>([&](int axis) {
    return detail::moved(detail::rangeOf(box, axis), distance[axis], distance[axis], "shift", caller);
  });
}

/// The outermost `layers` layers inside the box, at one end of an axis: the points that a halo exchange
/// sends.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box face(const Box& box, int axis, Side side, std::int64_t layers = 1,
                           detail::Caller caller = {}) {
  detail::checkAxis(axis, detail::RankOf<Box>, "face", caller);
  const Range range = detail::rangeOf(box, axis);
  if (range.size() == 0) return box;
  if (layers < 0 || static_cast<std::uint64_t>(layers) > range.size()) {
    GPURT_DETAIL_REFUSE("face", caller, "%s has no face of %lld layers on axis %d; ask for 0 to %llu",
                        detail::textOf(box).text, static_cast<long long>(layers), axis,
                        static_cast<unsigned long long>(range.size()));
  }
  return detail::orEmpty(detail::withRange(
      box, axis,
      side == Side::Low ? Range{range.begin, range.begin + layers} : Range{range.end - layers, range.end}));
}

/// The `layers` layers just outside the box, at one end of an axis: the ghost cells that a halo exchange
/// fills.
template <class Box, detail::IfBox<Box> = 0>
GPURT_HOST_DEVICE Box ghosts(const Box& box, int axis, Side side, std::int64_t layers = 1,
                             detail::Caller caller = {}) {
  detail::checkAxis(axis, detail::RankOf<Box>, "ghosts", caller);
  const Range range = detail::rangeOf(box, axis);
  if (layers < 0)
    GPURT_DETAIL_REFUSE("ghosts", caller,
                        "`layers` is negative; give their number, and choose the end by `side`");
  if (range.size() == 0) return box;
  return face(grow(box, axis, layers, caller), axis, side, layers, caller);
}

}  // namespace gpurt

/// \cond
// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these
template <int Rank>
struct std::tuple_size<gpurt::PointOfRank<Rank>>
    : std::integral_constant<std::size_t, static_cast<std::size_t>(Rank)> {};

template <std::size_t Axis, int Rank>
struct std::tuple_element<Axis, gpurt::PointOfRank<Rank>> {
  using type = std::int64_t;
};
// NOLINTEND(bugprone-std-namespace-modification)
/// \endcond
