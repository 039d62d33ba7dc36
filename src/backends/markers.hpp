// Named ranges for a vendor's profiler, through NVTX or ROCTX. They need no back end.
#pragma once

#include <gpurt/abi.h>

namespace gpurt::core {

struct Markers {
  int (*push)(const char*) = nullptr;
  int (*pop)() = nullptr;
};

// Null unless the library has CUDA's back end and was built with NVTX.
Markers nvtxMarkers() noexcept;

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
