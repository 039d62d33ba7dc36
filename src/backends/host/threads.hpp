// The CPU's threads. They are OpenMP's, shared with the application, and only this folder uses OpenMP.
#pragma once

#include <algorithm>
#include <cstddef>

#include "base/function_ref.hpp"

namespace gpurt::core {

// The threads that OpenMP's settings and the CPU quota give a caller here; 1 where they would not nest.
int threadLimit() noexcept;
// The processors that the affinity mask allows now.
int processorCount() noexcept;
// Whether this is the main thread, and all the others only wait for its next loop.
bool isAloneWithWorkers() noexcept;
// Whether other programs have lately been found on the same cores.
bool coresAreShared() noexcept;
// The threads for work that would take one of them this long: the limit, or 1 while cores are shared.
int threadsFor(float serialNanos) noexcept;
// What one thread takes to copy or fill `bytes`, roughly.
inline float nanosToMove(std::size_t bytes) noexcept { return static_cast<float>(bytes) / 10; }

// Calls member(index, size) on each of at most `threads` threads, in the caller's floating-point environment,
// and waits for all. The first exception is thrown again in the caller.
void runOnThreads(int threads, FunctionRef<void(int index, int size)> member);

// Where share `index` of `count` items starts, when `shares` divide them evenly.
inline std::size_t shareStart(std::size_t count, int index, int shares) noexcept {
  const auto share = static_cast<std::size_t>(index);
  const auto all = static_cast<std::size_t>(shares);
  return count / all * share + std::min(share, count % all);
}

}  // namespace gpurt::core
