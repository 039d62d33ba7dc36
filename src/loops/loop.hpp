// Running a loop that the header layer describes.
#pragma once

#include <gpurt/abi.h>

#include <cstddef>

#include "queue/workspaces.hpp"

namespace gpurt::core {

// The description has every member of this release's, whatever its `size` says.
void runLoop(const gpurt_abi_loop& loop);
void* allocateLaunchScratch(const gpurt_abi_launch& launch, std::size_t bytes);
// Its members are null if there is none.
Workspace findLaunchWorkspace(const gpurt_abi_launch& launch, std::size_t bytes);

}  // namespace gpurt::core
