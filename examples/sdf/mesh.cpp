#include "mesh.hpp"

namespace sdf {

Mesh trefoilKnot() {
  constexpr std::uint32_t Rings = 360;
  constexpr std::uint32_t Spokes = 40;
  constexpr double Radius = 0.55;
  const double turn = 2 * std::acos(-1.0);
  const auto curve = [](double t) {
    return Vec3d{std::sin(t) + 2 * std::sin(2 * t), std::cos(t) - 2 * std::cos(2 * t), -std::sin(3 * t)};
  };
  const auto vertexAt = [](std::uint32_t ring, std::uint32_t spoke) {
    return ring % Rings * Spokes + spoke % Spokes;
  };

  Mesh mesh;
  for (std::uint32_t ring = 0; ring < Rings; ++ring) {
    const double t = turn * ring / Rings;
    const Vec3d tangent = normalized(curve(t + 1e-4) - curve(t - 1e-4));
    const Vec3d side = normalized(cross(tangent, Vec3d{0, 0, 1}));
    for (std::uint32_t spoke = 0; spoke < Spokes; ++spoke) {
      const double angle = turn * spoke / Spokes;
      mesh.vertices.push_back(curve(t) +
                              (side * std::cos(angle) + cross(tangent, side) * std::sin(angle)) * Radius);
      mesh.faces.push_back({vertexAt(ring, spoke), vertexAt(ring, spoke + 1), vertexAt(ring + 1, spoke + 1)});
      mesh.faces.push_back({vertexAt(ring, spoke), vertexAt(ring + 1, spoke + 1), vertexAt(ring + 1, spoke)});
    }
  }
  return mesh;
}

}  // namespace sdf
