// Copies, fills and frees on the emulated device. Each is held on its stream, or runs after its earlier work.
#pragma once

#include "backends/interface/work.hpp"

namespace gpurt::core {

void queueOnDevice(const Rows& rows, void* stream);
void queueOnDevice(const Fill& fill, void* stream);
// Makes the block unusable when its turn comes. The allocator takes it back once the host has waited.
void queueFreeOnDevice(const void* pointer, void* stream);

}  // namespace gpurt::core
