// Keeps the host out of memory that queued work writes, until the host has waited for that work.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "checked/spans.hpp"

namespace gpurt::core {

struct HostWatch {
  // Such as "the loop at heat.cpp:12".
  std::string work;
  // Where offsets count from, in the application's own memory.
  std::uintptr_t origin = 0;
  // A host access that starts here is a mistake.
  Spans written;
  // What to close: `written`, and whatever beside it the host has little use for.
  Spans closed;
  // For a loop that has not run, `written` is not known. This runs it, and it then gets a watch that knows.
  std::function<void()> runNow;
  // Whole blocks that the host may read, but not write.
  Spans readOnly{};
};

// Both need a WatchPause. `number` names the work, and a later watch replaces its earlier one.
void watchForHost(std::uint64_t number, HostWatch watch);
// The pause must be of everything.
void stopWatching(std::uint64_t number);

// Opens watched memory, to all threads, while any of these exists.
class WatchPause {
 public:
  enum Extent { OfSharedPages, OfEverything };
  explicit WatchPause(Extent extent);
  ~WatchPause();
  WatchPause(const WatchPause&) = delete;
  WatchPause& operator=(const WatchPause&) = delete;
};

// For the signal handler. Stops at a mistake, and otherwise tells whether the access can now be made.
bool resolveWatchFault(std::uintptr_t address);

}  // namespace gpurt::core
