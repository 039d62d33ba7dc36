// How a compiled kernel tells the library its parameters, and gets its arguments. Both sides read this file.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

constexpr unsigned MostParameters = 64;
constexpr unsigned MostArgumentBytes = 3968;
constexpr unsigned KernelBlockSize = 128;

struct Parameter {
  int type;  // a gpurt_type
  int isPointer;
  unsigned bytes;
  unsigned offset;  // in the block of arguments, which has unused room for the indices too
};

struct Signature {
  int resultType;  // 0 unless it can be reduced
  unsigned count;
  unsigned indices;  // how many of the first three parameters could be indices
  Parameter parameters[MostParameters];
};

}  // namespace gpurt::detail
