// What the library remembers about each loop of the program. These are hints: losing one costs only time.
#pragma once

#include <gpurt/abi.h>

#include <atomic>
#include <chrono>
#include <cstdint>

namespace gpurt::core {

struct CallSite {
  std::uintptr_t code = 0;
  int device = 0;

  // On the CPU. 0 until measured.
  std::atomic<float> nanosPerIndex{0};
  std::atomic<bool> erratic{false};

  // On a GPU.
  std::atomic<bool> inspected{false};
  std::atomic<bool> canOverlap{false};
  std::atomic<bool> light{false};
};

// The record for a loop, known by the address of its code. It lasts as long as the process.
CallSite& callSite(std::uintptr_t code, int device);

template <class Callback>
CallSite& callSite(const gpurt_abi_loop& loop, Callback* callback, int device) {
  return callSite(loop.identity != nullptr ? reinterpret_cast<std::uintptr_t>(loop.identity)
                                           : reinterpret_cast<std::uintptr_t>(callback),
                  device);
}

// Good to a factor of two, which is all that its users need, at half the cost of the system's clock.
inline std::uint64_t roughNanos() noexcept {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc() / 2;
#else
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
#endif
}

}  // namespace gpurt::core
