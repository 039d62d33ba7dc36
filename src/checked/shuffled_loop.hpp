// How the emulated device runs a loop's indices.
#pragma once

#include "backends/interface/work.hpp"

namespace gpurt::core {

// In a shuffled order. Under ThreadSanitizer, even the smallest loop gets many threads.
void runShuffled(const Loop& loop);

}  // namespace gpurt::core
