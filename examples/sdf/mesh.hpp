#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "findings.hpp"
#include "vec3.hpp"

namespace sdf {

// Three vertices, by their index.
using Corners = std::array<std::uint32_t, 3>;

struct Mesh {
  std::vector<Vec3d> vertices;
  std::vector<Corners> faces;
  std::vector<std::size_t> lines{};     // where each face stands in the file, if there is one
  Findings crossed{};                   // the faces whose outlines cross themselves
  std::vector<std::string> warnings{};  // what the file leaves in doubt
};

// Both throw std::runtime_error, naming the cause, unless they are given a closed surface.
Mesh parseObj(const std::string& text);
Mesh readObj(const std::string& path);

Mesh trefoilKnot();

}  // namespace sdf
