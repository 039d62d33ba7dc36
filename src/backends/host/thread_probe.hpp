#pragma once

namespace gpurt::core {

// How many of `wanted` further threads, with OpenMP's stacks, can exist at once. OpenMP's runtime ends the
// process when it cannot start one, so this finds out first.
int startableThreads(int wanted);

}  // namespace gpurt::core
