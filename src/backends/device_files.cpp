#include "backends/device_files.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace gpurt::core {
namespace {

const char* deviceFileOf(gpurt_abi_backend id) noexcept {
  return id == GPURT_ABI_HIP ? "/dev/kfd" : "/dev/nvidiactl";
}

// A list hides every device if it is empty, or starts with something like -1 or NoDevFiles. Schedulers also
// set these variables to grant a device.
bool hidesAll(const char* variable) noexcept {
  const char* list = secure_getenv(variable);
  if (list == nullptr) return false;
  const std::string_view start = std::string_view(list).substr(0, 4);
  return start != "GPU-" && start != "MIG-" && (*list < '0' || *list > '9');
}

// HIP heeds CUDA's variable too.
bool isHidden(gpurt_abi_backend id) noexcept {
  return hidesAll("CUDA_VISIBLE_DEVICES") ||
         (id == GPURT_ABI_HIP && (hidesAll("HIP_VISIBLE_DEVICES") || hidesAll("ROCR_VISIBLE_DEVICES")));
}

}  // namespace

bool hasDeviceFile(gpurt_abi_backend id) noexcept { return access(deviceFileOf(id), F_OK) == 0; }

std::string describeRefusedAccess(gpurt_abi_backend id) {
  if (!hasDeviceFile(id) || access(deviceFileOf(id), R_OK | W_OK) == 0) return "";
  return format("this user may not open %s; join the group that owns it, and log in again", deviceFileOf(id));
}

std::string describeUnusableGpu(gpurt_abi_backend id, const Failure& failure) {
  if (!hasDeviceFile(id) || isHidden(id)) return "";
  return format("this machine has an %s GPU, but %s", id == GPURT_ABI_HIP ? "AMD" : "NVIDIA", failure.what());
}

}  // namespace gpurt::core
