#include "bvh.hpp"

#include <algorithm>

namespace sdf {
namespace {

constexpr std::uint32_t LeafTriangles = 4;

Node boxAround(const Triangle* triangles, std::uint32_t first, std::uint32_t count) {
  Node box{triangles[first].a, first, triangles[first].a, count};
  for (const Triangle& t : gpurt::PODSpan<const Triangle>(triangles + first, count)) {
    box.low = lowerCorner(lowerCorner(box.low, t.a), lowerCorner(t.b, t.c));
    box.high = upperCorner(upperCorner(box.high, t.a), upperCorner(t.b, t.c));
  }
  return box;
}

int longestAxis(Vec3 extent) {
  if (extent.x >= extent.y && extent.x >= extent.z) return 0;
  return extent.y >= extent.z ? 1 : 2;
}

void addTriangles(const Mesh& mesh, Bvh& bvh) {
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
    const Vec3d p = (vertex - bvh.meshCentre) * (1 / bvh.meshUnitsPerUnit);
    return Vec3{static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)};
  };
  bvh.halfExtent = place(high);
  for (const auto& face : mesh.faces) {
    bvh.triangles.push_back(bvh.pool.base(), {place(mesh.vertices[face[0]]), place(mesh.vertices[face[1]]),
                                              place(mesh.vertices[face[2]])});
  }
}

}  // namespace

Bvh buildBvh(const Mesh& mesh) {
  Bvh bvh;
  const auto count = static_cast<std::uint32_t>(mesh.faces.size());
  bvh.triangles.reserveFrom(bvh.pool, count);
  bvh.nodes.reserveFrom(bvh.pool, count);  // a split leaves at least two triangles on each side
  bvh.pool.freeze();
  addTriangles(mesh, bvh);

  void* base = bvh.pool.base();
  Triangle* triangles = bvh.triangles.data(base);
  bvh.nodes.push_back(base, boxAround(triangles, 0, count));
  for (std::size_t next = 0; next < bvh.nodes.size(); ++next) {
    Node& node = bvh.nodes.at(base, next);
    if (node.triangles <= LeafTriangles) continue;
    const std::uint32_t first = node.first;
    const std::uint32_t left = node.triangles / 2;
    const std::uint32_t right = node.triangles - left;
    const int axis = longestAxis(node.high - node.low);
    std::nth_element(triangles + first, triangles + first + left, triangles + first + left + right,
                     [axis](const Triangle& s, const Triangle& t) {
                       return (s.a + s.b + s.c)[axis] < (t.a + t.b + t.c)[axis];
                     });
    node.first = static_cast<std::uint32_t>(bvh.nodes.size());
    node.triangles = 0;
    bvh.nodes.push_back(base, boxAround(triangles, first, left));
    bvh.nodes.push_back(base, boxAround(triangles, first + left, right));
  }
  return bvh;
}

}  // namespace sdf
