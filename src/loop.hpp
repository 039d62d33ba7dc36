// Running a loop that the header layer describes.
#pragma once

#include <cstddef>

#include "backends/backend.hpp"

namespace gpurt::core {

void runLoop(const gpurt_abi_loop& loop);

// The two halves of runLoop, for a valid loop that is not empty.
void runOnHost(const gpurt_abi_loop& loop);
void runOnGpu(Backend& backend, const gpurt_abi_loop& loop);

void* allocateLaunchScratch(const gpurt_abi_launch& launch, std::size_t bytes);

}  // namespace gpurt::core
