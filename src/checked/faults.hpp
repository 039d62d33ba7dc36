// Checked mode's signal handlers, and the end of a process in which it has found a mistake.
#pragma once

#include <string>

namespace gpurt::core {

// Installs the handler of SIGSEGV, once. What is not gpurt's goes on to the handler that was there before.
void watchFaults();
// The same for the signals that shared_pages.hpp needs.
void watchStepsAndSystemCalls();
// Gives this thread a stack for the handlers, so that pages of its own can be closed. False if it has the
// application's.
bool provideSignalStack();

// Whether a fault that is no mistake would reach the handler and go unnoticed. Not under a debugger, Valgrind
// or a sanitizer, or once the application has taken the signal.
bool canResumeFaults();
bool isOurs(int signal);

[[noreturn]] void stopWith(const std::string& finding);

}  // namespace gpurt::core
