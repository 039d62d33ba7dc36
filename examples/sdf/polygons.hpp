// The steps from a file's faces to triangles. Each throws std::runtime_error, naming what is wrong.
#pragma once

#include "mesh.hpp"

namespace sdf {

// A face's vertices, in their order around it.
using Ring = std::vector<std::uint32_t>;

struct Polygon {
  Ring corners;
  std::size_t line;
};

struct Polygons {
  std::vector<Vec3d> vertices;
  std::vector<Polygon> faces;
};

// Joins vertices that coincide, and drops the faces that this leaves with fewer than three corners.
void weld(Polygons& polygons);
// The length up to which a flaw is put down to rounded coordinates.
double roundingAllowance(const Polygons& polygons);
void checkClosed(const Polygons& polygons, double allowance);
// The triangles have their face's edges and orientation, so a closed surface stays closed.
Mesh triangulate(const Polygons& polygons, double allowance);

}  // namespace sdf
