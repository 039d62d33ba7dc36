// The demo's query against brute force, and the device against the CPU.
#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "prism.hpp"
#include "sdf/bvh.hpp"
#include "support.hpp"

namespace sdf_test {

using sdf::Vec3;
using sdf::Vec3d;

// By other means than the demo's: barycentric coordinates for the distance, and solid angles for the sign.
double bruteForce(gpurt::PODSpan<const sdf::Triangle> triangles, Vec3 point) {
  double nearest = HUGE_VAL;
  double solidAngle = 0;
  for (const sdf::Triangle& triangle : triangles) {
    const Vec3d a = widen(triangle.a) - widen(point), b = widen(triangle.b) - widen(point),
                c = widen(triangle.c) - widen(point);
    const Vec3d u = b - a, v = c - a;
    const double determinant = dot(u, u) * dot(v, v) - dot(u, v) * dot(u, v);
    const double s = (dot(u, v) * dot(a, v) - dot(v, v) * dot(a, u)) / determinant;
    const double t = (dot(u, v) * dot(a, u) - dot(u, u) * dot(a, v)) / determinant;
    if (s >= 0 && t >= 0 && s + t <= 1) nearest = std::min(nearest, length(a + u * s + v * t));
    for (const auto& [from, to] : {std::pair{a, b}, std::pair{b, c}, std::pair{c, a}}) {
      const Vec3d edge = to - from;
      nearest =
          std::min(nearest, length(from + edge * std::clamp(-dot(from, edge) / dot(edge, edge), 0.0, 1.0)));
    }
    solidAngle +=
        2 * std::atan2(dot(a, cross(b, c)), length(a) * length(b) * length(c) + dot(a, b) * length(c) +
                                                dot(b, c) * length(a) + dot(c, a) * length(b));
  }
  return std::abs(solidAngle) > 6 ? -nearest : nearest;
}

void expectTrueDistances(const sdf::Mesh& mesh, const std::vector<Vec3>& points, std::size_t byBruteForce) {
  const sdf::Bvh bvh = sdf::buildBvh(mesh);
  const gpurt::Pool onDevice = gpurt::Pool::mirror(bvh.pool, gpurt::memoryResource());
  std::vector<float> distances(points.size());
  gpurt::transform(bvh.queryIn(onDevice), points, distances);
  const sdf::SignedDistance onCpu = bvh.queryIn(bvh.pool);
  for (std::size_t i = 0; i < points.size(); ++i) {
    ASSERT_NEAR(distances[i], i < byBruteForce ? bruteForce(onCpu.triangles, points[i]) : onCpu(points[i]),
                1e-5)
        << i;
  }
}

std::vector<Vec3> randomPoints(std::size_t count) {
  const auto values = test::randomValues<float>(3 * count);
  std::vector<Vec3> points(count);
  for (std::size_t i = 0; i < count; ++i) points[i] = {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
  return points;
}

TEST(SignedDistance, OfTheKnot) { expectTrueDistances(sdf::trefoilKnot(), randomPoints(5000), 100); }

TEST(SignedDistance, OfTheBunny) {
  const char* chosen = std::getenv("GPURT_TEST_BUNNY");
  const std::string path = chosen != nullptr ? chosen : "/usr/share/glmark2/models/bunny.obj";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "needs glmark2-data";
  expectTrueDistances(sdf::readObj(path), randomPoints(gpurt::deviceAvailable() ? 50000 : 2000), 100);
}

TEST(SignedDistance, WhereRaysPassExactlyThroughEdgesAndCorners) {
  const sdf::Mesh octahedron{
      {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}},
      {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
  std::vector<Vec3> lattice;
  for (int i = 0; i < 11 * 11 * 11; ++i) {
    const auto coordinate = [](int index) { return static_cast<float>(index % 11 - 5) / 4; };
    lattice.push_back({coordinate(i), coordinate(i / 11), coordinate(i / 121)});
  }
  expectTrueDistances(octahedron, lattice, lattice.size());
}

// Each cap has three corners in a line, which make a sliver, and points lie over it and beyond its ends.
TEST(SignedDistance, OfATiltedPrismWithSlivers) {
  for (const double bulge : {1e-4, 1e-5, 1e-7, 0.0}) {
    const mesh_test::Prism prism{
        {{0, 0}, {0.4, -bulge}, {1, 0}, {0.5, 4}}, 0, 1, mesh_test::tilted({1e6, 0, 0})};
    const mesh_test::Loaded loaded(prism.text());
    std::vector<Vec3d> places;
    std::vector<Vec3> points;
    for (int step = -1000; step < 2000; ++step) {
      for (const double z : {-0.5, -0.01, 0.0, 1.0, 1.01, 1.5}) {
        places.push_back(prism.frame.place({step / 1000.0, -bulge / 4, z}));
        points.push_back(loaded.inTree(places.back()));
      }
    }
    const gpurt::Pool onDevice = gpurt::Pool::mirror(loaded.bvh.pool, gpurt::memoryResource());
    std::vector<float> distances(points.size());
    gpurt::transform(loaded.bvh.queryIn(onDevice), points, distances);
    for (std::size_t i = 0; i < points.size(); ++i) {
      ASSERT_NEAR(distances[i] * loaded.bvh.meshUnitsPerUnit, prism.distance(places[i]), 4e-6)
          << bulge << ' ' << i;
    }
  }
}

}  // namespace sdf_test
