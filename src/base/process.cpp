#include "base/process.hpp"

#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"

namespace gpurt::core {
namespace {

enum class GpuState { Unused, Usable, Lost, Forked, Exiting };

std::mutex mutexes[static_cast<int>(Mutex::Count)];
std::atomic<GpuState> gpuState{GpuState::Unused};
std::atomic<bool> threadsAtFork{false};
std::atomic<bool> inherited{false};
std::atomic<bool> lossUnreported{false};
char lossReason[512];
thread_local bool holdsChoice = false;
thread_local int forks = 0;

static_assert(Mutex::Choice == Mutex{0});
std::mutex* firstNotHeld() noexcept { return mutexes + (holdsChoice ? 1 : 0); }

bool mayHaveThreads() noexcept {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded == 0;
#else
  return true;
#endif
}

void beforeFork() {
  std::for_each(firstNotHeld(), std::end(mutexes), [](std::mutex& mutex) { mutex.lock(); });
  threadsAtFork = mayHaveThreads();
}

void afterFork() {
  std::for_each(firstNotHeld(), std::end(mutexes), [](std::mutex& mutex) { mutex.unlock(); });
}

void afterForkInChild() {
  if (threadsAtFork) ++forks;
  lossUnreported = false;
  if (gpuState != GpuState::Unused) {
    gpuState = GpuState::Forked;
    inherited = true;
  }
  afterFork();
}

// The priority puts it ahead of the application's initializers when the library is linked statically.
__attribute__((constructor(101))) void watchForks() {
  pthread_atfork(beforeFork, afterFork, afterForkInChild);
}

}  // namespace

std::mutex& mutexFor(Mutex name) noexcept { return mutexes[static_cast<int>(name)]; }

ChoiceLock::ChoiceLock() : Lock(Mutex::Choice) { holdsChoice = true; }
ChoiceLock::~ChoiceLock() { holdsChoice = false; }

int forksSurvived() noexcept { return forks; }

void noteGpuStarted() noexcept {
  GpuState unused = GpuState::Unused;
  gpuState.compare_exchange_strong(unused, GpuState::Usable);
  std::atexit([] {
    printUnreportedLoss();
    gpuState = GpuState::Exiting;
  });
}

void noteGpuLost(const char* reason) noexcept {
  static std::atomic<bool> noted{false};
  if (noted.exchange(true)) return;
  std::snprintf(lossReason, sizeof lossReason, "%s", reason);
  lossUnreported = true;
  GpuState usable = GpuState::Usable;
  gpuState.compare_exchange_strong(usable, GpuState::Lost);
}

void noteLossReported() noexcept { lossUnreported = false; }

void printUnreportedLoss() noexcept {
  if (!lossUnreported.exchange(false)) return;
  warn("queued work faulted, and only clean-up waited for it, so its results are lost: %s\n  %s", lossReason,
       errorHint(GPURT_ERROR_CONTEXT_LOST));
}

bool gpuInherited() noexcept { return inherited; }

bool gpuAbandoned() noexcept { return gpuState >= GpuState::Forked; }

void requireGpuUsable() {
  switch (gpuState.load()) {
    case GpuState::Unused:
    case GpuState::Usable:
      return;
    case GpuState::Lost:
      fail(GPURT_ERROR_CONTEXT_LOST, "the GPU context was lost earlier: %s", lossReason);
    case GpuState::Forked:
      fail(GPURT_ERROR_FORKED, "the parent used the GPU before it called fork");
    case GpuState::Exiting:
      fail(GPURT_ERROR_SHUTTING_DOWN, "the process is exiting");
  }
}

}  // namespace gpurt::core
