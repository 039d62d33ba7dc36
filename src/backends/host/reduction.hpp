// The CPU's one driver for reductions, of C++ and of run-time kernels. The tree is that of reduce_tree.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/host/schedule.hpp"

namespace gpurt::core {

// Its values are unaligned bytes. Either function abandons the reduction by returning false.
struct Reduction {
  std::uint64_t count;
  std::size_t valueBytes;
  // Gives the tree over a range that is one of its subtrees.
  FunctionRef<bool(std::uint64_t begin, std::uint64_t end, void* value)> reduceRange;
  // Leaves the result in `left`.
  FunctionRef<bool(void* left, const void* right)> combine;
};

// Writes `result` unless the reduction is abandoned.
void reduceOnHost(const Reduction& reduction, void* result, Schedule schedule, CallSite::OnHost& site);

}  // namespace gpurt::core
