// Draws a field: on the left its surface, by sphere tracing, and on the right a slice through its middle.
#pragma once

#include <cstdint>

#include "grid.hpp"

namespace sdf {

struct Pixel {
  std::uint8_t red, green, blue;
};

struct Painter {
  static constexpr std::size_t Height = 480;
  static constexpr std::size_t Width = 2 * Height;

  Grid grid;
  const float* field;
  Pixel* pixels;

  GPURT_HOST_DEVICE void operator()(std::size_t index) const {
    const std::size_t column = index % Width;
    Vec3 sum{0, 0, 0};
    for (std::size_t sample = 0; sample < 4; ++sample) {
      const Vec3 at = Grid::steps(2 * (column % Height) + sample % 2, 2 * (index / Width) + sample / 2, 0) *
                      (1.0F / Height);
      const float right = at.x - 1;
      const float up = 1 - at.y;
      sum = sum +
            (column < Height ? surfaceColour(right, up) : bandColour(distanceAt(Vec3{right, up, 0} * 1.15F)));
    }
    const auto encode = [](float linear) {
      return static_cast<std::uint8_t>(255 * std::sqrt(saturate(linear / 4)));
    };
    pixels[index] = {encode(sum.x), encode(sum.y), encode(sum.z)};
  }

  // Trilinear inside the grid, and continued outside it.
  GPURT_HOST_DEVICE float distanceAt(Vec3 p) const {
    const Vec3 high = grid.high();
    const Vec3 inside = upperCorner(lowerCorner(p, high), high * -1.0F);
    const Vec3 cell = (inside + high) * (1 / grid.spacing);
    const std::size_t i = smaller(static_cast<std::size_t>(cell.x), grid.nx - 2);
    const std::size_t j = smaller(static_cast<std::size_t>(cell.y), grid.ny - 2);
    const std::size_t k = smaller(static_cast<std::size_t>(cell.z), grid.nz - 2);
    const Vec3 t = cell - Grid::steps(i, j, k);
    const auto alongX = [&](std::size_t dj, std::size_t dk) {
      const float* row = field + ((k + dk) * grid.ny + j + dj) * grid.nx + i;
      return mix(row[0], row[1], t.x);
    };
    const float value = mix(mix(alongX(0, 0), alongX(1, 0), t.y), mix(alongX(0, 1), alongX(1, 1), t.y), t.z);
    const float beyond = dot(p - inside, p - inside);
    return beyond > 0 ? std::sqrt(beyond + value * value) : value;
  }

  GPURT_HOST_DEVICE Vec3 surfaceColour(float right, float up) const {
    const Vec3 eye{-1.5F, 1.3F, 4.6F};
    const Vec3 forward = normalized(eye * -1.0F);
    const Vec3 across = normalized(cross(forward, Vec3{0, 1, 0}));
    const Vec3 ray = normalized(forward * 3.7F + across * right + cross(across, forward) * up);
    const float ground = -grid.high().y + 0.15F;
    const float toGround = ray.y < 0 ? smaller((ground - eye.y) / ray.y, 30.0F) : 30;
    float travelled = 3;
    for (int step = 0; step < 128 && travelled < toGround; ++step) {
      const Vec3 p = eye + ray * travelled;
      const float distance = distanceAt(p);
      if (distance < 0.001F) return lit(p, normalAt(p), ray, {0.8F, 0.42F, 0.16F});
      travelled += distance;
    }
    const Vec3 p = eye + ray * toGround;
    const Vec3 haze{0.86F, 0.88F, 0.92F};
    const float hidden = saturate(distanceAt(p) / 2.5F);
    return lit(p, {0, 1, 0}, {0, 1, 0}, haze) * (1 - hidden) + haze * hidden;
  }

  GPURT_HOST_DEVICE Vec3 normalAt(Vec3 p) const {
    const auto slope = [&](Vec3 axis) {
      return distanceAt(p + axis * grid.spacing) - distanceAt(p - axis * grid.spacing);
    };
    return normalized(Vec3{slope({1, 0, 0}), slope({0, 1, 0}), slope({0, 0, 1}) + 1e-9F});
  }

  // The field gives soft shadows and ambient occlusion almost for nothing.
  GPURT_HOST_DEVICE Vec3 lit(Vec3 p, Vec3 normal, Vec3 ray, Vec3 colour) const {
    const Vec3 light = normalized(Vec3{-0.6F, 0.8F, 0.5F});
    float shadow = 1;
    for (float t = 0.06F; t < 2.5F && shadow > 0;) {
      const float clearance = distanceAt(p + normal * 0.02F + light * t);
      shadow = smaller(shadow, saturate(5 * clearance / t));
      t += larger(clearance / 2, 0.02F);
    }
    const float openness = saturate(0.35F + 0.65F * distanceAt(p + normal * 0.15F) / 0.15F);
    const float gloss =
        0.35F * shadow * std::pow(saturate(dot(normal, normalized(light - ray + Vec3{0, 0, 1e-6F}))), 40.0F);
    const float brightness =
        0.8F * shadow * saturate(dot(normal, light)) + (0.26F + 0.12F * normal.y) * openness;
    return colour * brightness + Vec3{gloss, gloss, gloss};
  }

  GPURT_HOST_DEVICE static Vec3 bandColour(float distance) {
    const float away = distance < 0 ? -distance : distance;
    const Vec3 hue = distance < 0 ? Vec3{0.95F, 0.42F, 0.1F} : Vec3{0.2F, 0.45F, 0.85F};
    const Vec3 banded = hue * ((1 - 0.75F * std::exp(-5 * away)) * (0.8F + 0.2F * std::cos(110 * away)));
    const float outline = saturate(1.5F - away / 0.005F);
    return banded * (1 - outline) + Vec3{outline, outline, outline};
  }

  GPURT_HOST_DEVICE static float mix(float a, float b, float t) { return a + (b - a) * t; }
};

}  // namespace sdf
