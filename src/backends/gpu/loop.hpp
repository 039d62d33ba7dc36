// Loops on a GPU. The library decides how to launch; the application's own code does the launching.
#pragma once

#include "backends/backend.hpp"

namespace gpurt::core {

// What is read once for each device.
struct GpuFacts {
  gpurt_device_properties properties;
  // Whether the host may touch managed memory while the device is at work.
  bool migratesPages;
  // Whether a kernel's system-wide fence makes all earlier stores visible outside the device.
  bool fenceReachesHost;
};

struct Gpu {
  Devices& devices;
  Streams& streams;
  const GpuFacts& facts;
};

Progress runOnGpu(const Gpu& gpu, const Loop& loop, const LoopTarget& target);

}  // namespace gpurt::core
