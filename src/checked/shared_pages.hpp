// Watches the parts of pages whose other bytes the application may rightly use, such as the first elements of
// a std::vector. Such a page is closed too. An access beside the watched part is stepped over, and a system
// call, which would fail on a closed page, is made with the pages open. This needs x86-64 and Linux 5.11.
#pragma once

#include <csignal>

#include "checked/spans.hpp"

namespace gpurt::core {

// Each step reads all parts, and makes a system call for each stretch. Any more are not watched.
constexpr std::size_t MostParts = 10000;
constexpr std::size_t MostStretches = 16;

// True only on a main thread that is alone with gpurt's idle workers, and whose signals have no handlers that
// could meet a closed page.
bool canWatchSharedPages();
// Whether the process has used little of its allowance of steps.
bool hasStepsToSpare() noexcept;

// Closes `stretches`, which are the pages around `parts`. `doubtful` are whole pages to which the application
// may have a right: the first access to them is left to the caller's handler. The watch is given up after
// some thousand steps, and when the thread starts or wakes another or changes how it takes signals.
void watchSharedPages(const Spans& parts, const Spans& stretches, const Spans& doubtful);
// Opens all those pages. For any thread.
void stopWatchingSharedPages() noexcept;

// For the signal handler. False if the signal is not dealt with, and the watch has then ended.
bool serveSharedPages(int signal, const siginfo_t& cause, void* context) noexcept;

}  // namespace gpurt::core
