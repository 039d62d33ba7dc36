// The process's one back end.
#pragma once

#include "backends/backend.hpp"

namespace gpurt::core {

// Lets a higher layer put itself around the back end. It is called once, when the choice is made.
using BackendWrapper = Backend& (*)(Backend& chosen);
void wrapChosenBackend(BackendWrapper wrap) noexcept;

// Chooses if need be. Throws why there is none, or why it can no longer be used.
Backend& backend();
// The back end that runs, usable or not; null while the choice is open or has failed.
Backend* startedBackend() noexcept;
// True when freeing would be pointless and calling the driver unsafe: at exit and after fork, on a GPU.
bool backendAbandoned() noexcept;

void selectBackend(const char* name);
void probeBackend(const char* name);
const char* chosenBackendName();
const char* backendName(gpurt_abi_backend id) noexcept;

// Throws unless a loop compiled for another back end can run. Warns once if it came too late to sway the
// choice.
void admitForeignLoop(gpurt_abi_backend compiledFor, const Backend& running);

}  // namespace gpurt::core
