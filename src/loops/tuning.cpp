#include "loops/tuning.hpp"

#include <algorithm>
#include <cinttypes>
#include <limits>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "backends/call_sites.hpp"
#include "backends/choice.hpp"
#include "base/process.hpp"
#include "queue/streams.hpp"

namespace gpurt::core {

struct Contest {
  struct Entrant {
    unsigned blockSize;
    unsigned minResidentThreads;
    double secondsPerIndex = std::numeric_limits<double>::infinity();
  };
  struct Timing {
    std::size_t variant;
    std::uint64_t count;
    void* start;
    void* stop;
  };

  std::string name;
  std::vector<Entrant> entrants;
  std::vector<Timing> inFlight;
  std::size_t trialsStarted = 0;

  // Each variant's best time counts, since the first run of one also pays for loading its code.
  static constexpr std::size_t Rounds = 3;
  bool hasTrialsLeft() const noexcept { return trialsStarted < Rounds * entrants.size(); }

  std::size_t leader() const noexcept {
    const auto faster = [](const Entrant& a, const Entrant& b) {
      return a.secondsPerIndex < b.secondsPerIndex;
    };
    return static_cast<std::size_t>(std::min_element(entrants.begin(), entrants.end(), faster) -
                                    entrants.begin());
  }

  void collectFinished(Backend& backend) {
    if (inFlight.empty()) return;
    const RelaxedCaptureScope relaxed(backend.streams);
    while (!inFlight.empty() && isKnownToBeDone(backend.streams, inFlight.front().stop)) {
      const Timing timing = inFlight.front();
      double& best = entrants[timing.variant].secondsPerIndex;
      best = std::min(best, backend.streams.secondsBetween(timing.start, timing.stop) /
                                static_cast<double>(timing.count));
      inFlight.erase(inFlight.begin());
      for (void* event : {timing.start, timing.stop}) attempt([&] { backend.streams.destroyEvent(event); });
    }
  }
};

namespace {

struct ContestKey {
  std::uintptr_t code;
  std::uintptr_t file;
  int line;
  int device;
  int sizeBits;

  bool operator<(const ContestKey& other) const noexcept {
    return std::tie(file, line, code, device, sizeBits) <
           std::tie(other.file, other.line, other.code, other.device, other.sizeBits);
  }
};

std::map<ContestKey, Contest>& contests() { return immortal<std::map<ContestKey, Contest>>(); }

}  // namespace

TuningTrial::TuningTrial(Backend& backend, const gpurt_abi_loop& loop, const Stream& stream)
    : backend_(backend), action_{&loop, loop.result} {
  // In a graph, the events would never happen and the variant would be fixed.
  const bool canTime = captureOf(backend, stream) == NoCapture;
  const Lock lock(Mutex::Tuning);
  Contest& contest = contests()[{reinterpret_cast<std::uintptr_t>(loop.variants->launch),
                                 reinterpret_cast<std::uintptr_t>(loop.file), loop.line, stream.device,
                                 63 - __builtin_clzll(loop.count)}];
  if (contest.entrants.empty()) {
    contest.name = nameOf(loop);
    for (std::size_t index = 0; index < loop.variant_count; ++index) {
      contest.entrants.push_back(
          {loop.variants[index].block_size, loop.variants[index].min_resident_threads});
    }
  }
  if (canTime) contest.collectFinished(backend);
  const bool isTrial = canTime && contest.hasTrialsLeft();
  action_.variant =
      static_cast<std::uint32_t>((isTrial ? contest.trialsStarted++ : contest.leader()) % loop.variant_count);
  if (!isTrial) return;
  contest_ = &contest;
  try {
    action_.startEvent = backend.streams.createEvent();
    action_.stopEvent = backend.streams.createEvent();
  } catch (const Failure&) {
    destroyEvents();
    throw;
  }
}

TuningTrial::~TuningTrial() { destroyEvents(); }

void TuningTrial::destroyEvents() noexcept {
  for (void* event : {action_.startEvent, action_.stopEvent}) {
    if (event != nullptr) attempt([&] { backend_.streams.destroyEvent(event); });
  }
}

void TuningTrial::noteSubmitted() {
  if (contest_ == nullptr) return;
  const Lock lock(Mutex::Tuning);
  contest_->inFlight.push_back(
      {action_.variant, action_.described->count, action_.startEvent, action_.stopEvent});
  action_.startEvent = action_.stopEvent = nullptr;
}

void collectTuningTrials(Backend& backend) {
  const Lock lock(Mutex::Tuning);
  for (auto& entry : contests()) entry.second.collectFinished(backend);
}

std::string tuningReport() {
  std::string report;
  const Lock lock(Mutex::Tuning);
  for (auto& entry : contests()) {
    const ContestKey& key = entry.first;
    Contest& contest = entry.second;
    attempt([&] { contest.collectFinished(backend()); });
    const Contest::Entrant& leader = contest.entrants[contest.leader()];
    report += format("%s, device %d, n from %" PRIu64 " to %" PRIu64 ": <%u, %u>%s\n", contest.name.c_str(),
                     key.device, std::uint64_t{1} << key.sizeBits, (std::uint64_t{2} << key.sizeBits) - 1,
                     leader.blockSize, leader.minResidentThreads,
                     contest.hasTrialsLeft() || !contest.inFlight.empty() ? " (still trying)" : "");
  }
  return report;
}

}  // namespace gpurt::core
