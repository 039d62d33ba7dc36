// The cache learns of a stream's progress from gpurt's own waits, and an application may do all its waiting
// itself. So while the cache is close to its limit or over it, an event follows each stream-ordered free.
#pragma once

#include "backends/backend.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

// The device must be current.
void placeFence(Backend& backend, const Stream& stream);
// Makes idle what was freed before the fences that have been passed, and destroys those.
void collectFences(Backend& backend, int device);

}  // namespace gpurt::core
