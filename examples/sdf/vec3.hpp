#pragma once

#include <cmath>
#include <gpurt/config.hpp>

namespace sdf {

template <class T>
struct Vector3 {
  T x, y, z;

  GPURT_HOST_DEVICE T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  GPURT_HOST_DEVICE Vector3 operator+(Vector3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  GPURT_HOST_DEVICE Vector3 operator-(Vector3 b) const { return {x - b.x, y - b.y, z - b.z}; }
  GPURT_HOST_DEVICE Vector3 operator*(T scale) const { return {x * scale, y * scale, z * scale}; }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;

// std::min and std::max cannot be called in kernels, and fminf is a library call on the CPU.
template <class T>
GPURT_HOST_DEVICE T smaller(T a, T b) {
  return a < b ? a : b;
}

template <class T>
GPURT_HOST_DEVICE T larger(T a, T b) {
  return a > b ? a : b;
}

GPURT_HOST_DEVICE inline float saturate(float value) { return smaller(larger(value, 0.0F), 1.0F); }

template <class T>
GPURT_HOST_DEVICE Vector3<T> lowerCorner(Vector3<T> a, Vector3<T> b) {
  return {smaller(a.x, b.x), smaller(a.y, b.y), smaller(a.z, b.z)};
}

template <class T>
GPURT_HOST_DEVICE Vector3<T> upperCorner(Vector3<T> a, Vector3<T> b) {
  return {larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z)};
}

template <class T>
GPURT_HOST_DEVICE T dot(Vector3<T> a, Vector3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
GPURT_HOST_DEVICE Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
GPURT_HOST_DEVICE Vector3<T> normalized(Vector3<T> v) {
  return v * (1 / std::sqrt(dot(v, v)));
}

inline double length(Vec3d v) { return std::sqrt(dot(v, v)); }

// A triangle's least height.
inline double width(Vec3d a, Vec3d b, Vec3d c) {
  const double longest = larger(length(b - a), larger(length(c - b), length(a - c)));
  return longest > 0 ? length(cross(b - a, c - a)) / longest : 0;
}

inline Vec3d widen(Vec3 v) { return {v.x, v.y, v.z}; }

inline Vec3 narrow(Vec3d v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

}  // namespace sdf
