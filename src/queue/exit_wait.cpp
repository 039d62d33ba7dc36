#include "queue/exit_wait.hpp"

#include <atomic>
#include <cstdlib>

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "base/clock.hpp"
#include "base/process.hpp"

namespace gpurt::core {
namespace {

std::atomic<bool> unfinished{false};

// It was registered after the vendor's runtime started, so that is still there.
void waitAtExit() {
  Backend* running = startedBackend();
  if (!unfinished || running == nullptr || gpuInherited()) return;
  attempt([&] {
    for (const int device : devicesInUse(running->devices)) {
      const DeviceScope scope(running->devices, device);
      if (holdsWithin(LongestWaitAtExitNanos, [&] { return running->streams.isDone(nullptr); }))
        running->streams.synchronize(nullptr);
    }
  });
  printUnreportedLoss();
}

}  // namespace

void noteUnfinishedWork() noexcept {
  if (unfinished.load(std::memory_order_relaxed)) return;
  [[maybe_unused]] static const int registered = std::atexit(waitAtExit);
  unfinished = true;
}

void forgetUnfinishedWork() noexcept { unfinished = false; }

}  // namespace gpurt::core
