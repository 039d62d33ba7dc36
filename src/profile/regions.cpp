#include "profile/regions.hpp"

#include "backends/markers.hpp"
#include "base/error.hpp"
#include "profile/profile.hpp"

namespace gpurt::core {
namespace {

// Deeper ones probably lack their ends, and would make the table endless.
constexpr unsigned DeepestInProfile = 32;

thread_local unsigned depth = 0;

}  // namespace

void beginRegion(const char* name) {
  if (isProfiled() && depth < DeepestInProfile) enterRegion(name);
  pushMarker(name);
  ++depth;
}

void endRegion() {
  if (depth == 0) fail(GPURT_ERROR_INVALID_VALUE, "this thread has no region open; each end needs a begin");
  --depth;
  popMarker();
  if (isProfiled() && depth < DeepestInProfile) leaveRegion();
}

}  // namespace gpurt::core
