// Gives a Fortran kernel the values that its module variables have when it is launched.
#pragma once

#include <string>
#include <vector>

#include "backends/backend.hpp"

namespace gpurt::core {

// One device's copy of a variable.
struct VariableCopy {
  const gpurt_abi_variable* original;
  void* address;
  std::string bytes;  // what it holds, or "" until it has been written; under Mutex::Programs
};

// Writes those that are out of date. It first waits for the device, unless none has been written before.
void refresh(const std::vector<VariableCopy*>& copies, Backend& backend, int device);

}  // namespace gpurt::core
