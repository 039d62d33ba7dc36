// How a compiled kernel tells the library its parameters, and gets its arguments. Both sides read this file.
#pragma once

#include <gpurt/detail/portable/operations.hpp>

namespace gpurt::detail {

constexpr unsigned MostParameters = 64;
constexpr unsigned MostArgumentBytes = 3968;
constexpr unsigned KernelBlockSize = 128;

// One launch's part of a range.
struct RangePart {
  uint64_t first;
  unsigned count;
  unsigned perBlock;
};

struct Parameter {
  int type;  // a gpurt_type
  int isPointer;
  unsigned bytes;
  unsigned offset;  // in the block of arguments, which has unused room for the indices too
};

struct Signature {
  int resultType;  // GPURT_TYPE_ANY unless it can be reduced
  unsigned count;
  unsigned indices;  // how many of the first three parameters could be indices
  Parameter parameters[MostParameters];
};

// `reduction` is a gpurt_reduction.
template <class T>
GPURT_HOST_DEVICE T combineAs(int reduction, T a, T b) {
  if (reduction == GPURT_REDUCE_SUM) return Plus{}(a, b);
  return reduction == GPURT_REDUCE_MIN ? Min{}(a, b) : Max{}(a, b);
}

}  // namespace gpurt::detail
