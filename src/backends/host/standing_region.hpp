// Workers for a caller that cannot use those that OpenMP keeps for it: after a fork they are dead, and a
// region of another size would end some.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

#include "base/function_ref.hpp"

namespace gpurt::core {

// One parallel region that stays open on a helper thread. The helper sleeps, and the caller takes its place,
// so every member still has an OpenMP thread number of its own. It stays open because, after a fork,
// OpenMP counts the dead workers too, and lets the living sleep between regions. For one caller only.
class StandingRegion {
 public:
  using Member = FunctionRef<void(int index, int size)>;

  // `startable` lowers the number to what the system allows. The helper asks, since it takes memory itself.
  StandingRegion(int threads, int (*startable)(int threads));
  ~StandingRegion();
  StandingRegion(const StandingRegion&) = delete;
  StandingRegion& operator=(const StandingRegion&) = delete;

  // What `startable` answered.
  int threads() const noexcept { return threads_; }
  // `member` must not throw.
  void run(const Member& member);

 private:
  void serve(int index, int size);
  void announce(const Member* member);

  int threads_ = 0;
  std::atomic<int> size_{0};
  std::atomic<std::uint64_t> round_{0};
  const Member* member_ = nullptr;  // null in the round that ends the region
  std::atomic<int> working_{0};
  std::mutex mutex_;
  std::condition_variable roundBegan_;
  std::thread helper_;
};

}  // namespace gpurt::core
