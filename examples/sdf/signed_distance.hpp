// The query: the signed distance from a point to a closed mesh, through a bounding volume hierarchy.
#pragma once

#include <cfloat>
#include <cstdint>
#include <gpurt/pod_span.hpp>

#include "vec3.hpp"

namespace sdf {

// The edge from a to b is the longest.
struct Triangle {
  Vec3 a, b, c;
};

struct alignas(16) Node {
  Vec3 low;
  std::uint32_t first;  // a leaf's first triangle, or the first of two neighbouring children
  Vec3 high;
  std::uint32_t triangles;  // 0 unless it is a leaf
};

GPURT_HOST_DEVICE inline float squaredDistance(const Node& box, Vec3 p) {
  const Vec3 outside = upperCorner(upperCorner(box.low - p, p - box.high), Vec3{0, 0, 0});
  return dot(outside, outside);
}

GPURT_HOST_DEVICE inline Vec3 gapToEdge(Vec3 edge, Vec3 fromStart) {
  return fromStart - edge * saturate(dot(edge, fromStart) / larger(dot(edge, edge), FLT_MIN));
}

GPURT_HOST_DEVICE inline float squaredDistanceToEdge(Vec3 edge, Vec3 fromStart) {
  const Vec3 gap = gapToEdge(edge, fromStart);
  return dot(gap, gap);
}

// To the plane if the point lies over the face, and otherwise to the nearest edge.
GPURT_HOST_DEVICE inline float squaredDistance(const Triangle& t, Vec3 p) {
  const Vec3 ab = t.b - t.a, bc = t.c - t.b, ca = t.a - t.c;
  const Vec3 ap = p - t.a, bp = p - t.b, cp = p - t.c;
  const Vec3 normal = cross(ab, bc);
  if (dot(cross(normal, ab), ap) > 0 && dot(cross(normal, bc), bp) > 0 && dot(cross(normal, ca), cp) > 0) {
    // Seen along its longest edge, the face is a line. The normal will not do: a sliver's is mostly rounding.
    return squaredDistanceToEdge(gapToEdge(ab, t.c - t.a), gapToEdge(ab, ap));
  }
  return smaller(squaredDistanceToEdge(ab, ap),
                 smaller(squaredDistanceToEdge(bc, bp), squaredDistanceToEdge(ca, cp)));
}

// Twice the signed area between the origin and an edge, seen along x. Products of floats are exact as
// doubles, so the two triangles of an edge agree on its sign.
GPURT_HOST_DEVICE inline double sweptArea(Vec3 from, Vec3 to) {
  return static_cast<double>(from.y) * to.z - static_cast<double>(from.z) * to.y;
}

// A ray that meets an edge exactly is treated as if moved a little in y, and far less in z.
GPURT_HOST_DEVICE inline int sideOfEdge(double area, Vec3 from, Vec3 to) {
  if (area != 0) return area > 0 ? 1 : -1;
  if (from.z != to.z) return from.z > to.z ? 1 : -1;
  if (from.y != to.y) return to.y > from.y ? 1 : -1;
  return 0;
}

// 1 or -1, by the triangle's orientation, if the ray from p along +x crosses it.
GPURT_HOST_DEVICE inline int crossing(const Triangle& t, Vec3 p) {
  const Vec3 a = t.a - p, b = t.b - p, c = t.c - p;
  const double weightA = sweptArea(b, c), weightB = sweptArea(c, a), weightC = sweptArea(a, b);
  const int side = sideOfEdge(weightA, b, c);
  if (side != sideOfEdge(weightB, c, a) || side != sideOfEdge(weightC, a, b)) return 0;
  return (weightA * a.x + weightB * b.x + weightC * c.x) * side > 0 ? side : 0;
}

struct SignedDistance {
  // The tree is balanced and has fewer than 2^32 triangles.
  static constexpr int MaxDepth = 32;

  gpurt::PODSpan<const Node> nodes;
  gpurt::PODSpan<const Triangle> triangles;

  // Negative inside.
  GPURT_HOST_DEVICE float operator()(Vec3 p) const {
    std::uint32_t stack[MaxDepth];
    const float distance = std::sqrt(nearestSquared(p, stack));
    return winding(p, stack) != 0 ? -distance : distance;
  }

  // Descending and testing triangles are separate loops, so that neighbouring GPU threads stay in step.
  GPURT_HOST_DEVICE float nearestSquared(Vec3 p, std::uint32_t* stack) const {
    float best = FLT_MAX;
    int depth = 0;
    for (Node node = nodes[0];;) {
      while (node.triangles == 0) {
        const Node left = nodes[node.first], right = nodes[node.first + 1];
        const float toLeft = squaredDistance(left, p), toRight = squaredDistance(right, p);
        if (larger(toLeft, toRight) < best) stack[depth++] = node.first + (toLeft <= toRight ? 1 : 0);
        if (!(smaller(toLeft, toRight) < best)) break;
        node = toLeft <= toRight ? left : right;
      }
      for (std::uint32_t i = 0; i < node.triangles; ++i)
        best = smaller(squaredDistance(triangles[node.first + i], p), best);
      do {
        if (depth == 0) return best;
        node = nodes[stack[--depth]];
      } while (squaredDistance(node, p) >= best);
    }
  }

  // How often the surface wraps around p. Unlike a normal at the nearest point, it survives overlapping
  // parts.
  GPURT_HOST_DEVICE int winding(Vec3 p, std::uint32_t* stack) const {
    int turns = 0;
    int depth = 0;
    for (stack[depth++] = 0; depth > 0;) {
      const Node node = nodes[stack[--depth]];
      if (p.x > node.high.x || p.y < node.low.y || p.y > node.high.y || p.z < node.low.z || p.z > node.high.z)
        continue;
      if (node.triangles == 0) {
        stack[depth++] = node.first;
        stack[depth++] = node.first + 1;
      }
      for (std::uint32_t i = 0; i < node.triangles; ++i) turns += crossing(triangles[node.first + i], p);
    }
    return turns;
  }
};

}  // namespace sdf
