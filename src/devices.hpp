// Devices: which one is current, what they are, and which have been used.
#pragma once

#include <vector>

#include "backends/backend.hpp"

namespace gpurt::core {

// Makes a device current, and gives the caller's back at the end.
class DeviceScope {
 public:
  DeviceScope(Backend& backend, int device)
      : backend_(backend), device_(device), restore_(backend.enterDevice(device)) {}
  ~DeviceScope() {
    if (restore_ != Backend::NothingToRestore) backend_.leaveDevice(device_, restore_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  Backend& backend_;
  int device_;
  int restore_;
};

void requireDevice(const Backend& backend, int device);
void chooseDevice(Backend& backend, int device);
int bindLocalRank(Backend& backend);
// This thread's device, which from now on counts as in use.
int useCurrentDevice(Backend& backend);
std::vector<int> devicesInUse(Backend& backend);
// Read once. Its free bytes are 0.
const gpurt_device_properties& describeDevice(Backend& backend, int device);

}  // namespace gpurt::core
