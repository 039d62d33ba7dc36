// Checked mode's hold on the process's signals.
#pragma once

#include <csignal>

namespace gpurt::core {

// Names the handler that the next two functions install.
void setSignalHandler(void (*handler)(int, siginfo_t*, void*));
// Takes SIGSEGV, once.
void watchFaults();
// The same for the signals that shared_pages.hpp needs.
void watchStepsAndSystemCalls();
// Hands a signal that is not gpurt's to the handler that was there before.
void passOn(int signal, siginfo_t* cause, void* context);

// For a worker, which may have been started with every signal blocked. A fault would then end the process.
void unblockFaults();
// Gives this thread a stack for the handler, so that pages of its own can be closed. False if it has the
// application's.
bool provideSignalStack();

// Whether a fault that is no mistake would reach the handler and go unnoticed. Not under a debugger, Valgrind
// or a sanitizer, or once the application has taken the signal.
bool canResumeFaults();
bool isOurs(int signal);

}  // namespace gpurt::core
