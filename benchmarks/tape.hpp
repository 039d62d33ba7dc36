// A query that is hungry for registers: a ray marcher over a shape that an expression tape describes.
#pragma once

#include <vector>

#include "workloads.hpp"

namespace bench {

enum class Operation : std::uint32_t { Sphere, Torus, Blend, Carve };

struct Instruction {
  Operation operation;
  sdf::Vec3 centre;
  float size;
};

// A value with its gradient, which steers the march near the surface.
struct Sample {
  float value;
  sdf::Vec3 slope;
};

struct RayMarcher {
  static constexpr int StackDepth = 16;
  gpurt::PODSpan<const Instruction> tape;

  // The stack is shifted, not indexed, so that it can live in registers.
  GPURT_HOST_DEVICE Sample evaluate(sdf::Vec3 p) const {
    Sample stack[StackDepth] = {};
    for (const Instruction& step : tape) {
      if (step.operation == Operation::Sphere || step.operation == Operation::Torus) {
        for (int level = StackDepth - 1; level > 0; --level) stack[level] = stack[level - 1];
        stack[0] = primitive(step, p - step.centre);
      } else {
        stack[0] = step.operation == Operation::Blend ? blend(stack[1], stack[0], step.size)
                                                      : carve(stack[1], stack[0]);
        for (int level = 1; level < StackDepth - 1; ++level) stack[level] = stack[level + 1];
      }
    }
    return stack[0];
  }

  // Marches from a point along +z, and gives the brightness where it lands.
  GPURT_HOST_DEVICE float operator()(sdf::Vec3 start) const {
    sdf::Vec3 p{start.x, start.y, -2};
    for (int step = 0; step < 24 && p.z < 2; ++step) {
      const Sample sample = evaluate(p);
      if (sample.value < 1e-3F) return -sample.slope.z;
      p.z += sample.value;
    }
    return 0;
  }

  GPURT_HOST_DEVICE static Sample primitive(const Instruction& step, sdf::Vec3 q) {
    if (step.operation == Operation::Torus) {
      const float pull = 2 * step.size / std::sqrt(q.x * q.x + q.y * q.y + 1e-12F);
      q = {q.x * (1 - pull), q.y * (1 - pull), q.z};
    }
    const float length = std::sqrt(dot(q, q) + 1e-12F);
    return {length - step.size, q * (1 / length)};
  }

  GPURT_HOST_DEVICE static Sample blend(const Sample& a, const Sample& b, float width) {
    const float t = sdf::saturate(0.5F + 0.5F * (b.value - a.value) / width);
    return {b.value + (a.value - b.value) * t - width * t * (1 - t), b.slope + (a.slope - b.slope) * t};
  }

  GPURT_HOST_DEVICE static Sample carve(const Sample& a, const Sample& b) {
    return a.value > -b.value ? a : Sample{-b.value, b.slope * -1.0F};
  }
};

// 32 primitives, pushed and combined in runs of 8.
inline std::vector<Instruction> sampleTape() {
  std::vector<Instruction> tape;
  for (std::size_t shape = 0; shape < 32; ++shape) {
    tape.push_back({shape % 3 == 0 ? Operation::Torus : Operation::Sphere, Random<sdf::Vec3>{}(shape),
                    0.08F + 0.15F * Random<float>{}(shape)});
    const std::size_t joins = shape == 7 ? 7 : 8;
    for (std::size_t join = 0; shape % 8 == 7 && join < joins; ++join) {
      tape.push_back({join == 0 ? Operation::Carve : Operation::Blend, {}, 0.1F});
    }
  }
  return tape;
}

}  // namespace bench
