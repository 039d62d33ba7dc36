// The types of <gpurt/box.hpp>.
#pragma once

#include <gpurt/detail/portable/box_points.hpp>
#include <gpurt/detail/portable/traits.hpp>

namespace gpurt {

/// \cond
namespace detail {
// Compilers that show no reason for a deleted function do show its parameters.
struct ABoxTakesARangeForEachIndexAndNotTwoCorners {};
}  // namespace detail
/// \endcond

/// The indices from `begin` up to but not including `end`. Either may be negative.
struct Range {
  /// Constructs the range `[first, last)` from integers of any type. It is empty unless `first < last`.
  template <class First, class Last,
            detail::If<detail::IsBuiltInInteger<First> && detail::IsBuiltInInteger<Last>> = 0>
  GPURT_HOST_DEVICE constexpr Range(First first, Last last) noexcept
      : begin(static_cast<int64_t>(first)), end(static_cast<int64_t>(last)) {}
  /// \cond
  Range(int64_t, int64_t, int64_t, detail::ABoxTakesARangeForEachIndexAndNotTwoCorners = {}) =
      GPURT_DETAIL_DELETE(
          "gpurt: a box takes {begin, end} for each index; for corners use fromInclusiveCorners()");
  /// \endcond

  /// The number of indices.
  GPURT_HOST_DEVICE constexpr uint64_t size() const noexcept { return detail::lengthOf(begin, end); }

  int64_t begin;  ///< The first index.
  int64_t end;    ///< One past the last index.
};

/// A one-dimensional box (index range), as in `Box1{{-1, n + 1}}`.
struct Box1 {
  Range i;  ///< The range of the index.
};

/// A two-dimensional box of indices, as in `Box2{{-1, nx + 1}, {0, ny}}`. Each pair is the half-open Range of
/// one index, not a corner.
struct Box2 {
  Range i;  ///< The range of the first index, which runs fastest.
  Range j;  ///< The range of the second index.
};

/// A three-dimensional box, with a half-open Range for each index.
struct Box3 {
  Range i;  ///< The range of the first index, which runs fastest.
  Range j;  ///< The range of the second index.
  Range k;  ///< The range of the third index.
};

/// A four-dimensional box, with a half-open Range for each index.
struct Box4 {
  Range i;  ///< The range of the first index, which runs fastest.
  Range j;  ///< The range of the second index.
  Range k;  ///< The range of the third index.
  Range l;  ///< The range of the fourth index.
};

/// A five-dimensional box, with a half-open Range for each index.
struct Box5 {
  Range i;  ///< The range of the first index, which runs fastest.
  Range j;  ///< The range of the second index.
  Range k;  ///< The range of the third index.
  Range l;  ///< The range of the fourth index.
  Range m;  ///< The range of the fifth index.
};

/// A six-dimensional box, with a half-open Range for each index.
struct Box6 {
  Range i;  ///< The range of the first index, which runs fastest.
  Range j;  ///< The range of the second index.
  Range k;  ///< The range of the third index.
  Range l;  ///< The range of the fourth index.
  Range m;  ///< The range of the fifth index.
  Range n;  ///< The range of the sixth index.
};

/// A seven-dimensional box, with a half-open Range for each index.
struct Box7 {
  Range i;  ///< The range of the first index, which runs fastest.
  Range j;  ///< The range of the second index.
  Range k;  ///< The range of the third index.
  Range l;  ///< The range of the fourth index.
  Range m;  ///< The range of the fifth index.
  Range n;  ///< The range of the sixth index.
  Range o;  ///< The range of the seventh index.
};

/// \cond
namespace detail {

// 0 for what is no box.
template <class T>
constexpr int RankOf = 0;
template <int Rank>
struct BoxWith;

// clang-format off
template <> inline constexpr int RankOf<Box1> = 1;
template <> inline constexpr int RankOf<Box2> = 2;
template <> inline constexpr int RankOf<Box3> = 3;
template <> inline constexpr int RankOf<Box4> = 4;
template <> inline constexpr int RankOf<Box5> = 5;
template <> inline constexpr int RankOf<Box6> = 6;
template <> inline constexpr int RankOf<Box7> = 7;
template <> struct BoxWith<1> { using Type = Box1; };
template <> struct BoxWith<2> { using Type = Box2; };
template <> struct BoxWith<3> { using Type = Box3; };
template <> struct BoxWith<4> { using Type = Box4; };
template <> struct BoxWith<5> { using Type = Box5; };
template <> struct BoxWith<6> { using Type = Box6; };
template <> struct BoxWith<7> { using Type = Box7; };
// clang-format on

template <class Box>
using IfBox = If<RankOf<Box> != 0>;

// A box's ranges lie one after another, as in an array.
template <class Box>
GPURT_HOST_DEVICE Range rangeOf(const Box& box, int axis) noexcept {
  Range range{0, 0};
  GPURT_DETAIL_COPY_BYTES(
      &range, reinterpret_cast<const char*>(&box) + static_cast<size_t>(axis) * sizeof range, sizeof range);
  return range;
}

template <class Box>
GPURT_HOST_DEVICE Bounds<RankOf<Box>> boundsOf(const Box& box) noexcept {
  Bounds<RankOf<Box>> bounds{};
  for (int axis = 0; axis < RankOf<Box>; ++axis) {
    bounds.begin[axis] = rangeOf(box, axis).begin;
    bounds.size[axis] = rangeOf(box, axis).size();
  }
  return bounds;
}

}  // namespace detail
/// \endcond

}  // namespace gpurt
