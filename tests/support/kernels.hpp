// Run-time kernels that destroy themselves.
#pragma once

#include <memory>

#include "support.hpp"

namespace test {

using Kernel = std::unique_ptr<gpurt_kernel, gpurt_error (*)(gpurt_kernel*)>;

inline Kernel compile(const char* source, const char* name, const char* options = nullptr) {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(&kernel, source, name, options));
  return {kernel, gpurt_kernel_destroy};
}

}  // namespace test
