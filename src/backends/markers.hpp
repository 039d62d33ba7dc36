// Named ranges for a vendor's profiler, through NVTX or ROCTX. They need no back end.
#pragma once

#include <gpurt/abi.h>

namespace gpurt::core {

// Whether such a profiler was attached when this was first asked.
bool isTraced() noexcept;
// These do nothing without one.
void pushMarker(const char* name) noexcept;
void popMarker() noexcept;

class LoopMarker {
 public:
  explicit LoopMarker(const gpurt_abi_loop& loop);
  ~LoopMarker() { popMarker(); }
  LoopMarker(const LoopMarker&) = delete;
  LoopMarker& operator=(const LoopMarker&) = delete;
};

}  // namespace gpurt::core
