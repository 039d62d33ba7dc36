// One sort by key.
#pragma once

#include <cstddef>
#include <cstdint>

#include "algorithms/shapes.hpp"
#include "algorithms/steps.hpp"

namespace gpurt::core {

struct SortedArrays {
  // Values that are not one word stay where they are while their numbers are sorted, and are then gathered.
  bool gathers() const noexcept { return valueBytes != 0 && (wordBytes < 4 || wordBytes != valueBytes); }
  // What moves with each key.
  std::size_t carriedBytes() const noexcept { return !gathers() ? valueBytes : count <= UINT32_MAX ? 4 : 8; }

  void* keys;
  void* values;
  std::uint64_t count;
  std::size_t keyBytes;
  std::size_t valueBytes;
  std::size_t wordBytes;  // the widest in which the values can be moved
  detail::KeyKind kind;
};

void sortOnCpu(const SortedArrays& arrays);

}  // namespace gpurt::core
