// The emulated device's streams. They hold their work until the host waits for it.
#pragma once

#include <memory>

#include "backends/interface/streams.hpp"
#include "checked/held_queue.hpp"

namespace gpurt::core {

Streams& heldStreams();

// False for the default stream, in a call that running work makes, and with GPURT_CHECKED_WAITS=0.
bool holdsWork(void* stream);
void hold(void* stream, const std::shared_ptr<HeldWork>& work);
// These run what comes first, without counting as a wait.
void runEarlierWork(void* stream);
void runUpTo(const Point& point);

// Whether work that the host has not waited for may write to this memory of the host's.
bool isHostTarget(const Spans& rows);  // in rising order
bool hasUnfinishedWork();

}  // namespace gpurt::core
