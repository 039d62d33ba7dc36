// A team of several members on the CPU, which shows what one member would hide.
#pragma once

#include <gpurt/abi.h>

#include "base/function_ref.hpp"

namespace gpurt::core {

// A Crew for one team at a time. Its members take turns on this thread, each until its next barrier.
bool playInTurns(const gpurt_abi_loop& loop, FunctionRef<bool(gpurt_abi_member& member)> play);

}  // namespace gpurt::core
