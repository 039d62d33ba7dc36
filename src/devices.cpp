#include "devices.hpp"

#include <atomic>

#include "process.hpp"

namespace gpurt::core {
namespace {

struct DeviceRecord {
  std::atomic<bool> used{false};
  std::atomic<bool> described{false};
  gpurt_device_properties properties{};
};

DeviceRecord& recordOf(const Backend& backend, int device) {
  static auto* const records = new DeviceRecord[static_cast<std::size_t>(backend.deviceCount())];
  return records[device];
}

}  // namespace

void requireDevice(const Backend& backend, int device) {
  if (device < 0 || device >= backend.deviceCount()) {
    fail(GPURT_ERROR_INVALID_VALUE, "there is no device %d; the last one is %d", device,
         backend.deviceCount() - 1);
  }
}

int useCurrentDevice(Backend& backend) {
  const int device = backend.currentDevice();
  std::atomic<bool>& used = recordOf(backend, device).used;
  if (!used.load()) used = true;
  return device;
}

std::vector<int> devicesInUse(Backend& backend) {
  std::vector<int> devices;
  for (int device = 0; device < backend.deviceCount(); ++device) {
    if (recordOf(backend, device).used) devices.push_back(device);
  }
  return devices;
}

const gpurt_device_properties& describeDevice(Backend& backend, int device) {
  DeviceRecord& record = recordOf(backend, device);
  if (!record.described) {
    const gpurt_device_properties properties = backend.describe(device);
    const Lock lock(Guarded::Devices);
    if (!record.described) record.properties = properties;
    record.described = true;
  }
  return record.properties;
}

}  // namespace gpurt::core
