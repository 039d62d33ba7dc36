// A kernel for each atomic update, whose assembly instructions.sh reads.
#include <cstdint>
#include <gpurt/atomic.hpp>

template <class T>
struct Arrays {
  T* cells;
  T* values;
};

#define KERNEL(name, update, T)                                                             \
  extern "C" __global__ void name(Arrays<T> on) {                                           \
    on.values[threadIdx.x] = gpurt::update(on.cells + threadIdx.x, on.values[threadIdx.x]); \
  }

KERNEL(minOfInt, atomicMin, std::int32_t)
KERNEL(maxOfUnsigned, atomicMax, std::uint32_t)
KERNEL(minOfWideUnsigned, atomicMin, std::uint64_t)
KERNEL(maxOfWideInt, atomicMax, std::int64_t)
KERNEL(addOfInt, atomicAdd, std::int32_t)
KERNEL(addOfFloat, atomicAdd, float)
KERNEL(addOfDouble, atomicAdd, double)
