// Loops on the CPU.
#pragma once

#include "backends/host/schedule.hpp"
#include "backends/interface/work.hpp"

namespace gpurt::core {

// Returns when the loop has run. `schedule` decides the order of its pieces and their threads.
void runOnHost(const Loop& loop, Schedule schedule = shareAmongThreads);

}  // namespace gpurt::core
