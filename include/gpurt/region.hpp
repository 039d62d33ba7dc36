/// \file
/// Names for the parts of a program, in its profile.
#pragma once

#include <gpurt/detail/failure.hpp>

namespace gpurt {

/// Names this thread's work while it exists, for `GPURT_PROFILE=1`, NVTX and ROCTX. Regions nest. It never
/// waits, and must end on the thread that made it.
class Region {
 public:
  /// `name` is copied.
  [[nodiscard]] explicit Region(const char* name, detail::Caller caller = {}) {
    detail::check(gpurt_region_begin(name), "Region", caller);
  }
  ~Region() { gpurt_region_end(); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

}  // namespace gpurt
