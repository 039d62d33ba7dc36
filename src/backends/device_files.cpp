#include "backends/device_files.hpp"

#include <unistd.h>

#include <cstdlib>

namespace gpurt::core {
namespace {

const char* deviceFileOf(gpurt_abi_backend id) noexcept {
  return id == GPURT_ABI_HIP ? "/dev/kfd" : "/dev/nvidiactl";
}

// An empty list counts, and HIP heeds CUDA's variable too.
bool userChoosesDevices(gpurt_abi_backend id) noexcept {
  const auto isSet = [](const char* name) { return secure_getenv(name) != nullptr; };
  return isSet("CUDA_VISIBLE_DEVICES") ||
         (id == GPURT_ABI_HIP && (isSet("HIP_VISIBLE_DEVICES") || isSet("ROCR_VISIBLE_DEVICES")));
}

}  // namespace

bool hasDeviceFile(gpurt_abi_backend id) noexcept { return access(deviceFileOf(id), F_OK) == 0; }

std::string describeRefusedAccess(gpurt_abi_backend id) {
  if (!hasDeviceFile(id) || access(deviceFileOf(id), R_OK | W_OK) == 0) return "";
  return format("this user may not open %s; join the group that owns it, and log in again", deviceFileOf(id));
}

std::string describeUnusableGpu(gpurt_abi_backend id, const Failure& failure) {
  const bool isHidden =
      failure.code() == GPURT_ERROR_NO_DEVICE && userChoosesDevices(id) && describeRefusedAccess(id).empty();
  if (!hasDeviceFile(id) || isHidden) return "";
  return format("this machine has an %s GPU, but %s", id == GPURT_ABI_HIP ? "AMD" : "NVIDIA", failure.what());
}

}  // namespace gpurt::core
