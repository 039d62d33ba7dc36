// What is wrong with a loop on every back end.
#pragma once

#include <gpurt/abi.h>

namespace gpurt::core {

void validateLoop(const gpurt_abi_loop& loop);
[[noreturn]] void refuseMalformedLoop();

}  // namespace gpurt::core
