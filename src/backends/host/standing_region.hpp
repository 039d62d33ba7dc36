// Workers for the thread that called fork. OpenMP would make it wait for workers that died in the fork, and
// would let a new thread's workers sleep between loops, because it still counts the dead ones.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

#include "base/function_ref.hpp"

namespace gpurt::core {

// One parallel region that stays open on a helper thread. The helper sleeps, and the caller takes its place,
// so every member still has an OpenMP thread number of its own. For one caller only.
class StandingRegion {
 public:
  using Member = FunctionRef<void(int index, int size)>;

  explicit StandingRegion(int threads);
  ~StandingRegion();
  StandingRegion(const StandingRegion&) = delete;
  StandingRegion& operator=(const StandingRegion&) = delete;

  int threadsAskedFor() const noexcept { return threadsAskedFor_; }
  // `member` must not throw.
  void run(const Member& member);

 private:
  void serve(int index, int size);
  void announce(const Member* member);

  int threadsAskedFor_;
  std::atomic<int> size_{0};
  std::atomic<std::uint64_t> round_{0};
  const Member* member_ = nullptr;  // null in the round that ends the region
  std::atomic<int> working_{0};
  std::mutex mutex_;
  std::condition_variable roundBegan_;
  std::thread helper_;
};

}  // namespace gpurt::core
