// Calls a __device__ function on the CPU, behind a wrapper that hides it from nvcc's own check.
#include <gpurt/gpurt.hpp>

struct OnlyOnDevice {
  __device__ void run() const {}
};

template <class Inner>
struct Wrapper {
#pragma nv_exec_check_disable
  GPURT_HOST_DEVICE void operator()(std::size_t /*i*/) const { Inner{}.run(); }
};

int main() { gpurt::parallelFor(1, Wrapper<OnlyOnDevice>{}); }
