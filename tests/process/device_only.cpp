// nvcc gives no way to detect this functor, and turns its call on the CPU into a silent exit.
#include <gpurt/gpurt.hpp>

// clang, and so the linter, refuses it at compile time.
#ifdef __NVCC__
#define DEVICE_ONLY __device__
#else
#define DEVICE_ONLY GPURT_HOST_DEVICE
#endif

struct OnlyOnDevice {
  DEVICE_ONLY void operator()(std::size_t /*i*/) const {}
};

int main() { gpurt::parallelFor(1, OnlyOnDevice{}); }
