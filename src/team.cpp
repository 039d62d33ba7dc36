#include "team.hpp"

#include <omp.h>

#include <atomic>
#include <cfenv>
#include <exception>
#include <thread>

#include "process.hpp"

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

struct Job {
  void (*member)(const void*, int, int);
  const void* context;
  FloatModes callerModes{};
  std::exception_ptr failure{};
  std::atomic<bool> failed{false};
  std::atomic<int> raised{0};
  char start = 0;
  char finish = 0;
};

__attribute__((noinline)) void takePart(Job& job, int index, int size) noexcept {
  announceArrival(&job.start);
  const FloatModes ownModes;
  // A flag left from an earlier loop would trap as soon as the caller's modes unmask it.
  if (index != 0 && std::fetestexcept(SeriousFlags) != 0) std::feclearexcept(SeriousFlags);
  job.callerModes.apply();
  try {
    job.member(job.context, index, size);
  } catch (...) {
    if (!job.failed.exchange(true)) job.failure = std::current_exception();
  }
  if (const int raised = index != 0 ? std::fetestexcept(SeriousFlags) : 0) job.raised |= raised;
  ownModes.apply();
  announceDeparture(&job.finish);
}

// Not instrumented: the workers read OpenMP's argument block before they can announce their arrival.
__attribute__((noinline, no_sanitize("thread"))) void forkAndJoin(Job& job, int threads) noexcept {
  announceDeparture(&job.start);
#pragma omp parallel num_threads(threads)
  takePart(job, omp_get_thread_num(), omp_get_num_threads());
  announceArrival(&job.finish);
}

}  // namespace

int teamSize() noexcept {
  return omp_get_active_level() >= omp_get_max_active_levels() ? 1 : omp_get_max_threads();
}

int teamSizeWithinAffinity() noexcept { return std::min(teamSize(), omp_get_num_procs()); }

void runTeam(int threads, void (*member)(const void*, int, int), const void* context) {
  if (threads <= 1) return member(context, 0, 1);
  Job job{member, context};
  if (forkedFromThreads()) {
    // libgomp would wait for workers that died in the fork. It keeps them per thread, so a new one has none.
    std::thread([&] { forkAndJoin(job, threads); }).join();
  } else {
    forkAndJoin(job, threads);
  }
  if (job.raised != 0) std::feraiseexcept(job.raised);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace gpurt::core
