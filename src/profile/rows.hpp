// The profile's table: a tree of regions, whose leaves are the calls.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

namespace gpurt::core {

// It lasts as long as the process. Mutex::Profile protects all rows.
struct ProfileRow {
  enum class Kind { Region, Call };

  // The row of that name inside this region. Once there are very many rows, new names share one.
  ProfileRow& child(Kind kind, const std::string& name);

  ProfileRow* region = nullptr;
  std::map<std::pair<Kind, std::string>, std::unique_ptr<ProfileRow>> children;

  std::uint64_t calls = 0;
  // These are a call's own. A region's are the sum of its children's.
  std::uint64_t bytes = 0;
  double deviceSeconds = 0;
  // The launches that were timed alone, by whose mean a graph's time is shared out.
  std::uint64_t samples = 0;
  double sampledSeconds = 0;
  double longestSample = 0;
  // Of those, and the ones that have not been read yet. It needs no lock.
  std::atomic<std::uint64_t> samplesTaken{0};
  // Calls outside a batch that were over about as soon as they had been launched.
  std::uint64_t shortCalls = 0;
  // Of a region: the sum of the times of its ends, less those of its begins, and how many ends are missing.
  double hostSeconds = 0;
  unsigned openCount = 0;
};

ProfileRow& wholeProgram();

// When a device was at work, in seconds on the steady clock.
struct Activity {
  void add(double start, double stop) noexcept;
  double span() const noexcept { return last - first; }

  double first = 0;
  double last = 0;
  double busySeconds = 0;
};

// By device, under Mutex::Profile. The CPU's is CpuActivity.
constexpr int CpuActivity = -1;
std::map<int, Activity>& activities();

// Under Mutex::Profile.
struct BatchCounts {
  std::uint64_t batches = 0;
  std::uint64_t runs = 0;
  std::uint64_t calls = 0;
  std::uint64_t waitingCalls = 0;
  std::uint64_t replayedLaunches = 0;
  std::uint64_t plainLaunches = 0;
};
BatchCounts& batchCounts();

// Above 0.
double steadySeconds() noexcept;

}  // namespace gpurt::core
