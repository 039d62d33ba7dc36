// Lays each face flat to have it cut into triangles, and takes those only if they fit its edges.
#include <algorithm>
#include <cstdio>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "findings.hpp"
#include "outline.hpp"
#include "polygons.hpp"

namespace sdf {
namespace {

using Vertices = std::vector<Vec3d>;
using Triangles = std::vector<Corners>;

// The same for every starting corner and direction, so that a bent face has one shape however it is written.
// Returns whether the direction changed.
bool standardize(Ring& ring, const Vertices& at) {
  const auto lower = [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(at[a].x, at[a].y, at[a].z) < std::tie(at[b].x, at[b].y, at[b].z);
  };
  std::rotate(ring.begin(), std::min_element(ring.begin(), ring.end(), lower), ring.end());
  const bool reversed = lower(ring.back(), ring[1]);
  if (reversed) std::reverse(ring.begin() + 1, ring.end());
  // A bent quad is by custom folded along its shorter diagonal, so that one comes first.
  if (ring.size() == 4 && length(at[ring[1]] - at[ring[3]]) < length(at[ring[0]] - at[ring[2]])) {
    std::rotate(ring.begin(), ring.begin() + 1, ring.end());
  }
  return reversed;
}

struct Plane {
  Vec3d normal{0, 0, 1};
  double thickness = 0;  // of the face, along the normal
};

Plane planeAcross(Vec3d direction, const Vertices& offsets) {
  if (length(direction) == 0) return {{0, 0, 1}, HUGE_VAL};
  const Vec3d normal = normalized(direction);
  double low = 0, high = 0;
  for (const Vec3d offset : offsets) {
    low = std::min(low, dot(offset, normal));
    high = std::max(high, dot(offset, normal));
  }
  return {normal, high - low};
}

// The area's normal suits a bent face. That of three distant corners serves where areas cancel.
Plane flattestPlane(const Vertices& offsets) {
  Vec3d area{}, farthest{}, widest{};
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    area = area + cross(offsets[i - 1], offsets[i]);
    if (length(offsets[i]) > length(farthest)) farthest = offsets[i];
  }
  for (const Vec3d offset : offsets) {
    if (length(cross(farthest, offset)) > length(widest)) widest = cross(farthest, offset);
  }
  if (length(widest) == 0) return {};
  const Plane byArea = planeAcross(area, offsets), byCorners = planeAcross(widest, offsets);
  return byCorners.thickness < byArea.thickness / 2 ? byCorners : byArea;
}

std::vector<Point2> project(const Vertices& offsets, Vec3d normal) {
  const Vec3d right = normalized(cross(normal, std::abs(normal.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  const Vec3d up = cross(normal, right);
  std::vector<Point2> outline;
  for (const Vec3d offset : offsets) outline.push_back({dot(offset, right), dot(offset, up)});
  return outline;
}

// The directed edges of a face that its triangles do not yet account for.
class Gaps {
 public:
  explicit Gaps(const Ring& ring) {
    for (std::size_t i = 0; i < ring.size(); ++i) add(ring[i], ring[(i + 1) % ring.size()]);
  }

  bool empty() const { return edges_.empty(); }

  void cover(const Corners& triangle) {
    for (std::size_t i = 0; i < 3; ++i) add(triangle[(i + 1) % 3], triangle[i]);
  }

  // Two successive edges that enclose a triangle no wider than `allowance`.
  std::optional<Corners> findSliver(const Vertices& at, double allowance) const {
    for (const auto& [from, via] : edges_) {
      for (auto next = edges_.lower_bound({via, 0}); next != edges_.end() && next->first == via; ++next) {
        if (width(at[from], at[via], at[next->second]) <= allowance) return Corners{from, via, next->second};
      }
    }
    return std::nullopt;
  }

 private:
  void add(std::uint32_t from, std::uint32_t to) {
    if (const auto opposite = edges_.find({to, from}); opposite != edges_.end()) {
      edges_.erase(opposite);
    } else if (from != to) {
      edges_.emplace(from, to);
    }
  }

  std::multiset<std::pair<std::uint32_t, std::uint32_t>> edges_;
};

// Pieces that all turn one way and add up to the face's edges cover exactly the face. Corners in a straight
// line may be left out of them, and slivers then close the cracks, through which a ray could slip.
std::optional<Triangles> fit(const std::vector<Piece>& pieces, const Ring& ring, const Vertices& at,
                             double allowance) {
  Triangles triangles;
  Gaps gaps(ring);
  for (const Piece& piece : pieces)
    gaps.cover(triangles.emplace_back(Corners{ring[piece[0]], ring[piece[1]], ring[piece[2]]}));
  while (const auto sliver = gaps.findSliver(at, allowance)) gaps.cover(triangles.emplace_back(*sliver));
  if (!gaps.empty()) return std::nullopt;
  return triangles;
}

Triangles fan(const Ring& ring) {
  Triangles triangles;
  for (std::size_t i = 2; i < ring.size(); ++i) triangles.push_back({ring[0], ring[i - 1], ring[i]});
  return triangles;
}

// Nothing, if the face crosses itself when seen along the normal.
std::optional<Triangles> cutFace(const Ring& ring, const Vertices& offsets, Vec3d normal, const Vertices& at,
                                 double allowance) {
  if (ring.size() == 4 && dot(cross(offsets[1], offsets[2]), cross(offsets[2], offsets[3])) > 0)
    return fan(ring);
  const std::vector<Point2> outline = project(offsets, normal);
  if (auto triangles = fit(cutAsDrawn(outline), ring, at, allowance)) return triangles;
  return fit(cutRegions(outline), ring, at, allowance);
}

std::string shortNumber(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.2g", value);
  return text.data();
}

}  // namespace

Mesh triangulate(const Polygons& polygons, double allowance) {
  const Vertices& at = polygons.vertices;
  Mesh mesh{at, {}};
  Findings bent;
  double largestBend = 0;
  for (auto [ring, line] : polygons.faces) {
    if (ring.size() == 3) {
      mesh.faces.push_back({ring[0], ring[1], ring[2]});
      mesh.lines.push_back(line);
      continue;
    }
    const bool reversed = standardize(ring, at);
    Vertices offsets;
    for (const std::uint32_t corner : ring) offsets.push_back(at[corner] - at[ring[0]]);
    const Plane plane = flattestPlane(offsets);
    std::optional<Triangles> triangles = cutFace(ring, offsets, plane.normal, at, allowance);
    if (!triangles) {
      triangles = fan(ring);  // it keeps the surface closed, and the survey finds where it sticks out
      mesh.crossed.add(line);
    } else if (plane.thickness > allowance) {
      bent.add(line);
      largestBend = std::max(largestBend, plane.thickness);
    }
    for (const auto& [a, b, c] : *triangles) {
      if (a == b || b == c || c == a) continue;
      mesh.faces.push_back(reversed ? Corners{a, c, b} : Corners{a, b, c});
      mesh.lines.push_back(line);
    }
  }
  if (mesh.faces.empty()) throw std::runtime_error("the mesh is empty: none of its faces has an area");
  bent.report("is not flat, which leaves the surface in doubt by up to " + shortNumber(largestBend) +
                  ". To settle it, export the mesh as triangles.",
              mesh.warnings);
  mesh.crossed.report(
      "crosses itself or is sharply twisted, so its shape is a guess. Check the order of its corners, or "
      "export the mesh as triangles.",
      mesh.warnings);
  return mesh;
}

}  // namespace sdf
