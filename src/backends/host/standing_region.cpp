#include "backends/host/standing_region.hpp"

#include <omp.h>

#include "base/clock.hpp"

namespace gpurt::core {
namespace {

// As with OpenMP's own workers, so that the next loop finds them awake.
constexpr std::uint64_t WorkerSpinNanos = 1000000;
constexpr std::uint64_t CallerSpinNanos = 50000;

template <class Condition>
void awaitWorkers(const Condition& condition) {
  while (!holdsWithin(CallerSpinNanos, condition)) std::this_thread::yield();
}

}  // namespace

// The helper does nothing in the region. It waits at the region's end, where OpenMP soon lets it sleep.
StandingRegion::StandingRegion(int threads, int (*startable)(int))
    : helper_([this, threads, startable] {
        threads_ = startable(threads);
#pragma omp parallel num_threads(threads_)
        serve(omp_get_thread_num(), omp_get_num_threads());
      }) {
  awaitWorkers([this] { return size_ != 0; });
}

StandingRegion::~StandingRegion() {
  announce(nullptr);
  helper_.join();
}

void StandingRegion::run(const Member& member) {
  working_ = size_ - 1;
  announce(&member);
  // As on the workers, a region inside the member must get no further threads.
#pragma omp parallel num_threads(1)
  {
    omp_set_num_threads(1);
    member(0, size_);
  }
  awaitWorkers([this] { return working_ == 0; });
}

void StandingRegion::announce(const Member* member) {
  member_ = member;
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++round_;
  }
  roundBegan_.notify_all();
}

void StandingRegion::serve(int index, int size) {
  if (index == 0) {
    size_ = size;
    return;
  }
  for (std::uint64_t served = 0;; ++served) {
    const auto hasBegun = [&] { return round_ != served; };
    if (!holdsWithin(WorkerSpinNanos, hasBegun)) {
      std::unique_lock<std::mutex> lock(mutex_);
      roundBegan_.wait(lock, hasBegun);
    }
    if (member_ == nullptr) return;
    (*member_)(index, size);
    --working_;
  }
}

}  // namespace gpurt::core
