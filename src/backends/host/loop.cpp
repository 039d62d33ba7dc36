#include "backends/host/loop.hpp"

#include <atomic>
#include <cstdlib>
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

template <class Callback, class... Arguments>
__attribute__((noinline)) int callNotingLoop(const gpurt_abi_loop& loop, Callback* callback,
                                             Arguments... arguments) {
  if (loop.compiled_for != GPURT_ABI_HOST) watchExit();
  const gpurt_abi_loop* outer = std::exchange(runningLoop, &loop);
  const int status = callback(&loop, arguments...);
  runningLoop = outer;
  return status;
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

}  // namespace

const gpurt_abi_loop* loopOnThisThread() noexcept { return runningLoop; }

void runOnHost(const Loop& loop, Schedule schedule) {
  const gpurt_abi_loop& described = *loop.described;
  if (described.reduce_range != nullptr)
    return reduce(described, described.result_bytes != 0 ? loop.result : described.out, schedule);
  if (described.run_range == nullptr) fail(GPURT_ERROR_INVALID_VALUE, "the loop has no code for the CPU");
  const auto runRange = [&](std::uint64_t begin, std::uint64_t end) {
    return call(described, described.run_range, begin, end);
  };
  schedule(callSite(described, described.run_range, 0).onHost, {described.count, 1, runRange});
}

}  // namespace gpurt::core
