#pragma once

#include <cstddef>

#include "vec3.hpp"

namespace sdf {

// Evenly spaced points, centred on the origin, with x running fastest.
struct Grid {
  std::size_t nx, ny, nz;
  float spacing;

  // `resolution` points along the longest axis, around a box that reaches 1 on that axis.
  static Grid around(Vec3 halfExtent, std::size_t resolution) {
    constexpr float Margin = 0.15F;
    const float step = 2 * (1 + Margin) / static_cast<float>(resolution - 1);
    const auto points = [&](float half) {
      return static_cast<std::size_t>(std::lround(2 * (half + Margin) / step)) + 1;
    };
    return {points(halfExtent.x), points(halfExtent.y), points(halfExtent.z), step};
  }

  GPURT_HOST_DEVICE std::size_t size() const { return nx * ny * nz; }
  GPURT_HOST_DEVICE Vec3 high() const { return steps(nx - 1, ny - 1, nz - 1) * (spacing / 2); }
  GPURT_HOST_DEVICE Vec3 point(std::size_t index) const {
    return steps(index % nx, index / nx % ny, index / (nx * ny)) * spacing - high();
  }
  GPURT_HOST_DEVICE static Vec3 steps(std::size_t i, std::size_t j, std::size_t k) {
    return {static_cast<float>(i), static_cast<float>(j), static_cast<float>(k)};
  }
};

}  // namespace sdf
