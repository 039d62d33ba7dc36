// nvcc gives no way to detect this functor, and turns its call on the CPU into a silent exit.
#include <gpurt/gpurt.hpp>

struct OnlyOnDevice {
  __device__ void operator()(std::size_t /*i*/) const {}
};

int main() { gpurt::parallelFor(1, OnlyOnDevice{}); }
