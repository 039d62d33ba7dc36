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

// A number that changes every few milliseconds. It only reads memory, so it is cheaper still.
inline long clockTick() noexcept {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_nsec;
}

// Polls until `condition` holds or `nanos` have passed, and tells whether it held.
template <class Condition>
bool holdsWithin(std::uint64_t nanos, const Condition& condition) {
  for (const std::uint64_t start = roughNanos(); !condition();) {
    if (roughNanos() - start >= nanos) return false;
  }
  return true;
}

}  // namespace gpurt::core
