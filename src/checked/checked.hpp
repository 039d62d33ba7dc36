// Checked mode, GPURT_CHECKED=1: what it adds to loops and to exit.
#pragma once

#include <cstddef>

#include "backends/backend.hpp"

namespace gpurt::core {

bool readCheckedSwitch() noexcept;

inline bool checked() noexcept {
  static const bool on = readCheckedSwitch();
  return on;
}

// Refuses arrays that a GPU could not reach, or that end outside their allocation.
void checkReachable(Backend& backend, const gpurt_abi_loop& loop);
// Runs the indices in a shuffled order, with device memory open, and then looks for overruns.
void runCheckedOnHost(const gpurt_abi_loop& loop);
void warnOfHostPointers(const void* functor, std::size_t bytes, const char* file, int line);

}  // namespace gpurt::core
