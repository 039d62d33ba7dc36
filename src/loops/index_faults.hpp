// Reports of the indices that bounds checks refuse.
#pragma once

#include <gpurt/abi.h>

#include <string>

#include "backends/backend.hpp"

namespace gpurt::core {

// Names the index, the array, its bounds, and `loop` unless that is null.
std::string describeIndexFault(const gpurt_abi_index_fault& fault, const gpurt_abi_loop* loop);

// Where a GPU leaves a fault. It lasts as long as the process.
gpurt_abi_index_fault* indexMailbox(Backend& backend);
// Null if none has been left. Once one has, the GPU cannot be used again.
const gpurt_abi_index_fault* faultInMailbox() noexcept;

// For a kernel on the CPU, which has no way back to its caller.
[[noreturn]] void abortAtIndexFault(const gpurt_abi_index_fault& fault);
// Both texts are gfortran's.
[[noreturn]] void abortAtFortranFault(const char* place, const char* problem);

}  // namespace gpurt::core
