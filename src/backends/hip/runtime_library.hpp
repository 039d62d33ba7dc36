// Finding HIP's runtime.
#pragma once

#include "base/shared_library.hpp"

namespace gpurt::core {

// Struct layouts change between major versions, so only the one that libgpurt was built for will do.
SharedLibrary openHipRuntime(int major);

}  // namespace gpurt::core
