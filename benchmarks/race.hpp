// A race runs several ways of doing one job in turn, checks that they agree, and compares their median times.
// The peer is what an expert would write. A contender named "obvious: ..." is what a first attempt would be.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

class Race {
 public:
  using Action = std::function<void()>;

  explicit Race(benchmark::State& state) : state_(state) {}

  // `run` does the job once and waits for it.
  Race& add(std::string name, Action run);
  // Before each contender's checked run, `reset` restores the inputs and spoils the output. `digest` must
  // then change, and come out the same for all, to within `tolerance`, relative.
  Race& check(Action reset, std::function<double()> digest, double tolerance = 0);
  // Runs `reset` before each timed run too, outside the timing.
  Race& resetEveryRun();
  // `ours` should be at least `ratio` times as fast as the fastest of `peers`. 0 only reports the ratio.
  Race& target(std::string ours, std::vector<std::string> peers, double ratio);
  // `ours` should take at most `seconds` longer than `peer`.
  Race& targetWithin(std::string ours, std::string peer, double seconds);
  Race& bytes(double readPlusWritten);
  // For short jobs: times this many runs at once, followed by `finish`.
  Race& batch(int runs, Action finish = [] {});
  // Before each timed run, lets all threads fall asleep and then runs the contender once to wake its own.
  Race& restBetweenRuns();
  Race& warmUps(int runs);
  void run();

 private:
  struct Contender {
    std::string name;
    Action run;
    std::vector<double> seconds{};
  };
  struct Target {
    std::string ours;
    std::vector<std::string> peers;
    double ratio;
    double withinSeconds;
  };

  bool resultsAgree();
  double timeOnce(const Contender& contender) const;
  double median(const std::string& name) const;
  std::string verdict(const Target& target) const;
  void printResults() const;
  void recordResults() const;

  benchmark::State& state_;
  std::vector<Contender> contenders_;
  std::vector<Target> targets_;
  Action reset_;
  Action finish_ = [] {};
  std::function<double()> digest_;
  double tolerance_ = 0;
  double bytes_ = 0;
  int batch_ = 1;
  int warmUps_ = 2;
  bool resetEveryRun_ = false;
  bool rests_ = false;
};

// Registers a race of `rounds` rounds with Google Benchmark.
bool addRace(const std::string& name, int rounds, std::function<void(Race&)> body);

// The mesh for the distance queries: --mesh=FILE, or else the bunny of Debian's glmark2-data.
const std::string& meshPath();

// 52 bits that depend on every word and on its place. A double holds them exactly.
double digestOfHost(const void* data, std::size_t bytes);
constexpr std::uint64_t DigestMask = (std::uint64_t{1} << 52) - 1;

}  // namespace bench
