#pragma once

#include "backends/backend.hpp"

namespace gpurt::core {

// The host back end, made to behave like a discrete GPU: its memory is closed to the host and lies between
// guard pages, its streams hold their work, and a loop's indices run in a shuffled order.
Backend& discreteHostBackend();

}  // namespace gpurt::core
