#include "backends/host/threads.hpp"

#include <omp.h>

#include <atomic>
#include <cfenv>
#include <climits>
#include <exception>
#include <utility>

#include "backends/host/core_sharing.hpp"
#include "backends/host/standing_region.hpp"
#include "backends/host/thread_probe.hpp"
#include "base/clock.hpp"
#include "base/cpu_quota.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/process.hpp"

// Present only in a process built with ThreadSanitizer, which cannot see libgomp's own synchronization.
extern "C" {
__attribute__((weak, visibility("default"))) void __tsan_acquire(void* address);  // NOLINT
__attribute__((weak, visibility("default"))) void __tsan_release(void* address);  // NOLINT
}

namespace gpurt::core {
namespace {

void announceDeparture(void* meetingPoint) noexcept {
  if (__tsan_release != nullptr) __tsan_release(meetingPoint);
}

void announceArrival(void* meetingPoint) noexcept {
  if (__tsan_acquire != nullptr) __tsan_acquire(meetingPoint);
}

// The control modes alone cost a tenth of the whole environment, where the C library has them.
class FloatModes {
 public:
#ifdef FE_DFL_MODE
  FloatModes() noexcept { fegetmode(&modes_); }
  void apply() const noexcept { fesetmode(&modes_); }

 private:
  femode_t modes_{};
#else
  FloatModes() noexcept { std::fegetenv(&modes_); }
  void apply() const noexcept { std::fesetenv(&modes_); }

 private:
  std::fenv_t modes_{};
#endif
};

constexpr int SeriousFlags = FE_ALL_EXCEPT & ~FE_INEXACT;

// Beside this much work for each thread, a stall does not matter.
constexpr float LongWorkNanos = 50e6;
constexpr std::uint64_t ThreadStartNanos = 100000;

CoreSharing sharing;
// Lowered when the system refuses a thread.
std::atomic<int> systemLimit{INT_MAX};

// OpenMP keeps workers for each thread that calls it.
struct Workers {
  int proven = 1;  // the largest number of threads that is known to start
  int last = 1;
  int forks = 0;
  bool inRegion = false;
  StandingRegion* region = nullptr;  // kept until exit
};
thread_local Workers workers;

struct Job {
  FunctionRef<void(int, int)> member;
  FloatModes callerModes{};
  std::exception_ptr failure{};
  std::atomic<bool> failed{false};
  std::atomic<int> raised{0};
  std::atomic<std::uint64_t> longestNanos{0};
  char start = 0;
  char finish = 0;

  void noteWork(std::uint64_t nanos) noexcept {
    // Short ones do not matter beside a stall, and would only fight over the cache line.
    if (nanos < CoreSharing::ShortestStall / 4) return;
    std::uint64_t longest = longestNanos.load();
    while (nanos > longest && !longestNanos.compare_exchange_weak(longest, nanos)) {
    }
  }
};

__attribute__((noinline)) void takePart(Job& job, int index, int size) noexcept {
  announceArrival(&job.start);
  const std::uint64_t start = roughNanos();
  const FloatModes ownModes;
  // A flag left from an earlier loop would trap as soon as the caller's modes unmask it.
  if (index != 0 && std::fetestexcept(SeriousFlags) != 0) std::feclearexcept(SeriousFlags);
  job.callerModes.apply();
  try {
    job.member(index, size);
  } catch (...) {
    if (!job.failed.exchange(true)) job.failure = std::current_exception();
  }
  if (const int raised = index != 0 ? std::fetestexcept(SeriousFlags) : 0) job.raised |= raised;
  ownModes.apply();
  job.noteWork(roughNanos() - start);
  announceDeparture(&job.finish);
}

// Not instrumented: the workers read OpenMP's argument block before they can announce their arrival.
__attribute__((noinline, no_sanitize("thread"))) void runInNewRegion(Job& job, int threads) noexcept {
  announceDeparture(&job.start);
#pragma omp parallel num_threads(threads)
  takePart(job, omp_get_thread_num(), omp_get_num_threads());
  announceArrival(&job.finish);
}

void runInStandingRegion(Job& job, int threads) {
  if (workers.region == nullptr || workers.region->threadsAskedFor() != threads) {
    delete std::exchange(workers.region, nullptr);
    workers.region = new StandingRegion(threads);
  }
  workers.inRegion = true;
  workers.region->run([&](int index, int size) { takePart(job, index, size); });
  workers.inRegion = false;
}

// Lowers `threads` to what the system can start.
int provenThreads(int threads) {
  if (workers.forks != forksSurvived()) {
    workers = {};
    workers.forks = forksSurvived();
  }
  if (threads <= workers.proven) return threads;
  const int helper = workers.forks != 0 ? 1 : 0;
  const int missing = threads - workers.last + helper;
  if (const int startable = startableThreads(missing); startable < missing) {
    // Half, so that the application still has room for threads and memory of its own.
    threads = workers.last + startable / 2;
    if (systemLimit.exchange(threads) == INT_MAX) {
      warn(
          "using %d threads, because the system refused more. Check ulimit -v and -u, or lower "
          "OMP_NUM_THREADS.",
          threads);
    }
  }
  return workers.proven = threads;
}

// A number that the user has set goes before the quota.
int quotaLimit() noexcept {
  int cores = INT_MAX;
  attempt(
      [&] { cores = environmentText("OMP_NUM_THREADS").empty() ? cpuQuota().value_or(INT_MAX) : INT_MAX; });
  return cores;
}

}  // namespace

int threadLimit() noexcept {
  if (workers.inRegion || omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  static const int quota = quotaLimit();
  return std::min({omp_get_max_threads(), quota, systemLimit.load(std::memory_order_relaxed)});
}

int processorCount() noexcept { return omp_get_num_procs(); }

bool coresAreShared() noexcept { return sharing.isShared(); }

int threadsFor(float serialNanos) {
  const int limit = threadLimit();
  if (limit == 1 || !sharing.isShared() || serialNanos > LongWorkNanos * static_cast<float>(limit))
    return limit;
  return sharing.allowed(limit, roughNanos());
}

void runOnThreads(int threads, FunctionRef<void(int, int)> member) {
  if (threads > 1) threads = provenThreads(threads);
  if (threads <= 1) return member(0, 1);
  const auto newThreads =
      static_cast<std::uint64_t>(std::max(0, threads - std::exchange(workers.last, threads)));
  Job job{member};
  const std::uint64_t start = roughNanos();
  workers.forks != 0 ? runInStandingRegion(job, threads) : runInNewRegion(job, threads);
  const std::uint64_t now = roughNanos();

  // Half the threads would take twice as long, so only a delay beyond that is lost.
  const std::uint64_t excused = 2 * job.longestNanos + newThreads * ThreadStartNanos;
  if (now > start + excused + CoreSharing::ShortestStall)
    sharing.noteStall(threads, now - start - excused, now);

  if (job.raised != 0) std::feraiseexcept(job.raised);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace gpurt::core
