// The data and the functors that the races share.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpurt/gpurt.hpp>

#include "sdf/vec3.hpp"

namespace bench {

constexpr std::size_t Gibibyte = std::size_t{1} << 30;

GPURT_HOST_DEVICE inline std::uint64_t scramble(std::uint64_t x) {
  x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 29) * 0x94d049bb133111eb;
  return x ^ x >> 32;
}

// Integers over their whole range, and floats from 0 to 1.
template <class T>
struct Random {
  GPURT_HOST_DEVICE T operator()(std::size_t i) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(scramble(i));
    } else {
      return static_cast<T>(static_cast<double>(scramble(i) >> 11) * 0x1p-53);
    }
  }
};

// Points in the cube from -1 to 1.
template <class T>
struct Random<sdf::Vector3<T>> {
  GPURT_HOST_DEVICE sdf::Vector3<T> operator()(std::size_t i) const {
    const Random<T> next;
    return {2 * next(3 * i) - 1, 2 * next(3 * i + 1) - 1, 2 * next(3 * i + 2) - 1};
  }
};

template <class T>
struct FillRandomly {
  T* values;
  std::size_t seed;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { values[i] = Random<T>{}(seed + i); }
};

template <class T>
void randomize(gpurt::Buffer<T>& buffer, std::size_t seed = 0) {
  gpurt::parallelFor(buffer.size(), FillRandomly<T>{buffer.data(), seed << 40});
}

template <class T>
gpurt::Buffer<T> randomBuffer(std::size_t count, std::size_t seed = 0) {
  gpurt::Buffer<T> buffer(count);
  randomize(buffer, seed);
  return buffer;
}

template <class T>
void spoil(gpurt::Buffer<T>& buffer) {
  GPURT_CHECK(gpurt::memFill(buffer.data(), 0xa5, buffer.size() * sizeof(T)));
  GPURT_CHECK(gpurt::deviceSynchronize());
}

template <class T>
struct Affine {
  GPURT_HOST_DEVICE T operator()(T x) const { return static_cast<T>(3 * x + 1); }
};

template <class T>
struct DistanceToBall {
  GPURT_HOST_DEVICE T operator()(sdf::Vector3<T> p) const { return std::sqrt(dot(p, p)) - 1; }
};

template <class Query, class In, class Out>
struct Map {
  Query query;
  const In* in;
  Out* out;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { out[i] = query(in[i]); }
};

template <class T>
struct Triad {
  T* a;
  const T *b, *c;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { a[i] = b[i] + 3 * c[i]; }
};

template <class T>
struct Load {
  const T* values;
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return values[i]; }
};

}  // namespace bench
