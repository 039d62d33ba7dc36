// How the emulated device runs a loop's indices.
#pragma once

#include "backends/interface/work.hpp"

namespace gpurt::core {

// In a shuffled order. Under ThreadSanitizer, even the smallest loop gets many threads.
void runShuffled(const Loop& loop);

// While one exists, this thread's loops use no other. At a fault it may hold a lock, such as that of stdout,
// for which they would wait.
class OnThisThread {
 public:
  OnThisThread() noexcept;
  ~OnThisThread();
  OnThisThread(const OnThisThread&) = delete;
  OnThisThread& operator=(const OnThisThread&) = delete;
};

}  // namespace gpurt::core
