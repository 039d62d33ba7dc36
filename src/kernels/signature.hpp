// How a compiled kernel tells the library its parameters, and gets its arguments. Both sides read this file.
// Objects from gpurt-kernels depend on it too: see linked.cpp.
#pragma once

#include <gpurt/detail/portable/box_points.hpp>
#include <gpurt/detail/portable/operations.hpp>

namespace gpurt::detail {

constexpr unsigned MostParameters = 128 + MostRank;
constexpr unsigned MostArgumentBytes = 3968;
// A reduction over a box, and a loop of more than three indices, pass more of their own.
constexpr unsigned MostArgumentBytesBesideLargeBox = 3840;
constexpr unsigned MostValues = 16;
constexpr unsigned KernelBlockSize = 128;

// One launch's part of a range.
struct RangePart {
  uint64_t first;
  unsigned count;
  unsigned perBlock;
  uint64_t trail;
};

struct Parameter {
  int type;  // a gpurt_type
  int isPointer;
  int viewRank;           // 0 for what is no view
  unsigned elementBytes;  // of a view or an array, or 0 if that is not known
  unsigned bytes;
  unsigned offset;  // in the block of arguments, which has unused room for the indices too
};

struct Signature {
  int resultType;    // GPURT_TYPE_ANY unless it can be reduced
  unsigned results;  // how many a gpurt::Values holds, or 0 for a plain number
  unsigned count;
  unsigned indices;  // how many of the first parameters could be indices
  unsigned bytes;    // of the block of arguments
  Parameter parameters[MostParameters];
  unsigned takesTeam;  // which then stands in the place of an index
};

template <int Rank>
GPURT_HOST_DEVICE Bounds<Rank> leadingAxes(const Bounds<MostRank>& box) {
  Bounds<Rank> leading{};
  for (int axis = 0; axis < Rank; ++axis) {
    leading.begin[axis] = box.begin[axis];
    leading.size[axis] = box.size[axis];
  }
  return leading;
}

// `reductions` has a gpurt_reduction for each value, in two bits.
GPURT_HOST_DEVICE constexpr unsigned reductionAt(unsigned reductions, unsigned place) {
  return reductions >> 2 * place & 3;
}

template <class T>
GPURT_HOST_DEVICE T combineAs(unsigned reduction, T a, T b) {
  if (reduction == GPURT_REDUCE_SUM) return Plus{}(a, b);
  return reduction == GPURT_REDUCE_MIN ? Min{}(a, b) : Max{}(a, b);
}

}  // namespace gpurt::detail
