// Kernels behind their handles. They run as loops, through the same path as those of C++.
#pragma once

#include "kernels/job.hpp"

namespace gpurt::core {

gpurt_kernel* createKernel(Request request);
gpurt_kernel* createKernel(const LinkedKernel& linked);
void destroyKernel(const gpurt_kernel* handle);
std::shared_ptr<Function> functionOf(const gpurt_kernel* handle);
std::size_t countParameters(const gpurt_kernel* handle, const gpurt_stream* stream);

// Reads `begin` and `end` only if the kernel can take that many indices.
AnyBounds boxFor(const KernelCall& call, int rank, const std::int64_t* begin, const std::int64_t* end);

void launchKernel(const KernelCall& call, int rank, const AnyBounds& box);
// A `size` of 0 asks for the default.
void launchTeams(const KernelCall& call, std::size_t teams, unsigned size, std::size_t scratchBytes);

}  // namespace gpurt::core
