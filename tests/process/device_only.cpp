// nvcc gives no way to detect this functor, and turns its call on the CPU into a silent exit.
#include <gpurt/gpurt.hpp>

struct OnlyOnDevice {
#ifdef __NVCC__  // clang, and so the linter, refuses it at compile time
  __device__
#endif
      void
      operator()(std::size_t /*i*/) const {
  }
};

int main() { gpurt::parallelFor(1, OnlyOnDevice{}); }
