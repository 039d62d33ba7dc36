// The loop that checked mode's reports name.
#pragma once

#include <gpurt/abi.h>

#include "backends/call_sites.hpp"

namespace gpurt::core {

// Marks this thread as running part of a loop while it exists.
class RunningWork {
 public:
  explicit RunningWork(const gpurt_abi_loop& loop) noexcept;
  ~RunningWork();
  RunningWork(const RunningWork&) = delete;
  RunningWork& operator=(const RunningWork&) = delete;

 private:
  const gpurt_abi_loop* outer_;
};

// Null if this thread runs none.
const gpurt_abi_loop* runningWork() noexcept;

}  // namespace gpurt::core
