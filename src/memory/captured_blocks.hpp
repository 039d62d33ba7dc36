// A block that is freed while the application captures the stream is used again by every launch of the graph.
// So only later work of the same capture may have it, until the graph is destroyed.
#pragma once

#include <cstddef>

#include "memory/allocation_table.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

// `block` has been claimed for release.
void keepForCapture(Backend& backend, const Stream& stream, Capture capture, Allocation& block);
// Null if the capture has freed no block that is large enough.
void* takeFromCapture(const Stream& stream, Capture capture, std::size_t bytes);

}  // namespace gpurt::core
