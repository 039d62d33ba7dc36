// Whether threads pay off while other programs want the same cores. OpenMP's threads spin for a partner that
// the system has not scheduled, which costs a time slice for each loop.
#pragma once

#include <atomic>
#include <cstdint>

namespace gpurt::core {

// Keeps account of the time that threads save or lose against one thread. Once they have lost enough, loops
// run serially for a pause, which doubles each time that threads lose again. Times are in nanoseconds.
// Thread-safe.
//
// A smaller number of threads is no option: OpenMP would end the others, and the application's threadprivate
// data with them.
class CoreSharing {
 public:
  bool isPaused(std::uint64_t now) const noexcept { return now < pauseEnd_.load(std::memory_order_relaxed); }
  // Reports that threads have just taken `elapsed` for what one would have done in `work`.
  void record(std::uint64_t work, std::uint64_t elapsed, std::uint64_t now) noexcept;

 private:
  std::atomic<std::uint64_t> pauseEnd_{0};
  // Savings count up to a limit. Racing callers may lose an update, which only delays a decision.
  std::atomic<std::int64_t> balance_{0};
  std::atomic<std::uint64_t> pause_{0};
};

}  // namespace gpurt::core
