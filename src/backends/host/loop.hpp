// Loops on the CPU.
#pragma once

#include "backends/host/schedule.hpp"
#include "backends/interface/work.hpp"

namespace gpurt::core {

// Returns when the loop has run. `schedule` decides the order of its pieces and their threads.
void runOnHost(const Loop& loop, Schedule schedule = shareAmongThreads);

// The loop that this thread is inside, if it checks bounds or has a GPU compiler's code. Otherwise null.
const gpurt_abi_loop* loopOnThisThread() noexcept;

}  // namespace gpurt::core
