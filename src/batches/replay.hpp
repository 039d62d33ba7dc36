// Queues a stretch, as a graph if there is one.
#pragma once

#include "batches/graph_cache.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

// If a node fails, the failure names its call, and those after it are not queued.
void queueStretch(Backend& backend, const Stream& stream, const Stretch& stretch, GraphCache& graphs);

}  // namespace gpurt::core
