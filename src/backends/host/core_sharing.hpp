// How many threads pay off while other programs want the same cores. OpenMP's threads spin for a partner
// that the system has not scheduled, which costs a time slice for each loop.
#pragma once

#include <atomic>
#include <climits>
#include <cstdint>

namespace gpurt::core {

// Halves the threads when they keep stalling, and tries more again after a pause that grows with each failed
// try. Times are in nanoseconds. Thread-safe.
class CoreSharing {
 public:
  // Shorter delays are ordinary wake-ups.
  static constexpr std::uint64_t ShortestStall = 250000;

  bool isShared() const noexcept { return allowed_.load(std::memory_order_relaxed) != Unlimited; }
  // How many of `limit` threads to use at the time `now`.
  int allowed(int limit, std::uint64_t now);
  // Reports that `threads` have just waited for each other `lost` longer than they worked.
  void noteStall(int threads, std::uint64_t lost, std::uint64_t now);

 private:
  static constexpr int Unlimited = INT_MAX;

  std::atomic<int> allowed_{Unlimited};
  std::atomic<std::uint64_t> growAt_{0};

  // Under Mutex::Cores.
  int beforeGrowing_ = 1;
  std::uint64_t trialEnd_ = 0;
  std::uint64_t pause_ = 0;
  std::uint64_t debt_ = 0;
  std::uint64_t lastStall_ = 0;
};

}  // namespace gpurt::core
