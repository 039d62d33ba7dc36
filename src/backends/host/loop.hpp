// Loops on the CPU.
#pragma once

#include "backends/host/schedule.hpp"
#include "backends/interface/work.hpp"

namespace gpurt::core {

// Calls `play` for each member that a team has, with the team's scratch. False abandons the loop.
using Crew = bool (*)(const gpurt_abi_loop& loop, FunctionRef<bool(gpurt_abi_member& member)> play);

bool playAlone(const gpurt_abi_loop& loop, FunctionRef<bool(gpurt_abi_member& member)> play);

// Returns when the loop has run. `schedule` decides the order of its pieces and their threads.
void runOnHost(const Loop& loop, Schedule schedule = shareAmongThreads, Crew crew = playAlone);

// The loop that this thread is inside, if it has teams, checks bounds or has a GPU compiler's code.
// Otherwise null.
const gpurt_abi_loop* loopOnThisThread() noexcept;

}  // namespace gpurt::core
