// The algorithms' kernels. The library holds no GPU code, so each text is compiled at first use and cached.
#pragma once

#include <map>
#include <string>

#include "algorithms/texts.hpp"
#include "backends/backend.hpp"

namespace gpurt::core {

// It stays loaded as long as the process lasts.
class GpuCode {
 public:
  static const GpuCode& of(const Variant& variant, Backend& backend, int device);

  void* kernel(const char* name) const { return kernels_.find(name)->second; }

 private:
  std::map<std::string, void*, std::less<>> kernels_;
};

}  // namespace gpurt::core
