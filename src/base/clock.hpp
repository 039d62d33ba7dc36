// Clocks for decisions that cost only time when they are wrong.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

namespace gpurt::core {

// Good to a factor of two, at half the cost of the system's clock.
inline std::uint64_t roughNanos() noexcept {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc() / 2;
#else
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
#endif
}

// It moves in ticks of a few milliseconds. Reading it only reads memory, which is cheaper still.
constexpr std::uint64_t LongestTickNanos = 10000000;
inline std::uint64_t coarseNanos() noexcept {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return static_cast<std::uint64_t>(now.tv_sec * 1000000000 + now.tv_nsec);
}

// A kernel that never ends must not keep the process from exiting.
constexpr std::uint64_t LongestWaitAtExitNanos = 1000000000;

// Polls until `condition` holds or `nanos` have passed, and tells whether it held.
template <class Condition>
bool holdsWithin(std::uint64_t nanos, const Condition& condition) {
  for (const std::uint64_t start = roughNanos(); !condition();) {
    if (roughNanos() - start >= nanos) return false;
  }
  return true;
}

}  // namespace gpurt::core
