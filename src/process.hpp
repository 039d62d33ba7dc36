// What keeps the library usable across fork and exit.
#pragma once

#include <mutex>

namespace gpurt::core {

// Every mutex in the library, so that fork can take them all. Code that holds one may take a later one only.
enum class Guarded { Choice, Programs, Sites, Handles, Staging, Memory, Checked, Devices, Count };

std::mutex& mutexFor(Guarded what) noexcept;

class Lock : std::lock_guard<std::mutex> {
 public:
  explicit Lock(Guarded what) : lock_guard(mutexFor(what)) {}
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

// True in a child whose parent had threads: the OpenMP team that it inherited may not exist.
bool forkedFromThreads() noexcept;

// Call when a vendor runtime has started or made a context, so that our exit handler runs before its own.
void noteGpuStarted() noexcept;
void noteGpuLost(const char* reason) noexcept;
// True after fork and at exit, when the driver must not be called, and memory need not be freed.
bool gpuAbandoned() noexcept;
void requireGpuUsable();

}  // namespace gpurt::core
