// What makes distances wrong or doubtful is named, with its line, and what does not is passed in silence.
#include "prism.hpp"
#include "support.hpp"

namespace mesh_test {
namespace {

using test::contains;

// Eight lines of vertices, then the bottom, the top and four walls.
Prism box(Vec3d low, Vec3d high, const Frame& frame = {}) {
  return {{{low.x, low.y}, {high.x, low.y}, {high.x, high.y}, {low.x, high.y}}, low.z, high.z, frame};
}

std::string cube(double low = 0, double high = 4) { return box({low, low, low}, {high, high, high}).text(); }

Prism insideOut(Prism prism) {
  std::reverse(prism.outline.begin(), prism.outline.end());
  return prism;
}

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  return text.replace(text.find(part), part.size(), by);
}

std::string refusal(const std::string& text) {
  try {
    static_cast<void>(Loaded(text));
    return "accepted";
  } catch (const std::runtime_error& problem) {
    return problem.what();
  }
}

constexpr const char* Top = "f -4 -3 -2 -1\n";

TEST(Refused, AHole) {
  EXPECT_TRUE(contains(refusal(replaced(cube(), Top, "")),
                       "4 edges, such as the one between vertices 5 and 6 of the face on line 10"));
}

TEST(Refused, AFlippedFace) {
  EXPECT_TRUE(
      contains(refusal(replaced(cube(), Top, "f 8 7 6 5\n")), "of the faces on lines 10 and 11. Reorient"));
}

TEST(Refused, ARepeatedFace) {
  for (const char* again : {"f 6 7 8 5\n", "f 8 7 6 5\n"}) {
    EXPECT_TRUE(contains(refusal(cube() + again), "line 15: the face repeats the one on line 10"));
  }
}

TEST(Refused, ASeam) {
  EXPECT_TRUE(
      contains(refusal(replaced(cube(), Top, "") + "v 2 0 4\nf 5 9 6 7 8\n"),
               "line 10: the mesh is open, as vertex 9 lies on this face's edge between vertices 5 and 6"));
  EXPECT_TRUE(contains(refusal(replaced(cube(), Top, "") + "v 1e-9 0 4\nf 9 6 7 8\n"),
                       "vertices 5 and 9 are close but not equal"));
}

TEST(Refused, AFaceThatCrossesItself) {
  const std::vector<Point> outlines[] = {{{0, 0}, {2, 2}, {2, 0}, {0, 2}},
                                         {{0, 0}, {5, 3}, {5, 0}, {0, 1}},
                                         {{0, 0}, {1, 1}, {2, 2}, {2, 0}, {1, 1}, {0, 2}},
                                         {{0, 3}, {-2, -3}, {3, 1}, {-3, 1}, {2, -3}},
                                         {{0, 0}, {4, 0}, {4, 4}, {3, 4}, {1, -1}, {0, 4}}};
  for (const auto& outline : outlines) {
    const auto onLine = [](std::size_t line) {
      return "line " + std::to_string(line) + ": the face crosses itself. ";
    };
    for (std::size_t first = 0; first < outline.size(); ++first) {
      for (const Frame& frame : {Frame{}, tilted({1e6, 0, 0})}) {
        const std::string text = Prism{outline, 0, 1, frame, first}.text();
        const std::size_t bottom = 2 * outline.size() + 1;
        const std::string message = refusal(text);
        EXPECT_TRUE(contains(message, onLine(bottom)) || contains(message, onLine(bottom + 1)))
            << message << text;
      }
    }
  }
}

TEST(Refused, AShellWhoseFacesAreAllTwoSided) {
  const Prism front = box({5, 0, 0}, {7, 2, 2}, tilted({0, 0, 0}));
  const std::string twoSided = front.text() + insideOut(front).text();
  EXPECT_TRUE(contains(refusal(twoSided), "line 9: the face and all that are joined to it are given twice"));
  EXPECT_TRUE(contains(refusal(cube(20, 24) + twoSided), "line 23: the face and all"));
  const std::string otherDiagonal = replaced(cube(), Top, "f 5 6 8\nf 6 7 8\n");
  EXPECT_TRUE(contains(refusal(otherDiagonal + insideOut(box({0, 0, 0}, {4, 4, 4})).text()), "given twice"));
}

TEST(Refused, ASizeThatFloatsCannotHold) {
  for (const double size : {1e-200, 1e40}) EXPECT_TRUE(contains(refusal(cube(0, size)), "Scale it"));
}

TEST(Warned, OfPartsThatOverlapOrTouch) {
  for (const Frame& frame : {Frame{}, tilted({1e6, 0, 0})}) {
    const Prism bar = box({0, 0, 0}, {20, 1, 1}, frame);
    // The last three hide no triangle's centre.
    for (const Prism& other :
         {box({20, 0, 0}, {21, 1, 1}, frame), box({1, 0.25, 0.25}, {2, 0.75, 0.75}, frame),
          box({1, -1, -1}, {2, 20, 2}, frame), box({1, -1, 0}, {2, 20, 1}, frame),
          box({1, -1, 1}, {2, 20, 2}, frame)}) {
      const Loaded loaded(bar.text() + other.text());
      EXPECT_TRUE(contains(loaded.warnings(), "has the inside on both sides")) << other.text();
      EXPECT_FALSE(loaded.survey.volume);
      const Vec3d outside = frame.place({3, 3, 3});
      EXPECT_NEAR(loaded.distance(outside), std::min(bar.distance(outside), other.distance(outside)), 1e-5);
      EXPECT_LT(loaded.distance(frame.place({1.5, 0.5, 0.5})), 0);
    }
  }
  EXPECT_TRUE(contains(Loaded(cube() + cube(1, 2)).warnings(), "line 23: the face (the first of 6) has"));
}

TEST(Warned, OfAnInsideOutPartThatCrossesAnother) {
  EXPECT_TRUE(contains(Loaded(cube() + insideOut(box({3, 3, 3}, {5, 5, 5})).text()).warnings(),
                       "line 10: the face (the first of 6) crosses a part that is inside out"));
}

TEST(Warned, OfASheet) {
  const Loaded finned(cube() + "v 2 0 8\nf 5 6 9\nf 9 6 5\n");
  EXPECT_TRUE(contains(finned.warnings(), "line 16: the face (the first of 2) lies back to back"));
  EXPECT_NEAR(finned.distance({2, 1, 7}), 1, 1e-5);
  EXPECT_NEAR(Loaded("v 0 0 0\nv 4 0 0\nv 0 4 0\nf 1 2 3\nf 3 2 1\n").distance({1, 1, -2}), 2, 1e-5);
}

TEST(Warned, OfABentFaceWhichHasOneShapeFromEveryCorner) {
  for (Prism prism : {box({0, 0, 0}, {4, 4, 4}), insideOut(box({0, 0, 0}, {4, 4, 4}))}) {
    for (prism.firstCorner = 0; prism.firstCorner < 4; ++prism.firstCorner) {
      const Loaded loaded(replaced(prism.text(), "v 4 4 4", "v 4 4 5"));
      EXPECT_TRUE(contains(loaded.warnings(),
                           "line 10: the face is not flat, which leaves the surface in doubt by up to 0.49"));
      EXPECT_NEAR(loaded.distance({1, 1, 4.5}), 0.5, 1e-5);  // the shorter diagonal leaves this half level
    }
  }
}

TEST(Warned, OfABentConcaveFace) {
  const Prism shape{{{0, 0}, {5, 0}, {5, 4}, {4, 4}, {4, 1}, {1, 1}, {1, 4}, {0, 4}}};
  const Loaded loaded(replaced(shape.text(), "v 5 0 1", "v 5 0 1.2"));
  EXPECT_TRUE(contains(loaded.warnings(), "line 18: the face is not flat"));
  EXPECT_NEAR(loaded.distance({2.5, 3, 1}), 1.5, 1e-5);
}

TEST(Warned, OfATwistedFace) {
  const Prism crossed{{{0, 0}, {5, 3}, {5, 0}, {0, 1}}};
  const std::string text = replaced(replaced(crossed.text(), "v 5 3 1", "v 5 3 1.1"), "v 5 3 0", "v 5 3 0.1");
  EXPECT_TRUE(contains(Loaded(text).warnings(),
                       "line 9: the face (the first of 2) crosses itself or is sharply twisted"));
}

TEST(Warned, OfACrossedFaceThatItsNeighboursCover) {
  const Loaded loaded(replaced(cube(), Top, "") +
                      "v 3 1 4\nv 1 1 4\nf 5 6 10 9\nf 6 7 10\nf 7 8 9 10\nf 8 5 9\n");
  EXPECT_TRUE(contains(loaded.warnings(), "line 16: the face (the first of 2) crosses itself"));
  EXPECT_NEAR(loaded.distance({2, 1, 3.5}), -0.5, 1e-5);
}

void expectSound(const std::string& text, double volume, Vec3d point, double distance) {
  const Loaded loaded(text);
  EXPECT_EQ(loaded.warnings(), "");
  EXPECT_NEAR(loaded.survey.volume.value_or(0), volume, 1e-9);
  EXPECT_NEAR(loaded.distance(point), distance, 1e-5);
}

TEST(Sound, ACavity) { expectSound(cube() + insideOut(box({1, 1, 1}, {3, 3, 3})).text(), 56, {2, 2, 2}, 1); }
TEST(Sound, OnePartOfTwoInsideOut) {
  expectSound(cube() + insideOut(box({5, 0, 0}, {7, 2, 2})).text(), 72, {6, 1, 1}, -1);
}
TEST(Sound, EveryFaceTwiceTheSameWayRound) { expectSound(cube() + cube(), 64, {2, 2, 2}, -2); }
TEST(Sound, PartsThatShareAnEdge) {
  expectSound(cube() + box({4, 4, 0}, {6, 6, 4}).text(), 80, {5, 5, 2}, -1);
}
TEST(Sound, AFaceWithoutArea) {
  expectSound(replaced(cube(), Top, "") + "v 1 0 4\nv 3 0 4\nf 5 9 10 6 7 8\nf 6 10 9 5\n", 64, {2, 1, 3.5},
              -0.5);
}

}  // namespace
}  // namespace mesh_test
