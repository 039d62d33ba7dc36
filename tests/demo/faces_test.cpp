// Faces of every shape give exact distances, and no warning.
#include "prism.hpp"
#include "support.hpp"

namespace mesh_test {
namespace {

// At points scattered about the mesh, and above and below each corner, where a crack would be.
void expectExact(const Prism& prism, std::size_t scattered, double tolerance = 2e-6) {
  const std::string text = prism.text();
  SCOPED_TRACE(text.substr(0, 2000));
  const Loaded loaded(text);
  const double scale = loaded.bvh.meshUnitsPerUnit;
  ASSERT_EQ(loaded.warnings(), "");
  ASSERT_NEAR(loaded.survey.volume.value_or(0), prism.volume(), 10 * tolerance * std::pow(scale, 3));

  std::vector<Vec3d> points;
  const auto values = test::randomValues<double>(3 * scattered, static_cast<unsigned>(prism.firstCorner));
  for (std::size_t i = 0; i < values.size(); i += 3) {
    points.push_back(loaded.bvh.meshCentre + Vec3d{values[i], values[i + 1], values[i + 2]} * (1.15 * scale));
  }
  for (const Point p : prism.outline) {
    for (const double z : {prism.bottom - 0.25, prism.top + 0.25})
      points.push_back(prism.frame.place({p.x, p.y, z}));
  }
  for (const Vec3d p : points) ASSERT_NEAR(loaded.distance(p), prism.distance(p), tolerance * scale);
}

const Frame frames[] = {{},
                        {{0, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
                        {{-1e9, 1e9, 1e9}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}},
                        tilted({0, 0, 0}),
                        tilted({5e5, 4e6, -1e8})};

struct Shape {
  const char* name;
  std::vector<Point> outline;
};

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << shape.name; }

std::vector<Shape> shapes() {
  return {
      {"Dart", {{0, 0}, {1, 3}, {2, 0}, {1, 7}}},
      {"Horseshoe", {{0, 0}, {5, 0}, {5, 4}, {4, 4}, {4, 1}, {1, 1}, {1, 4}, {0, 4}}},
      {"Spiral",
       {{0, 0}, {5, 0}, {5, 5}, {1, 5}, {1, 2}, {3, 2}, {3, 3}, {2, 3}, {2, 4}, {4, 4}, {4, 1}, {0, 1}}},
      {"CornerOnADiagonal", {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}},
      {"TriangleOfFourCorners", {{0, 0}, {0.5, 0}, {1, 0}, {0.5, 4}}},
      {"CollinearCorners",
       {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {2, 1}, {1, 1}, {1, 2}, {1, 3}, {0, 3}, {0, 1}}},
      {"RepeatedCorners", {{0, 0}, {3, 0}, {3, 0}, {1, 1}, {1, 1}, {1, 1}, {0, 3}, {0, 0}}},
      {"BridgedHole", {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}}},
      {"TwoHolesFromOneCorner",
       {{0, 0},
        {6, 0},
        {6, 6},
        {0, 6},
        {0, 0},
        {1, 3},
        {1, 5},
        {2, 5},
        {1, 3},
        {0, 0},
        {3, 1},
        {5, 2},
        {5, 1},
        {3, 1}}},
      {"HoleAtACorner", {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 3}, {3, 1}}},
      {"HoleThatTouchesAnEdge", {{0, 0}, {4, 0}, {4, 4}, {3, 3}, {2, 0}, {1, 3}, {3, 3}, {4, 4}, {0, 4}}},
      {"LobesThatShareACorner", {{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1}}},
      {"BridgedIslands", {{0, 0}, {1, 0}, {1, 1}, {2, 1}, {3, 1}, {3, 2}, {2, 2}, {2, 1}, {1, 1}, {0, 1}}},
      {"CornerThatTouchesAnEdge", {{0, 0}, {4, 0}, {4, 2}, {2, 0}, {0, 2}}},
      {"Spike", {{0, 0}, {2, 0}, {2, 2}, {3, 3}, {2, 2}, {0, 2}}},
      {"Slit", {{0, 0}, {2, 0}, {2, 2}, {1, 1}, {2, 2}, {0, 2}}},
  };
}

using Prisms = testing::TestWithParam<Shape>;

TEST_P(Prisms, AreExactFromEveryCornerInEitherWindingAndAnyPlace) {
  Prism prism{GetParam().outline};
  for (int winding = 0; winding < 2; ++winding) {
    std::reverse(prism.outline.begin(), prism.outline.end());
    for (const Frame& frame : frames) {
      prism.frame = frame;
      for (prism.firstCorner = 0; prism.firstCorner < prism.outline.size(); ++prism.firstCorner) {
        ASSERT_NO_FATAL_FAILURE(expectExact(prism, 40));
      }
    }
  }
}

TEST_P(Prisms, AreAsExactAsTheirRoundedCoordinates) {
  expectExact({GetParam().outline, 0, 1, tilted({0, 0, 0}), 0, 6}, 500, 2e-5);
}

INSTANTIATE_TEST_SUITE_P(Faces, Prisms, testing::ValuesIn(shapes()), testing::PrintToStringParamName());

TEST(Faces, MayHaveHundredsOfCorners) {
  Prism gear{{}, 0, 1, tilted({1e6, 0, 0})};
  for (int i = 0; i < 600; ++i) {
    const double angle = i * std::acos(-1.0) / 300, radius = i % 4 < 2 ? 3 : 2;
    gear.outline.push_back({radius * std::cos(angle), radius * std::sin(angle)});
  }
  expectExact(gear, 100);
}

// The cap's only diagonal is an edge of the tetrahedron that stands on it.
TEST(Faces, MayHaveADiagonalThatIsAnotherEdge) {
  const Prism dart{{{0, 0}, {1, 3}, {2, 0}, {1, 7}}};
  const Loaded loaded(dart.text() + "v 0.5 5 3\nv 1.5 5 3\nf 6 8 9\nf 8 6 10\nf 6 9 10\nf 8 10 9\n");
  EXPECT_EQ(loaded.warnings(), "");
  EXPECT_NEAR(loaded.survey.volume.value_or(0), dart.volume() + 4.0 / 3, 1e-9);
  EXPECT_NEAR(loaded.distance({1, 0, 0.5}), dart.distance({1, 0, 0.5}), 1e-5);
  EXPECT_NEAR(loaded.distance({1, 4, 0.75}), -0.25, 1e-5);
}

}  // namespace
}  // namespace mesh_test
