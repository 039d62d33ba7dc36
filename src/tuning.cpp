#include "tuning.hpp"

#include <algorithm>
#include <cinttypes>
#include <limits>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "backend_choice.hpp"
#include "process.hpp"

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
    while (!inFlight.empty() && backend.eventDone(inFlight.front().stop)) {
      const Timing timing = inFlight.front();
      double& best = entrants[timing.variant].secondsPerIndex;
      best = std::min(best,
                      backend.secondsBetween(timing.start, timing.stop) / static_cast<double>(timing.count));
      inFlight.erase(inFlight.begin());
      for (void* event : {timing.start, timing.stop}) attempt([&] { backend.destroyEvent(event); });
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

std::string nameOf(const gpurt_abi_loop& loop) {
  return loop.label != nullptr ? loop.label
                               : format("%s:%d", loop.file != nullptr ? loop.file : "?", loop.line);
}

TuningTrial::TuningTrial(Backend& backend, const gpurt_abi_loop& loop, const Stream& stream)
    : backend_(backend), loop_(loop), stream_(stream) {
  if (loop.variant_count == 1) return;
  const Lock lock(Guarded::Sites);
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
  contest.collectFinished(backend);
  if (contest.hasTrialsLeft()) contest_ = &contest;
  variant_ = (contest_ != nullptr ? contest.trialsStarted++ : contest.leader()) % loop.variant_count;
}

TuningTrial::~TuningTrial() {
  for (void* event : {start_, stop_}) {
    if (event != nullptr) attempt([&] { backend_.destroyEvent(event); });
  }
}

void TuningTrial::start() {
  if (contest_ == nullptr) return;
  start_ = backend_.createEvent();
  stop_ = backend_.createEvent();
  backend_.recordEvent(start_, stream_.native);
}

void TuningTrial::stop() {
  if (contest_ == nullptr) return;
  backend_.recordEvent(stop_, stream_.native);
  const Lock lock(Guarded::Sites);
  contest_->inFlight.push_back({variant_, loop_.count, start_, stop_});
  start_ = stop_ = nullptr;
}

void collectTuningTrials(Backend& backend) {
  const Lock lock(Guarded::Sites);
  for (auto& entry : contests()) entry.second.collectFinished(backend);
}

std::string tuningReport() {
  std::string report;
  const Lock lock(Guarded::Sites);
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
