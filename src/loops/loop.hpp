// Running a loop that the header layer describes.
#pragma once

#include <gpurt/abi.h>

#include <cstddef>
#include <cstdint>

namespace gpurt::core {

// The description has every member of this release's, whatever its `size` says.
void runLoop(const gpurt_abi_loop& loop);
void* allocateLaunchScratch(const gpurt_abi_launch& launch, std::size_t bytes);

struct LaunchWorkspace {
  std::uint32_t* counters = nullptr;
  void* room = nullptr;
};
LaunchWorkspace findLaunchWorkspace(const gpurt_abi_launch& launch, std::size_t bytes);

}  // namespace gpurt::core
