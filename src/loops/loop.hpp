// Running a loop that the header layer describes.
#pragma once

#include <gpurt/abi.h>

#include <cstddef>

namespace gpurt::core {

// The description has every member of this release's, whatever its `size` says.
void runLoop(const gpurt_abi_loop& loop);
void* allocateLaunchScratch(const gpurt_abi_launch& launch, std::size_t bytes);

}  // namespace gpurt::core
