// Reductions of what run-time kernels return.
#pragma once

#include "kernels/kernel.hpp"

namespace gpurt::core {

struct Results {
  const gpurt_reduction* reductions;
  std::size_t count;
  void* values;
  gpurt_type type;
  bool onDevice;
};

// A failure clears the result, unless it is the result's type that is refused.
void reduceKernel(const KernelCall& call, std::size_t n, gpurt_reduction reduction, void* result,
                  gpurt_type type);
// A failure leaves the results alone.
void reduceKernelOverBox(const KernelCall& call, int rank, const AnyBounds& box, const Results& results);

}  // namespace gpurt::core
