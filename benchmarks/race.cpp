#include "race.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <gpurt/runtime.hpp>
#include <random>
#include <thread>
#include <utility>

namespace bench {
namespace {

std::string mesh = "/usr/share/glmark2/models/bunny.obj";
bool anyWrong = false;

template <class... Values>
std::string text(const char* pattern, Values... values) {
  char buffer[512];
  std::snprintf(buffer, sizeof buffer, pattern, values...);
  return buffer;
}

std::string duration(double seconds) {
  if (seconds >= 1e-3) return text("%.4g ms", seconds * 1e3);
  return seconds >= 1e-6 ? text("%.4g us", seconds * 1e6) : text("%.4g ns", seconds * 1e9);
}

double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Each race prints its own results.
struct SilentReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

Race& Race::add(std::string name, Action run) {
  contenders_.push_back({std::move(name), std::move(run)});
  return *this;
}

Race& Race::check(Action reset, std::function<double()> digest, double tolerance) {
  reset_ = std::move(reset);
  digest_ = std::move(digest);
  tolerance_ = tolerance;
  return *this;
}

Race& Race::resetEveryRun() {
  resetEveryRun_ = true;
  return *this;
}

Race& Race::target(std::string ours, std::vector<std::string> peers, double ratio) {
  targets_.push_back({std::move(ours), std::move(peers), ratio, 0});
  return *this;
}

Race& Race::targetWithin(std::string ours, std::string peer, double seconds) {
  targets_.push_back({std::move(ours), {std::move(peer)}, 0, seconds});
  return *this;
}

Race& Race::bytes(double readPlusWritten) {
  bytes_ = readPlusWritten;
  return *this;
}

Race& Race::batch(int runs, Action finish) {
  batch_ = runs;
  finish_ = std::move(finish);
  return *this;
}

Race& Race::restBetweenRuns() {
  rests_ = true;
  return *this;
}

Race& Race::warmUps(int runs) {
  warmUps_ = runs;
  return *this;
}

bool Race::resultsAgree() {
  double expected = 0;
  for (const Contender& contender : contenders_) {
    reset_();
    const double spoiled = digest_();
    contender.run();
    finish_();
    const double digest = digest_();
    if (&contender == &contenders_.front()) expected = digest;
    if (digest != spoiled && std::abs(digest - expected) <= tolerance_ * std::abs(expected)) continue;
    std::printf("    WRONG RESULT from %s: %.17g, where %s gave %.17g\n", contender.name.c_str(), digest,
                contenders_.front().name.c_str(), expected);
    return false;
  }
  return true;
}

double Race::timeOnce(const Contender& contender) const {
  if (rests_) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    contender.run();
  }
  if (resetEveryRun_) reset_();
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < batch_; ++run) contender.run();
  finish_();
  return secondsSince(start) / batch_;
}

double Race::median(const std::string& name) const {
  const auto named = [&](const Contender& contender) { return contender.name == name; };
  std::vector<double> seconds = std::find_if(contenders_.begin(), contenders_.end(), named)->seconds;
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

std::string Race::verdict(const Target& target) const {
  const auto faster = [&](const std::string& a, const std::string& b) { return median(a) < median(b); };
  const std::string& peer = *std::min_element(target.peers.begin(), target.peers.end(), faster);
  if (target.withinSeconds > 0) {
    const double extra = median(target.ours) - median(peer);
    return text("    %s takes %+.0f ns over %s (target %.0f): %s\n", target.ours.c_str(), extra * 1e9,
                peer.c_str(), target.withinSeconds * 1e9, extra <= target.withinSeconds ? "met" : "MISSED");
  }
  const double ratio = median(peer) / median(target.ours);
  return text("    %s is %.3fx %s", target.ours.c_str(), ratio, peer.c_str()) +
         (target.ratio > 0
              ? text(" (target %.4g): %s\n", target.ratio, ratio >= target.ratio ? "met" : "MISSED")
              : "\n");
}

void Race::printResults() const {
  std::string times = "   ";
  for (const Contender& contender : contenders_) {
    const double seconds = median(contender.name);
    times += " " + contender.name + " " +
             (bytes_ > 0 ? text("%.4g GB/s", bytes_ / seconds / 1e9) : duration(seconds)) + ";";
  }
  times.pop_back();
  std::puts(times.c_str());
  for (const Target& target : targets_) std::fputs(verdict(target).c_str(), stdout);
}

// For ratios.py. The label has a line for each comparison: its target, ours and the peers, with tabs between.
void Race::recordResults() const {
  state_.counters["bytes"] = bytes_;
  for (const Contender& contender : contenders_)
    state_.counters["seconds of " + contender.name] = median(contender.name);
  std::string comparisons;
  for (const Target& target : targets_) {
    const double ofPeer = median(target.peers.front());
    const double ratio = target.withinSeconds > 0 ? ofPeer / (ofPeer + target.withinSeconds) : target.ratio;
    comparisons += text("%g\t", ratio) + target.ours;
    for (const std::string& peer : target.peers) comparisons += "\t" + peer;
    comparisons += "\n";
  }
  state_.SetLabel(comparisons);
}

void Race::run() {
  for (const Contender& contender : contenders_) {
    for (int run = 0; run < warmUps_; ++run) timeOnce(contender);
  }
  if (!resultsAgree()) {
    anyWrong = true;
    return state_.SkipWithError("the results differ");
  }
  std::mt19937 random(std::random_device{}());
  std::vector<Contender*> order;
  order.reserve(contenders_.size());
  for (Contender& contender : contenders_) order.push_back(&contender);
  for ([[maybe_unused]] auto round : state_) {
    // What one contender leaves in the caches costs the next, so none may always follow the same one.
    std::shuffle(order.begin(), order.end(), random);
    for (Contender* contender : order) contender->seconds.push_back(timeOnce(*contender));
    state_.SetIterationTime(contenders_.front().seconds.back());
  }
  printResults();
  recordResults();
}

bool addRace(const std::string& name, int rounds, std::function<void(Race&)> body) {
  const auto race = [name, body = std::move(body)](benchmark::State& state) {
    std::puts(name.c_str());
    const auto start = std::chrono::steady_clock::now();
    try {
      Race contest(state);
      body(contest);
    } catch (const std::exception& problem) {
      anyWrong = true;
      std::printf("    FAILED: %s\n", problem.what());
      state.SkipWithError(problem.what());
    }
    std::printf("    took %.1f s with its set-up\n", secondsSince(start));
  };
  benchmark::RegisterBenchmark(name.c_str(), race)
      ->Iterations(rounds)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
  return true;
}

const std::string& meshPath() { return mesh; }

double digestOfHost(const void* data, std::size_t bytes) {
  std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (bytes > 1 << 20)
  for (std::size_t word = 0; word < bytes / 4; ++word) {
    std::uint32_t value = 0;
    std::memcpy(&value, static_cast<const char*>(data) + 4 * word, sizeof value);
    sum += value * (2 * word + 1);
  }
  return static_cast<double>(sum & DigestMask);
}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc == 2 && std::strncmp(argv[1], "--mesh=", 7) == 0) {
    bench::mesh = argv[1] + 7;
  } else if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  GPURT_CHECK(gpurt::selectBackend(BENCH_BACKEND));
  gpurt::DeviceProperties device{};
  GPURT_CHECK(gpurt::getDeviceProperties(&device, 0));
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::printf("Medians on %s (%d multiprocessors or threads)\n", device.name, device.multiprocessors);
  bench::SilentReporter silent;
  if (benchmark::RunSpecifiedBenchmarks(&silent) == 0) return 2;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("Peak resident memory %ld MiB\n", usage.ru_maxrss / 1024);
  return bench::anyWrong ? 1 : 0;
}
