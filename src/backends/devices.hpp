// Which device each thread uses, and which have been used at all.
#pragma once

#include <vector>

#include "backends/backend.hpp"

namespace gpurt::core {

void requireDevice(const Devices& devices, int device);
void chooseDevice(Devices& devices, int device);
int bindLocalRank(Devices& devices);
// This thread's device, which from now on counts as in use.
int useCurrentDevice(Devices& devices);
std::vector<int> devicesInUse(const Devices& devices);

}  // namespace gpurt::core
