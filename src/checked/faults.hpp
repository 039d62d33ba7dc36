// Checked mode's signal handler, which asks each part that closes pages whether a fault is its own.
#pragma once

#include <csignal>

namespace gpurt::core {

void onSignal(int signal, siginfo_t* cause, void* context);

}  // namespace gpurt::core
