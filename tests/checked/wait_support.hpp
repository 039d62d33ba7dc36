// What the right and the wrong users of streams share.
#pragma once

#include <gpurt/gpurt.hpp>

struct Set {
  double* values;
  double value;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { values[i] = value; }
};

struct Twice {
  const double* in;
  double* out;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { out[i] = 2 * in[i]; }
};

struct Load {
  const double* values;
  GPURT_HOST_DEVICE double operator()(std::size_t i) const { return values[i]; }
};

inline gpurt::Buffer<double> filled(std::size_t count, double value,
                                    gpurt::MemoryResource& resource = gpurt::memoryResource()) {
  return gpurt::Buffer<double>(std::vector<double>(count, value), resource);
}

// An access that the compiler cannot drop or move.
inline double peek(const double& place) { return *static_cast<const volatile double*>(&place); }
inline void poke(double& place, double value) { *static_cast<volatile double*>(&place) = value; }
