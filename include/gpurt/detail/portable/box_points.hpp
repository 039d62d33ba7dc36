// The points of a box, numbered with the first index fastest.
#pragma once

#include <gpurt/detail/portable/walk.hpp>

namespace gpurt::detail {

constexpr int MostRank = 7;

// Without overflow, where a box reaches across most of the integers.
GPURT_HOST_DEVICE constexpr int64_t indexAt(int64_t begin, uint64_t offset) {
  return static_cast<int64_t>(static_cast<uint64_t>(begin) + offset);
}

// A range that ends before it begins is empty.
GPURT_HOST_DEVICE constexpr uint64_t lengthOf(int64_t begin, int64_t end) {
  return begin < end ? static_cast<uint64_t>(end) - static_cast<uint64_t>(begin) : 0;
}

// `i` stands in for at[0], and keeps its type.
template <int Axis, class Index>
GPURT_HOST_DEVICE constexpr auto indexOn([[maybe_unused]] Index i, [[maybe_unused]] const int64_t* at) {
  if constexpr (Axis == 0) {
    return i;
  } else {
    return at[Axis];
  }
}

template <int Rank>
struct Bounds {
  // Saturates, so that an overflow is refused as too many points.
  GPURT_HOST_DEVICE constexpr uint64_t points() const {
    constexpr uint64_t Most = ~uint64_t{0};
    uint64_t product = 1;
    for (const uint64_t length : size) {
      const bool small = (product | length) >> 32 == 0;
      product = small || length == 0 || product <= Most / length ? product * length : Most;
    }
    return product;
  }

  GPURT_HOST_DEVICE void offsetsOf(uint64_t number, uint64_t (&offsets)[Rank]) const {
    for (int axis = 0; axis + 1 < Rank; ++axis) {
      offsets[axis] = number % size[axis];
      number /= size[axis];
    }
    offsets[Rank - 1] = number;
  }

  int64_t begin[Rank];
  uint64_t size[Rank];
};

// A GPU has no instruction that divides. For at most this many points, multiplying and shifting will do.
constexpr uint64_t FewPoints = uint64_t{1} << 31;

template <int Rank>
struct Numbering {
  static constexpr int Divisors = Rank > 1 ? Rank - 1 : 1;

  // The last offset is beyond its size if the number is beyond the box.
  GPURT_HOST_DEVICE void offsetsOf(unsigned number, unsigned (&offsets)[Rank]) const {
    offsets[0] = number;
    for (int axis = 0; axis + 1 < Rank; ++axis) {
      offsets[axis + 1] = static_cast<unsigned>(uint64_t{number} * multiplier[axis] >> shift[axis]);
      offsets[axis] -= offsets[axis + 1] * size[axis];
    }
  }

  unsigned size[Rank];
  // These divide by the points of a row, of a plane and so on, so that no division waits for another.
  unsigned multiplier[Divisors];
  unsigned char shift[Divisors];
};

// The points of a box that differ only in their first two indices.
template <int Rank>
struct Plane {
  // A reduction's thread whose points are in more than one can then load several at once.
  static constexpr bool IsQuicklyFound = true;

  GPURT_HOST_DEVICE void locate(uint64_t number, int64_t (&at)[Rank]) const {
    unsigned offsets[2];
    rows.offsetsOf(static_cast<unsigned>(number) - first, offsets);
    for (int axis = 0; axis < Rank; ++axis) at[axis] = axis < 2 ? begin[axis] + offsets[axis] : begin[axis];
  }

  unsigned first;  // the number of its first point
  unsigned end;    // one past that of its last
  int64_t begin[Rank];
  Numbering<2> rows;
};

template <int Rank>
struct BoxPoints {
  static constexpr bool InPieces = Rank > 2;

  GPURT_HOST_DEVICE uint64_t count() const { return box.points(); }

  // Only for a box of at most FewPoints.
  GPURT_HOST_DEVICE Plane<Rank> pieceOf(uint64_t number) const {
    unsigned offsets[Rank];
    numbering.offsetsOf(static_cast<unsigned>(number), offsets);
    const Numbering<2> rows{
        {numbering.size[0], numbering.size[1]}, {numbering.multiplier[0]}, {numbering.shift[0]}};
    const unsigned first = static_cast<unsigned>(number) - offsets[1] * rows.size[0] - offsets[0];
    Plane<Rank> plane{first, first + rows.size[0] * rows.size[1], {}, rows};
    for (int axis = 0; axis < Rank; ++axis)
      plane.begin[axis] = box.begin[axis] + (axis < 2 ? 0 : offsets[axis]);
    return plane;
  }

  // `Few` promises a box of at most FewPoints. That leaves no branch, which would keep a thread's loads from
  // overlapping.
  template <bool Few>
  GPURT_HOST_DEVICE void locate(uint64_t number, int64_t (&at)[Rank]) const {
    if (Few || isFew) {
      unsigned offsets[Rank];
      numbering.offsetsOf(static_cast<unsigned>(number), offsets);
      for (int axis = 0; axis < Rank; ++axis) at[axis] = box.begin[axis] + offsets[axis];
    } else {
      uint64_t offsets[Rank];
      box.offsetsOf(number, offsets);
      for (int axis = 0; axis < Rank; ++axis) at[axis] = indexAt(box.begin[axis], offsets[axis]);
    }
  }

  Bounds<Rank> box;
  Numbering<Rank> numbering;
  bool isFew;
};

#ifndef GPURT_DETAIL_DEVICE_ONLY

// For a box of 1 to FewPoints points. With 2^bits the first power of two that is not below the divisor, the
// multiplier is 2^(31 + bits) / divisor, rounded up. It fits 32 bits, and is exact for numbers below 2^31.
template <int Rank>
Numbering<Rank> numberingOf(const uint64_t (&size)[Rank]) noexcept {
  Numbering<Rank> numbering{};
  for (int axis = 0; axis < Rank; ++axis) numbering.size[axis] = static_cast<unsigned>(size[axis]);
  uint64_t divisor = 1;
  for (int axis = 0; axis + 1 < Rank; ++axis) {
    divisor *= size[axis];
    const int shift = 31 + (divisor > 1 ? 64 - __builtin_clzll(divisor - 1) : 0);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a box with points has no size of 0
    numbering.multiplier[axis] = static_cast<unsigned>(((uint64_t{1} << shift) - 1) / divisor + 1);
    numbering.shift[axis] = static_cast<unsigned char>(shift);
  }
  return numbering;
}

template <int Rank>
BoxPoints<Rank> pointsOf(const Bounds<Rank>& box) noexcept {
  const uint64_t count = box.points();
  const bool isFew = count != 0 && count <= FewPoints;
  return {box, isFew ? numberingOf(box.size) : Numbering<Rank>{}, isFew};
}

// Steps through a box on the CPU, a row at a time.
template <int Rank>
class RowCursor {
 public:
  RowCursor(const Bounds<Rank>& box, const int64_t* start) noexcept : box_(box) {
    for (int axis = 0; axis < Rank; ++axis) at_[axis] = start[axis];
  }
  RowCursor(const Bounds<Rank>& box, uint64_t number) noexcept : box_(box) {
    uint64_t offsets[Rank];
    box.offsetsOf(number, offsets);
    for (int axis = 0; axis < Rank; ++axis) at_[axis] = indexAt(box.begin[axis], offsets[axis]);
  }

  // Calls row(end, at) for each row of the next `count` points. It starts at `at`, and its first index stops
  // before `end`.
  template <class Row>
  GPURT_DETAIL_IN_ROWS void byRows(uint64_t count, const Row& row) {
    while (count != 0) {
      const uint64_t inRow = lengthOf(at_[0], endOf(0));
      const uint64_t length = inRow < count ? inRow : count;
      int64_t at[Rank];
      for (int axis = 0; axis < Rank; ++axis) at[axis] = at_[axis];
      at_[0] = indexAt(at[0], length);
      row(at_[0], at);
      count -= length;
      for (int axis = 0; axis + 1 < Rank && at_[axis] == endOf(axis); ++axis) {
        at_[axis] = box_.begin[axis];
        at_[axis + 1] = indexAt(at_[axis + 1], 1);
      }
    }
  }

 private:
  int64_t endOf(int axis) const noexcept { return indexAt(box_.begin[axis], box_.size[axis]); }

  Bounds<Rank> box_;
  int64_t at_[Rank];
};

// Calls visit(i, at) for a cursor's next `count` points. `i` is the first index, and the others are in `at`.
template <bool TakesInt, class Cursor, class Visit>
GPURT_DETAIL_IN_ROWS void forEachPoint(Cursor&& cursor, uint64_t count, const Visit& visit) {
  cursor.byRows(count, [&](int64_t end, const int64_t* at) {
    forEachInRow<TakesInt>(at[0], end, [&](auto i) { visit(i, at); });
  });
}

template <int Rank>
RowCursor<Rank> rowsFrom(const BoxPoints<Rank>& points, uint64_t number) noexcept {
  int64_t start[Rank];
  points.template locate<false>(number, start);
  return {points.box, start};
}

#endif

}  // namespace gpurt::detail
