// Loops on the emulated device.
#pragma once

#include "backends/interface/work.hpp"

namespace gpurt::core {

// Holds the loop on its stream if it can, and otherwise runs it after the stream's earlier work.
Progress queueOnDevice(const Loop& loop, const LoopTarget& target);

}  // namespace gpurt::core
