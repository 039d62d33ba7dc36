#include "profile/profile.hpp"

#include <unistd.h>

#include <utility>

#include "backends/choice.hpp"
#include "base/environment.hpp"
#include "base/process.hpp"
#include "profile/report.hpp"

namespace gpurt::core {
namespace {

pid_t profiledProcess = 0;

// Null stands for the whole program.
thread_local ProfileRow* currentRegion = nullptr;
// A loop on the CPU may call gpurt, and that time must count once.
thread_local bool isTiming = false;

ProfileRow& regionOfThisThread() { return currentRegion != nullptr ? *currentRegion : wholeProgram(); }

// The priority puts it after the destructors of globals when the library is linked statically.
__attribute__((destructor(101))) void printProfile() {
  if (!isProfiled() || profiledProcess != getpid()) return;
  attempt([] {
    const Backend* running = startedBackend();
    const Lock lock(Mutex::Profile);
    if (running != nullptr || !wholeProgram().children.empty())
      printReport(running != nullptr ? backendName(running->id) : nullptr);
  });
}

}  // namespace

bool readProfileSwitch() noexcept {
  attempt([] { profiledProcess = environmentNumber("GPURT_PROFILE", 1).value_or(0) != 0 ? getpid() : 0; });
  return profiledProcess != 0;
}

void enterRegion(const char* name) {
  const Lock lock(Mutex::Profile);
  currentRegion = &regionOfThisThread().child(ProfileRow::Kind::Region, name);
  ++currentRegion->calls;
  ++currentRegion->openCount;
  currentRegion->hostSeconds -= steadySeconds();
}

void leaveRegion() {
  const Lock lock(Mutex::Profile);
  currentRegion->hostSeconds += steadySeconds();
  --currentRegion->openCount;
  currentRegion = currentRegion->region;
}

ProfileRow& countCall(const std::string& name, std::uint64_t bytes) {
  const Lock lock(Mutex::Profile);
  ProfileRow& row = regionOfThisThread().child(ProfileRow::Kind::Call, name);
  ++row.calls;
  row.bytes += bytes;
  return row;
}

void addTo(std::uint64_t BatchCounts::* count, std::uint64_t amount) {
  const Lock lock(Mutex::Profile);
  batchCounts().*count += amount;
}

Stopwatch::Stopwatch(Backend& backend, int device, void* stream)
    : backend_(backend), device_(device), isOutermost_(!isTiming) {
  if (backend.id != GPURT_ABI_HOST) {
    // The work goes on without its time.
    attempt([&] {
      if (backend.streams.captureOf(stream) == NoCapture) lendEvents(backend, device, interval_);
    });
  }
  isTiming = true;
  interval_.queuedAt = steadySeconds();
}

Stopwatch::~Stopwatch() {
  isTiming = !isOutermost_;
  if (interval_.start != nullptr) attempt([&] { takeEventsBack(device_, interval_); });
}

void Stopwatch::credit(ProfileRow& row, bool couldBeBatched) noexcept {
  interval_.couldBeBatched = couldBeBatched;
  ++row.samplesTaken;
  attempt([&] { creditGraph({&row}); });
}

void Stopwatch::creditGraph(std::vector<ProfileRow*> rows) noexcept {
  interval_.rows = std::move(rows);
  attempt([&] {
    if (interval_.start != nullptr) return timeLater(backend_, device_, std::exchange(interval_, {}));
    if (backend_.id != GPURT_ABI_HOST || !isOutermost_) return;
    const double stop = steadySeconds();
    const Lock lock(Mutex::Profile);
    // What decides is how long it would take on a GPU.
    interval_.addToRows(stop - interval_.queuedAt, true);
    activities()[CpuActivity].add(interval_.queuedAt, stop);
  });
}

}  // namespace gpurt::core
