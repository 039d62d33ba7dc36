#include "mesh.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace sdf {
namespace {

void weld(Mesh& mesh) {
  std::map<std::tuple<double, double, double>, std::uint32_t> firstAt;
  for (auto& face : mesh.faces) {
    for (std::uint32_t& corner : face) {
      const Vec3d v = mesh.vertices[corner];
      corner = firstAt.try_emplace({v.x, v.y, v.z}, corner).first->second;
    }
  }
  const auto collapsed = [](const auto& face) {
    return face[0] == face[1] || face[1] == face[2] || face[2] == face[0];
  };
  mesh.faces.erase(std::remove_if(mesh.faces.begin(), mesh.faces.end(), collapsed), mesh.faces.end());
}

}  // namespace

void weldAndCheckClosed(Mesh& mesh) {
  weld(mesh);
  if (mesh.faces.empty())
    throw std::runtime_error("the mesh is empty: it has no face with three distinct corners");

  // On a closed surface, each edge is walked as often in one direction as in the other.
  using Edge = std::pair<std::uint32_t, std::uint32_t>;
  std::map<Edge, int> balance;
  for (const auto& face : mesh.faces) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const std::uint32_t from = face[corner];
      const std::uint32_t to = face[(corner + 1) % 3];
      balance[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  std::vector<Edge> open;
  std::vector<Edge> flipped;
  for (const auto& [edge, sum] : balance) {
    if (sum != 0) (sum % 2 != 0 ? open : flipped).push_back(edge);
  }
  const auto example = [](const std::vector<Edge>& edges) {
    return std::to_string(edges.size()) + " edges, such as the one between vertices " +
           std::to_string(edges[0].first + 1) + " and " + std::to_string(edges[0].second + 1);
  };
  if (!open.empty()) {
    throw std::runtime_error("the mesh is open, so it has no inside: " + example(open) +
                             ", border a hole. Fill the holes in a mesh editor.");
  }
  if (!flipped.empty()) {
    throw std::runtime_error("the faces disagree about which side is outside, along " + example(flipped) +
                             ". Reorient them in a mesh editor.");
  }
}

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

double enclosedVolume(const Mesh& mesh) {
  const Vec3d apex = mesh.vertices[mesh.faces[0][0]];
  double sixfold = 0;
  for (const auto& face : mesh.faces) {
    sixfold += dot(mesh.vertices[face[0]] - apex,
                   cross(mesh.vertices[face[1]] - apex, mesh.vertices[face[2]] - apex));
  }
  return std::abs(sixfold) / 6;
}

}  // namespace sdf
