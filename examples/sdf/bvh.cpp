#include "bvh.hpp"

#include <algorithm>

namespace sdf {
namespace {

constexpr std::uint32_t LeafTriangles = 4;

struct Placed {
  Triangle triangle;
  std::uint32_t face;
};

Node boxAround(const std::vector<Placed>& placed, std::uint32_t first, std::uint32_t count) {
  Node box{placed[first].triangle.a, first, placed[first].triangle.a, count};
  for (std::uint32_t i = first; i < first + count; ++i) {
    const Triangle& t = placed[i].triangle;
    box.low = lowerCorner(lowerCorner(box.low, t.a), lowerCorner(t.b, t.c));
    box.high = upperCorner(upperCorner(box.high, t.a), upperCorner(t.b, t.c));
  }
  return box;
}

int longestAxis(Vec3 extent) {
  if (extent.x >= extent.y && extent.x >= extent.z) return 0;
  return extent.y >= extent.z ? 1 : 2;
}

Triangle longestEdgeFirst(Vec3 a, Vec3 b, Vec3 c) {
  const float ab = dot(b - a, b - a), bc = dot(c - b, c - b), ca = dot(a - c, a - c);
  if (ab >= bc && ab >= ca) return {a, b, c};
  return bc >= ca ? Triangle{b, c, a} : Triangle{c, a, b};
}

std::vector<Placed> placeTriangles(const Mesh& mesh, Bvh& bvh) {
  Vec3d low = mesh.vertices[mesh.faces[0][0]];
  Vec3d high = low;
  for (const auto& face : mesh.faces) {
    for (const std::uint32_t corner : face) {
      low = lowerCorner(low, mesh.vertices[corner]);
      high = upperCorner(high, mesh.vertices[corner]);
    }
  }
  const Vec3d half = (high - low) * 0.5;
  bvh.meshCentre = low + half;
  bvh.meshUnitsPerUnit = std::max({half.x, half.y, half.z});
  const auto place = [&](Vec3d vertex) {
    return narrow((vertex - bvh.meshCentre) * (1 / bvh.meshUnitsPerUnit));
  };
  bvh.halfExtent = place(high);
  std::vector<Placed> placed;
  for (const auto& [a, b, c] : mesh.faces) {
    const Triangle triangle =
        longestEdgeFirst(place(mesh.vertices[a]), place(mesh.vertices[b]), place(mesh.vertices[c]));
    placed.push_back({triangle, static_cast<std::uint32_t>(placed.size())});
  }
  return placed;
}

}  // namespace

Bvh buildBvh(const Mesh& mesh) {
  Bvh bvh;
  const auto count = static_cast<std::uint32_t>(mesh.faces.size());
  bvh.triangles.reserveFrom(bvh.pool, count);
  bvh.nodes.reserveFrom(bvh.pool, count);  // a split leaves at least two triangles on each side
  bvh.pool.freeze();
  std::vector<Placed> placed = placeTriangles(mesh, bvh);

  void* base = bvh.pool.base();
  bvh.nodes.push_back(base, boxAround(placed, 0, count));
  for (std::size_t next = 0; next < bvh.nodes.size(); ++next) {
    Node& node = bvh.nodes.at(base, next);
    if (node.triangles <= LeafTriangles) continue;
    const std::uint32_t first = node.first;
    const std::uint32_t left = node.triangles / 2;
    const std::uint32_t right = node.triangles - left;
    const int axis = longestAxis(node.high - node.low);
    const auto along = [axis](const Triangle& t) { return (t.a + t.b + t.c)[axis]; };
    const auto begin = placed.begin() + first;
    std::nth_element(begin, begin + left, begin + left + right,
                     [&](const Placed& s, const Placed& t) { return along(s.triangle) < along(t.triangle); });
    node.first = static_cast<std::uint32_t>(bvh.nodes.size());
    node.triangles = 0;
    bvh.nodes.push_back(base, boxAround(placed, first, left));
    bvh.nodes.push_back(base, boxAround(placed, first + left, right));
  }
  for (const auto& [triangle, face] : placed) {
    bvh.triangles.push_back(base, triangle);
    bvh.meshFaces.push_back(face);
  }
  return bvh;
}

}  // namespace sdf
