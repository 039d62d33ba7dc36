#include "backends/host/loop.hpp"

#include <atomic>
#include <cstdlib>
#include <gpurt/detail/portable/team_grid.hpp>
#include <utility>

#include "backends/host/reduction.hpp"
#include "base/error.hpp"

namespace gpurt::core {
namespace {

thread_local const gpurt_abi_loop* runningLoop = nullptr;

// nvcc compiles a call from host code to a __device__ function into a silent exit(1).
void explainExitFromLoop() {
  if (runningLoop == nullptr || runningLoop->compiled_for == GPURT_ABI_HOST) return;
  warn(
      "the process is exiting from inside the loop at %s:%d. If the functor did not ask for that, it called "
      "a __device__-only function on the CPU: mark that function GPURT_HOST_DEVICE.",
      runningLoop->file != nullptr ? runningLoop->file : "?", runningLoop->line);
}

void watchExit() { [[maybe_unused]] static const int registered = std::atexit(explainExitFromLoop); }

class NotedLoop {
 public:
  explicit NotedLoop(const gpurt_abi_loop& loop) : outer_(std::exchange(runningLoop, &loop)) {
    if (loop.compiled_for != GPURT_ABI_HOST) watchExit();
  }
  ~NotedLoop() { runningLoop = outer_; }
  NotedLoop(const NotedLoop&) = delete;
  NotedLoop& operator=(const NotedLoop&) = delete;

 private:
  const gpurt_abi_loop* outer_;
};

template <class Callback, class... Arguments>
__attribute__((noinline)) int callNotingLoop(const gpurt_abi_loop& loop, Callback* callback,
                                             Arguments... arguments) {
  const NotedLoop noted(loop);
  return callback(&loop, arguments...);
}

// Calls one of the loop's callbacks, and tells whether the loop may go on.
template <class Callback, class... Arguments>
bool call(const gpurt_abi_loop& loop, Callback* callback, Arguments... arguments) {
  const bool needsNoName =
      loop.compiled_for == GPURT_ABI_HOST && (loop.flags & GPURT_ABI_LOOP_CHECKS_BOUNDS) == 0;
  return (needsNoName ? callback(&loop, arguments...) : callNotingLoop(loop, callback, arguments...)) == 0;
}

__attribute__((noinline)) void reduce(const gpurt_abi_loop& loop, void* result, Schedule schedule) {
  const auto reduceRange = [&](std::uint64_t begin, std::uint64_t end, void* value) {
    return call(loop, loop.reduce_range, begin, end, value);
  };
  const auto combine = [&](void* left, const void* right) { return call(loop, loop.combine, left, right); };
  reduceOnHost({loop.count, loop.value_bytes, reduceRange, combine}, result, schedule,
               callSite(loop, loop.reduce_range, 0).onHost);
}

__attribute__((noinline)) void runTeams(const gpurt_abi_loop& loop, Schedule schedule, Crew crew) {
  const auto runRange = [&](std::uint64_t begin, std::uint64_t end) {
    // Around the whole crew, whose members do not end in the reverse order of their starts.
    const NotedLoop noted(loop);
    return crew(loop,
                [&](gpurt_abi_member& member) { return loop.run_teams(&loop, begin, end, &member) == 0; });
  };
  schedule(callSite(loop, loop.run_teams, 0).onHost, {loop.count, 1, runRange});
}

}  // namespace

bool playAlone(const gpurt_abi_loop& loop, FunctionRef<bool(gpurt_abi_member& member)> play) {
  constexpr std::size_t CacheLineBits = 512;
  void* const scratch = __builtin_alloca_with_align(
      detail::roomFor(static_cast<unsigned>(loop.team_scratch_bytes)) + 1, CacheLineBits);
  gpurt_abi_member member{sizeof member, 0, 1, 0, static_cast<unsigned char*>(scratch), nullptr, nullptr};
  return play(member);
}

const gpurt_abi_loop* loopOnThisThread() noexcept { return runningLoop; }

void runOnHost(const Loop& loop, Schedule schedule, Crew crew) {
  const gpurt_abi_loop& described = *loop.described;
  if (described.reduce_range != nullptr)
    return reduce(described, described.result_bytes != 0 ? loop.result : described.out, schedule);
  if (described.run_teams != nullptr) return runTeams(described, schedule, crew);
  if (described.run_range == nullptr) fail(GPURT_ERROR_INVALID_VALUE, "the loop has no code for the CPU");
  const auto runRange = [&](std::uint64_t begin, std::uint64_t end) {
    return call(described, described.run_range, begin, end);
  };
  schedule(callSite(described, described.run_range, 0).onHost, {described.count, 1, runRange});
}

}  // namespace gpurt::core
