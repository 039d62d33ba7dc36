// Checked mode, GPURT_CHECKED=1. It wraps the back end and observes the queue, so no lower layer asks for it.
#pragma once

#include "backends/backend.hpp"

namespace gpurt::core {

bool checked() noexcept;
// The BackendWrapper that turns it on. Without the switch, it gives `chosen` back.
Backend& withChecks(Backend& chosen);

}  // namespace gpurt::core
