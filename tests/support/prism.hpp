// Prisms over polygons, as OBJ text, and their exact distances, which need no triangles.
#pragma once

#include <algorithm>
#include <sstream>

#include "sdf/survey.hpp"

namespace mesh_test {

using sdf::Vec3d;

struct Point {
  double x, y;
  bool operator==(Point other) const { return x == other.x && y == other.y; }
};

// Where a prism's own coordinates lie in the file.
struct Frame {
  Vec3d origin{0, 0, 0}, x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};

  Vec3d place(Vec3d p) const { return origin + (x * p.x + y * p.y + z * p.z); }
  Vec3d local(Vec3d p) const { return {dot(p - origin, x), dot(p - origin, y), dot(p - origin, z)}; }
};

inline Frame tilted(Vec3d origin) {
  const Vec3d x = normalized(Vec3d{1, 2, 3}), y = normalized(cross(x, Vec3d{-0.7, 0.2, 1}));
  return {origin, x, y, cross(x, y)};
}

struct Prism {
  std::vector<Point> outline;
  double bottom = 0, top = 1;
  Frame frame{};
  std::size_t firstCorner = 0;  // of both caps
  int digits = 17;

  // The vertices, the two caps and then the walls, with relative indices so that texts can be joined.
  std::string text() const {
    std::ostringstream out;
    out.precision(digits);
    for (const double z : {bottom, top}) {
      for (const Point p : outline) {
        const Vec3d v = frame.place({p.x, p.y, z});
        out << "v " << v.x << ' ' << v.y << ' ' << v.z << '\n';
      }
    }
    const std::size_t n = outline.size();
    const auto below = [&](std::size_t i) { return " -" + std::to_string(2 * n - i % n); };
    const auto above = [&](std::size_t i) { return " -" + std::to_string(n - i % n); };
    out << 'f';
    for (std::size_t i = n; i > 0; --i) out << below(firstCorner + i);
    out << "\nf";
    for (std::size_t i = 0; i < n; ++i) out << above(firstCorner + i);
    out << '\n';
    for (std::size_t i = 0; i < n; ++i) {
      if (!isBridge(i)) out << 'f' << below(i) << below(i + 1) << above(i + 1) << above(i) << '\n';
    }
    return out.str();
  }

  double distance(Vec3d place) const {
    const Vec3d p = frame.local(place);
    double across = HUGE_VAL;
    bool inside = false;
    for (std::size_t i = 0; i < outline.size(); ++i) {
      if (isBridge(i)) continue;
      const Point a = outline[i], b = after(i);
      const double dx = b.x - a.x, dy = b.y - a.y;
      const double t = std::clamp(((p.x - a.x) * dx + (p.y - a.y) * dy) / (dx * dx + dy * dy), 0.0, 1.0);
      across = std::min(across, std::hypot(p.x - a.x - t * dx, p.y - a.y - t * dy));
      if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / dy * dx) inside = !inside;
    }
    if (inside) across = -across;
    const double along = std::max(bottom - p.z, p.z - top);
    return std::min(std::max(across, along), 0.0) + std::hypot(std::max(across, 0.0), std::max(along, 0.0));
  }

  double volume() const {
    double twice = 0;
    for (std::size_t i = 0; i < outline.size(); ++i)
      twice += outline[i].x * after(i).y - outline[i].y * after(i).x;
    return std::abs(twice) / 2 * (top - bottom);
  }

  Point after(std::size_t i) const { return outline[(i + 1) % outline.size()]; }

  // An edge that is also walked backwards, or has no length, has no wall.
  bool isBridge(std::size_t edge) const {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      if (outline[i] == after(edge) && after(i) == outline[edge]) return true;
    }
    return false;
  }
};

// A mesh as the demo prepares it.
struct Loaded {
  sdf::Mesh mesh;
  sdf::Bvh bvh = sdf::buildBvh(mesh);
  sdf::Survey survey = sdf::surveySurface(mesh, bvh);

  explicit Loaded(const std::string& text) : mesh(sdf::parseObj(text)) {}

  sdf::Vec3 inTree(Vec3d p) const { return narrow((p - bvh.meshCentre) * (1 / bvh.meshUnitsPerUnit)); }
  double distance(Vec3d p) const { return bvh.queryIn(bvh.pool)(inTree(p)) * bvh.meshUnitsPerUnit; }

  std::string warnings() const {
    std::string all;
    for (const std::string& warning : mesh.warnings) all += warning + '\n';
    for (const std::string& warning : survey.warnings) all += warning + '\n';
    return all;
  }
};

}  // namespace mesh_test
