// The vendor's functions for the stubs of an application's kernels. To ask for one costs as much as to hold
// it.
#pragma once

#include <array>
#include <cstdint>

#include "backends/interface/graphs.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"

namespace gpurt::core {

class Functions {
 public:
  // The launch with its function in place of a stub that needs one. The device must be current.
  KernelLaunch resolve(KernelLaunch launch, int device) {
    if (launch.find_function == nullptr) return launch;
    Known& known = known_[mixedWith(0, reinterpret_cast<std::uintptr_t>(launch.function)) % known_.size()];
    if (known.stub != launch.function || known.device != device) {
      void* function = nullptr;
      raiseIfFailed(launch.find_function(&function, launch.function));
      known = {launch.function, device, function};
    }
    launch.function = known.function;
    launch.is_stub = 0;
    return launch;
  }

  void clear() noexcept { known_ = {}; }

 private:
  struct Known {
    const void* stub;
    int device;
    void* function;
  };

  std::array<Known, 256> known_{};
};

}  // namespace gpurt::core
