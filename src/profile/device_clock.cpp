#include "profile/device_clock.hpp"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <utility>

#include "backends/choice.hpp"
#include "base/clock.hpp"
#include "base/process.hpp"

namespace gpurt::core {
namespace {

// Events are read once this many intervals have gathered, when the first has long been over.
constexpr std::size_t IntervalsBeforeReading = 64;
// About what a launch and a wait cost.
constexpr double ShortSeconds = 30e-6;

struct DeviceClock {
  // Each interval is placed by the one before it, since the vendor's times are too coarse for a long run.
  void read(Backend& backend, int device, const Interval& interval) {
    const double start = lastStop != nullptr
                             ? lastStopTime + backend.streams.secondsBetween(lastStop, interval.start)
                             : std::max(lastStopTime, interval.queuedAt);
    const double seconds = backend.streams.secondsBetween(interval.start, interval.stop);
    interval.addToRows(seconds, seconds < ShortSeconds);
    activities()[device].add(start, start + seconds);
    lastStopTime = start + seconds;
    idleEvents.push_back(interval.start);
    if (void* earlier = std::exchange(lastStop, interval.stop)) idleEvents.push_back(earlier);
  }

  void readFinished(Backend& backend, int device, std::size_t left) {
    const DeviceScope scope(backend.devices, device);
    const RelaxedCaptureScope relaxed(backend.streams);
    for (; unread.size() > left && isKnownToBeDone(backend.streams, unread.front().stop); unread.pop_front())
      read(backend, device, unread.front());
  }

  std::deque<Interval> unread;
  std::vector<void*> idleEvents;
  void* lastStop = nullptr;
  double lastStopTime = 0;
};

// Under Mutex::Profile.
auto& clocks() { return immortal<std::map<int, DeviceClock>>(); }

// It was registered after the vendor's runtime started, so that is still there.
void readAtExit() {
  if (gpuInherited()) return;
  const Lock lock(Mutex::Profile);
  for (auto& entry : clocks()) {
    attempt([&] {
      holdsWithin(LongestWaitAtExitNanos, [&] {
        entry.second.readFinished(*startedBackend(), entry.first, 0);
        return entry.second.unread.empty();
      });
    });
  }
}

// Without the longest, which is usually the first and includes loading the kernel.
double meanSample(const ProfileRow& row) noexcept {
  constexpr double SmallKernelSeconds = 3e-6;
  const double others = row.sampledSeconds - row.longestSample;
  return row.samples > 1 && others > 0 ? others / static_cast<double>(row.samples - 1) : SmallKernelSeconds;
}

}  // namespace

void Interval::addToRows(double seconds, bool countsAsShort) const noexcept {
  if (rows.size() == 1) {
    ProfileRow& row = *rows.front();
    row.deviceSeconds += seconds;
    row.sampledSeconds += seconds;
    row.longestSample = std::max(row.longestSample, seconds);
    ++row.samples;
    if (couldBeBatched && countsAsShort) ++row.shortCalls;
    return;
  }
  double whole = 0;
  for (const ProfileRow* row : rows) whole += meanSample(*row);
  for (ProfileRow* row : rows) row->deviceSeconds += seconds * meanSample(*row) / whole;
}

void lendEvents(Backend& backend, int device, Interval& interval) {
  const Lock lock(Mutex::Profile);
  DeviceClock& clock = clocks()[device];
  while (clock.idleEvents.size() < 2) clock.idleEvents.push_back(backend.streams.createEvent());
  for (void** event : {&interval.start, &interval.stop}) {
    *event = clock.idleEvents.back();
    clock.idleEvents.pop_back();
  }
}

void takeEventsBack(int device, const Interval& interval) {
  const Lock lock(Mutex::Profile);
  for (void* event : {interval.start, interval.stop}) clocks()[device].idleEvents.push_back(event);
}

void timeLater(Backend& backend, int device, Interval interval) {
  [[maybe_unused]] static const int registered = std::atexit(readAtExit);
  const Lock lock(Mutex::Profile);
  DeviceClock& clock = clocks()[device];
  clock.unread.push_back(std::move(interval));
  if (clock.unread.size() > IntervalsBeforeReading)
    clock.readFinished(backend, device, IntervalsBeforeReading);
}

void releaseProfileEvents(Backend& backend) {
  const Lock lock(Mutex::Profile);
  for (auto& [device, clock] : clocks()) {
    clock.readFinished(backend, device, 0);
    const DeviceScope scope(backend.devices, device);
    if (void* last = std::exchange(clock.lastStop, nullptr)) clock.idleEvents.push_back(last);
    for (; !clock.idleEvents.empty(); clock.idleEvents.pop_back())
      backend.streams.destroyEvent(clock.idleEvents.back());
  }
}

}  // namespace gpurt::core
