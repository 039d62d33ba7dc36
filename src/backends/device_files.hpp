// What the operating system shows of a vendor's GPUs, without that vendor's runtime.
#pragma once

#include <gpurt/abi.h>

#include <string>

#include "base/error.hpp"

namespace gpurt::core {

bool hasDeviceFile(gpurt_abi_backend id) noexcept;

// Says that this user may not open the device file, and what to do about it; or "".
std::string describeRefusedAccess(gpurt_abi_backend id);

// Says that the machine has a GPU which `failure` keeps out of use. It is "" if there is none, or if the user
// has hidden it.
std::string describeUnusableGpu(gpurt_abi_backend id, const Failure& failure);

}  // namespace gpurt::core
