// What keeps the library usable across fork and exit.
#pragma once

#include <mutex>

namespace gpurt::core {

// Every mutex in the library, so that fork can take them all. Code that holds one may take a later one only.
enum class Mutex {
  Choice,
  Running,
  Programs,
  Tuning,
  Sites,
  Events,
  Batches,
  Handles,
  Workspaces,
  Profile,
  Staging,
  Fences,
  Memory,
  Held,
  Watches,
  GuardPages,
  Devices,
  Images,
  Recordings,
  Trails,
  Count
};

std::mutex& mutexFor(Mutex name) noexcept;

class Lock : std::lock_guard<std::mutex> {
 public:
  explicit Lock(Mutex name) : lock_guard(mutexFor(name)) {}
};

// Held while a vendor's runtime starts, which may itself fork.
class ChoiceLock : Lock {
 public:
  ChoiceLock();
  ~ChoiceLock();
  ChoiceLock(const ChoiceLock&) = delete;
  ChoiceLock& operator=(const ChoiceLock&) = delete;
};

// Shared state is never destroyed, because the destructors of the application's globals still call in.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

// How often this thread has come out of a fork that ended other threads, its OpenMP workers among them.
int forksSurvived() noexcept;

// Call when a vendor runtime has started or made a context, so that our exit handler runs before its own.
void noteGpuStarted() noexcept;
void noteGpuLost(const char* reason) noexcept;
// A fault must not pass in silence. Either a caller is given the error, or it is printed, at exit at the
// latest.
void noteLossReported() noexcept;
void printUnreportedLoss() noexcept;
// True in a child of fork whose parent had started a GPU.
bool gpuInherited() noexcept;
// True after fork and at exit, when the driver must not be called, and memory need not be freed.
bool gpuAbandoned() noexcept;
void requireGpuUsable();

}  // namespace gpurt::core
