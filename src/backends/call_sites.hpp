// What the back ends remember about each loop of the program. These are hints: losing one costs only time.
#pragma once

#include <gpurt/abi.h>

#include <atomic>
#include <cstdint>
#include <string>

#include "base/hash.hpp"

namespace gpurt::core {

struct CallSite {
  struct OnHost {
    // 0 until measured.
    std::atomic<float> nanosPerIndex{0};
    std::atomic<std::uint64_t> mostIndices{0};
    // Calls with at most this many indices run serially, without being timed.
    std::atomic<std::uint64_t> trustedIndices{0};
    std::atomic<int> timingsOwed{0};
  };

  struct OnGpu {
    std::atomic<bool> inspected{false};
    std::atomic<bool> canOverlap{false};
    std::atomic<bool> hasFewRegisters{false};
    std::atomic<bool> light{false};
    std::atomic<bool> mayPrint{false};
    std::atomic<int> slowCallsUntilTimed{0};
    std::atomic<unsigned> signals{0};
  };

  std::uintptr_t code = 0;
  int device = 0;
  OnHost onHost;
  OnGpu onGpu;
};

// The record for a loop, known by the address of its code. It lasts as long as the process.
CallSite& findOrAddCallSite(std::uintptr_t code, int device);

// The same through a small table, without a lock.
inline CallSite& callSite(std::uintptr_t code, int device) {
  constexpr unsigned RecentBits = 12;
  static std::atomic<CallSite*> recent[1U << RecentBits];
  std::atomic<CallSite*>& slot =
      recent[(code + static_cast<unsigned>(device)) * GoldenRatio >> (64 - RecentBits)];
  CallSite* site = slot.load(std::memory_order_acquire);
  if (site == nullptr || site->code != code || site->device != device) {
    site = &findOrAddCallSite(code, device);
    slot.store(site, std::memory_order_release);
  }
  return *site;
}

template <class Callback>
CallSite& callSite(const gpurt_abi_loop& loop, Callback* callback, int device) {
  return callSite(loop.identity != nullptr ? reinterpret_cast<std::uintptr_t>(loop.identity)
                                           : reinterpret_cast<std::uintptr_t>(callback),
                  device);
}

// Such as: the loop "flux" at heat.cpp:12.
std::string describeLoop(const gpurt_abi_loop& loop);

// The loop's label, or else its file and line.
std::string nameOf(const gpurt_abi_loop& loop);

}  // namespace gpurt::core
