// The points of a list of boxes, numbered box after box, in memory that loops reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/portable/box_points.hpp>

namespace gpurt::detail {

// A box that is not empty.
template <int Rank>
struct alignas(16) Patch {
  // For a reduction's thread whose points are in more than one. Each then has its own patch in registers.
  static constexpr bool IsQuicklyFound = false;

  // at[Rank] becomes the box's place in the list.
  GPURT_HOST_DEVICE void locate(std::uint64_t number, std::int64_t (&at)[Rank + 1]) const {
    unsigned offsets[Rank];
    numbering.offsetsOf(static_cast<unsigned>(number) - lowBitsOfFirst, offsets);
    for (int axis = 0; axis < Rank; ++axis) at[axis] = begin[axis] + offsets[axis];
    at[Rank] = place;
  }

  std::uint64_t end;  // one past the number of its last point
  unsigned lowBitsOfFirst;
  unsigned place;
  std::int64_t begin[Rank];
  Numbering<Rank> numbering;
};

// The patches of the first and the last point in a stretch of numbers.
struct alignas(8) Stretch {
  unsigned first;
  unsigned last;
};

template <int Rank>
struct PatchPoints {
  static constexpr bool InPieces = true;

  GPURT_HOST_DEVICE std::uint64_t count() const { return total; }

  GPURT_HOST_DEVICE const Patch<Rank>* patchOf(std::uint64_t number) const {
    Stretch among = stretches[number >> stretchBits];
    while (among.first != among.last) {
      const unsigned middle = among.first + (among.last - among.first) / 2;
      if (number < patches[middle].end) {
        among.last = middle;
      } else {
        among.first = middle + 1;
      }
    }
    return patches + among.first;
  }

  GPURT_HOST_DEVICE Patch<Rank> pieceOf(std::uint64_t number) const { return *patchOf(number); }

  template <bool Few>
  GPURT_HOST_DEVICE void locate(std::uint64_t number, std::int64_t (&at)[Rank + 1]) const {
    patchOf(number)->locate(number, at);
  }

  const Patch<Rank>* patches;
  const Stretch* stretches;
  std::uint64_t total;
  std::uint64_t stretchBits;
};

// As RowCursor, through one patch after another.
template <int Rank>
class PatchCursor {
 public:
  PatchCursor(const PatchPoints<Rank>& points, std::uint64_t number) noexcept
      : patch_(points.patchOf(number)), number_(number) {}

  template <class Row>
  GPURT_DETAIL_IN_ROWS void byRows(std::uint64_t count, const Row& row) {
    for (const std::uint64_t last = number_ + count; number_ != last;
         patch_ += number_ == patch_->end ? 1 : 0) {
      const std::uint64_t length = (patch_->end < last ? patch_->end : last) - number_;
      const std::int64_t place = patch_->place;
      rowsAt(*patch_, number_).byRows(length, [&](std::int64_t end, const std::int64_t* inBox) {
        std::int64_t at[Rank + 1];
        for (int axis = 0; axis < Rank; ++axis) at[axis] = inBox[axis];
        at[Rank] = place;
        row(end, at);
      });
      number_ += length;
    }
  }

 private:
  static RowCursor<Rank> rowsAt(const Patch<Rank>& patch, std::uint64_t number) noexcept {
    std::int64_t at[Rank + 1];
    patch.locate(number, at);
    Bounds<Rank> box;
    for (int axis = 0; axis < Rank; ++axis) {
      box.begin[axis] = patch.begin[axis];
      box.size[axis] = patch.numbering.size[axis];
    }
    return {box, at};
  }

  const Patch<Rank>* patch_;
  std::uint64_t number_;
};

template <int Rank>
PatchCursor<Rank> rowsFrom(const PatchPoints<Rank>& points, std::uint64_t number) noexcept {
  return {points, number};
}

}  // namespace gpurt::detail
