// Run-time kernels behind their handles. They run as loops, through the same path as those of C++.
#pragma once

#include <gpurt/detail/portable/walk.hpp>

#include "kernels/program.hpp"

namespace gpurt::core {

struct KernelCall {
  const gpurt_kernel* kernel;
  const gpurt_arg* args;
  std::size_t count;
  gpurt_stream* stream;
};

gpurt_kernel* createKernel(Request request);
void destroyKernel(const gpurt_kernel* handle);

detail::Extents extentsOf(int rank, const std::int64_t* begin, const std::int64_t* end);
void launchKernel(const KernelCall& call, int rank, const detail::Extents& box);
void reduceKernel(const KernelCall& call, std::size_t n, gpurt_reduction reduction, void* result,
                  gpurt_type type);

}  // namespace gpurt::core
