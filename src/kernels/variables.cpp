#include "kernels/variables.hpp"

#include <string_view>

#include "base/process.hpp"
#include "queue/progress.hpp"

namespace gpurt::core {
namespace {

std::string_view valueOf(const gpurt_abi_variable& variable) {
  return {static_cast<const char*>(variable.address), variable.bytes};
}

}  // namespace

void refresh(const std::vector<VariableCopy*>& copies, Backend& backend, int device) {
  std::vector<VariableCopy*> stale;
  bool mayBeInUse = false;
  {
    const Lock lock(Mutex::Programs);
    for (VariableCopy* copy : copies) {
      if (copy->bytes == valueOf(*copy->original)) continue;
      stale.push_back(copy);
      mayBeInUse = mayBeInUse || !copy->bytes.empty();
    }
  }
  if (stale.empty()) return;
  if (mayBeInUse) waitForDevice(backend, device);
  const DeviceScope scope(backend.devices, device);
  const RelaxedCaptureScope relaxed(backend.streams);
  for (VariableCopy* copy : stale) {
    const std::string_view value = valueOf(*copy->original);
    backend.modules.writeVariable(copy->address, value.data(), value.size());
    const Lock lock(Mutex::Programs);
    copy->bytes = value;
  }
}

}  // namespace gpurt::core
