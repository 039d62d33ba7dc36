#pragma once

#include <gpurt/abi.h>

#include <cstddef>
#include <string>

namespace gpurt::core {

struct Grid {
  unsigned x, y, z;
  unsigned threads;
  unsigned sharedBytes = 0;
};

// The code of kernels, on the current device. On the host back end a function is a plain address.
class Modules {
 public:
  // What a compiler must produce for `device`, such as "sm_90", "gfx90a" or "host".
  virtual std::string architecture(int device) = 0;
  // The image need not outlive the call.
  virtual void* load(const std::string& image) = 0;
  virtual void unload(void* module) = 0;
  virtual void* findFunction(void* module, const char* name) = 0;
  virtual void readConstant(void* module, const char* name, void* value, std::size_t bytes) = 0;
  virtual void* findVariable(void* module, const char* name) = 0;
  // Waits for the copy alone.
  virtual void writeVariable(void* variable, const void* value, std::size_t bytes) = 0;

  // These serve a variant's two callbacks, so a back end that never calls those refuses them.
  virtual void inspect(void* function, gpurt_abi_kernel_traits& traits) = 0;
  virtual void launch(void* function, const Grid& grid, void** arguments, const gpurt_abi_launch& part) = 0;

 protected:
  ~Modules() = default;
};

}  // namespace gpurt::core
