// Device memory that is allocated and freed in a stream's order.
#pragma once

#include <cstddef>

#include "queue/command.hpp"

namespace gpurt::core {

void* allocateInOrder(const Stream& stream, std::size_t bytes);
void releaseInOrder(const Stream& stream, void* pointer);
// Memory for the work that `command` is queueing, which then releases it.
void* allocateScratch(Command& command, std::size_t bytes);

// Whether allocateInOrder could give a block that queued work is still using.
bool hasPendingBlocks(int device);

// For device memory whose last use is not queued yet. This marks it as freed, and gives its capacity.
std::size_t retireBlock(void* pointer);
// Allocates a retired block again, if it is what the cache would give for this size.
bool reviveBlock(void* pointer, std::size_t bytes);
void releaseRetired(const Stream& stream, void* pointer);

}  // namespace gpurt::core
