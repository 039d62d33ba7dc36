#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "vec3.hpp"

namespace sdf {

struct Mesh {
  std::vector<Vec3d> vertices;
  std::vector<std::array<std::uint32_t, 3>> faces;
};

// Throws std::runtime_error, naming the cause, unless the file holds a closed surface.
Mesh readObj(const std::string& path);
// Joins vertices that coincide, and throws std::runtime_error unless the surface is then closed.
void weldAndCheckClosed(Mesh& mesh);

Mesh trefoilKnot();
double enclosedVolume(const Mesh& mesh);

}  // namespace sdf
