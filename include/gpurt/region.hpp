/// \file
/// Named profiling ranges.
#pragma once

#include <gpurt/detail/failure.hpp>

namespace gpurt {

/// A scoped profiling range: it names this thread's work during its lifetime, for `GPURT_PROFILE=1`, NVTX and
/// ROCTX. Regions nest. A region never blocks, and must be destroyed on the thread that created it.
class Region {
 public:
  /// Opens the region. `name` is copied.
  [[nodiscard]] explicit Region(const char* name, detail::Caller caller = {}) {
    detail::check(gpurt_region_begin(name), "Region", caller);
  }
  ~Region() { gpurt_region_end(); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

}  // namespace gpurt
