// Device memory that is allocated and freed in a stream's order.
#pragma once

#include <cstddef>

#include "queue/command.hpp"

namespace gpurt::core {

void* allocateInOrder(const Stream& stream, std::size_t bytes);
void releaseInOrder(const Stream& stream, void* pointer);
// Memory for the work that `command` is queueing, which then releases it.
void* allocateScratch(Command& command, std::size_t bytes);

}  // namespace gpurt::core
