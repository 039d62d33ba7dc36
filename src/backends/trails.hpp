// Traces a GPU's fault to one call of a batch. Each held kernel starts by leaving its call's number in a word
// of mapped memory, which outlives the fault.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "backends/backend.hpp"

namespace gpurt::core {

// From 1.
using CallNumber = std::uint16_t;
// The same number for the same text, such as: the loop "flux" at heat.cpp:12.
CallNumber numberCall(const std::string& description);
std::string describeCall(CallNumber number);

// One stream's word.
class Trail {
 public:
  Trail() = default;
  // Without memory for it, the kernels leave nothing.
  Trail(Backend& backend, int device, StreamId stream) noexcept;

  // What the kernels of this call are given.
  std::uint64_t of(CallNumber call) const noexcept;
  // For a call that cannot leave its number, and so comes under suspicion with `before`. Gives the `before`
  // of the next.
  CallNumber noteSilent(CallNumber call, CallNumber before) const;

 private:
  std::shared_ptr<std::uint32_t> word_;
};

// After a wait has shown that the stream's calls did not fault. The default stream stands for all.
void clearTrail(StreamId stream) noexcept;
// A clause for the message of a fault, or "".
std::string describeTrails();
// Frees the words unless a Trail has one, after a wait for the devices.
void releaseTrails(Backend& backend);

}  // namespace gpurt::core
