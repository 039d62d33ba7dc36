#include "backends/host/threads.hpp"

#include <omp.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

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

// Beside this much work, a stall does not matter.
constexpr float LongWorkNanos = 50e6;
constexpr std::uint64_t ThreadStartNanos = 100000;

CoreSharing sharing;
// Lowered when the system refuses a thread.
std::atomic<int> systemLimit{INT_MAX};

// Each calling thread has workers of its own.
struct Workers {
  int forks = 0;
  int inPool = 1;  // the size of gpurt's last region on OpenMP's own workers
  StandingRegion* region = nullptr;
};
thread_local Workers threadsWorkers;

Workers& currentWorkers() noexcept {
  // Those from before a fork no longer exist, so they cannot be ended either.
  if (threadsWorkers.forks != forksSurvived()) threadsWorkers = {forksSurvived()};
  return threadsWorkers;
}

struct Job {
  FunctionRef<void(int, int)> member;
  FloatModes callerModes{};
  std::exception_ptr failure{};
  std::atomic<bool> failed{false};
  std::atomic<int> raised{0};
  std::atomic<std::uint64_t> workNanos{0};
  char start = 0;
  char finish = 0;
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
  job.workNanos.fetch_add(roughNanos() - start, std::memory_order_relaxed);
  announceDeparture(&job.finish);
}

// Not instrumented: the workers read OpenMP's argument block before they can announce their arrival.
__attribute__((noinline, no_sanitize("thread"))) void runInNewRegion(Job& job, int threads) noexcept {
  announceDeparture(&job.start);
#pragma omp parallel num_threads(threads)
  takePart(job, omp_get_thread_num(), omp_get_num_threads());
  announceArrival(&job.finish);
}

int settleFor(int threads) noexcept {
  if (systemLimit.exchange(threads) == INT_MAX) {
    warn(
        "using %d threads, because the system refused more. Check ulimit -v and -u, OMP_NUM_THREADS and "
        "OMP_STACKSIZE.",
        threads);
  }
  return threads;
}

// Lowers `threads` to what the system can start, given that `running` of them exist.
int startable(int threads, int running) noexcept {
  // One more, whose room OpenMP's own records may take.
  const int needed = threads - running + 1;
  int possible = 0;
  attempt([&] { possible = startableThreads(needed); });
  // Half, so that the application still has room for threads and memory of its own.
  return possible == needed ? threads : settleFor(running + possible / 2);
}

// Unlike a thread_local's destructor, this does not run at exit, which a functor may have called.
void endRegionWithThread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void*) { delete std::exchange(currentWorkers().region, nullptr); });
    return made;
  }();
  pthread_setspecific(key, &threadsWorkers);
}

// OpenMP's own workers serve only at its own number: for another it would end some, and the application's
// threadprivate data with them.
bool fitsPool(const Workers& workers, int threads) noexcept {
  return workers.forks == 0 && threads == omp_get_max_threads();
}

// Makes sure that workers exist or can be started, and returns for how many threads.
int prepareWorkers(Workers& workers, int threads) {
  if (fitsPool(workers, threads) && threads > workers.inPool) threads = startable(threads, workers.inPool);
  if (threads <= 1 || fitsPool(workers, threads)) return threads;
  if (workers.region != nullptr && workers.region->threads() == threads) return threads;
  delete std::exchange(workers.region, nullptr);
  // Twice, because the first trial frees the stacks that a fork left, and malloc then takes much of that
  // room.
  const auto startableByHelper = [](int wanted) { return startable(startable(wanted, 1), 1); };
  const auto start = [&] { workers.region = new StandingRegion(threads, startableByHelper); };
  if (!attempt(start)) return settleFor(1);
  endRegionWithThread();
  return workers.region->threads();
}

struct Quota {
  int threads = INT_MAX;
  int openMpDefault = 0;
};

// A number that the user has set goes before the quota.
Quota readQuota() noexcept {
  Quota quota;
  attempt([&] {
    if (environmentText("OMP_NUM_THREADS").empty())
      quota = {cpuQuota().value_or(INT_MAX), omp_get_num_procs()};
  });
  return quota;
}

}  // namespace

int threadLimit() noexcept {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  static const Quota quota = readQuota();
  const int wanted = omp_get_max_threads();
  return std::min({wanted, wanted == quota.openMpDefault ? quota.threads : INT_MAX,
                   systemLimit.load(std::memory_order_relaxed)});
}

int processorCount() noexcept { return omp_get_num_procs(); }

bool isAloneWithWorkers() noexcept {
  const Workers& workers = currentWorkers();
  const int ours = workers.inPool + (workers.region != nullptr ? workers.region->threads() : 0);
  struct stat threads{};
  // The folder has a link for each thread, and two more.
  return syscall(SYS_gettid) == getpid() && stat("/proc/self/task", &threads) == 0 &&
         threads.st_nlink <= static_cast<nlink_t>(ours) + 2;
}

bool coresAreShared() noexcept { return sharing.isPaused(roughNanos()); }

int threadsFor(float serialNanos) noexcept {
  return serialNanos < LongWorkNanos && coresAreShared() ? 1 : threadLimit();
}

void runOnThreads(int threads, FunctionRef<void(int, int)> member) {
  Workers& workers = currentWorkers();
  if (threads > 1) threads = prepareWorkers(workers, threads);
  if (threads <= 1) return member(0, 1);
  Job job{member};
  std::uint64_t start = roughNanos();
  if (fitsPool(workers, threads)) {
    // Starting threads is no stall.
    start += static_cast<std::uint64_t>(std::max(0, threads - workers.inPool)) * ThreadStartNanos;
    workers.inPool = threads;
    runInNewRegion(job, threads);
  } else {
    workers.region->run([&](int index, int size) { takePart(job, index, size); });
  }
  const std::uint64_t now = roughNanos();
  if (now > start) sharing.record(job.workNanos, now - start, now);

  if (job.raised != 0) std::feraiseexcept(job.raised);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace gpurt::core
