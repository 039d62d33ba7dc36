// The way in which a GPU's threads cover a box, with the threads played one after another on the CPU.
#include <gtest/gtest.h>

#include <algorithm>
#include <gpurt/config.hpp>
#include <random>
#include <vector>

namespace {
struct {
  unsigned x, y, z;
} blockIdx, blockDim, threadIdx;
}  // namespace

#define __device__              // NOLINT(bugprone-reserved-identifier)
#define __forceinline__ inline  // NOLINT(bugprone-reserved-identifier)
#define GPURT_GPU_COMPILE
#include <gpurt/detail/portable/box_grid.hpp>

namespace {

using namespace gpurt::detail;

struct Shapes {
  int tiled = 0;
  int widened = 0;
  int inStep = 0;
};

template <int Rank>
void expectEachPointOnce(const Bounds<Rank>& box, const BoxLimits& limits, Shapes& shapes) {
  std::vector<int> visits(box.points());
  const auto visit = [&](const std::int64_t* at) {
    std::uint64_t number = 0;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      const auto offset = static_cast<std::uint64_t>(at[axis] - box.begin[axis]);
      ASSERT_LT(offset, box.size[axis]);
      number = number * box.size[axis] + offset;
    }
    ++visits[number];
  };
  launchOverBox(box, limits, [&](const BoxLaunch<Rank>& part, const GridSize& grid) {
    EXPECT_LE(grid.threads, limits.mostThreads);
    shapes.tiled += part.tiled;
    shapes.widened += grid.threads != limits.threads ? 1 : 0;
    shapes.inStep += part.inStep;
    blockDim = {grid.threads, 1, 1};
    for (unsigned block = 0; block < grid.x * grid.y * grid.z; ++block) {
      blockIdx = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
      for (threadIdx.x = 0; threadIdx.x < grid.threads; ++threadIdx.x) walkBoxOnDevice(part, visit);
    }
    return 0;
  });
  EXPECT_TRUE(visits == std::vector<int>(visits.size(), 1))
      << box.size[0] << " x " << box.size[1] << ", rank " << Rank;
}

template <int Rank>
Shapes playRandomBoxes(std::uint64_t mostPoints) {
  std::mt19937 random(Rank);
  const std::uint64_t sizes[] = {1, 2, 3, 4, 7, 16, 34, 63, 130, 256, 315};
  Shapes shapes;
  for (unsigned done = 0; done < 96;) {
    Bounds<Rank> box{};
    for (int axis = 0; axis < Rank; ++axis) {
      box.begin[axis] = (static_cast<std::int64_t>(random() % 9) - 4) * 3000000001;
      box.size[axis] = sizes[random() % std::size(sizes)];
    }
    if (box.points() > mostPoints) continue;
    const unsigned march = 1 + done % MarchOfLightFunctors;
    expectEachPointOnce(box, done++ % 3 == 0 ? BoxLimits{192, 192, march} : BoxLimits{128, 256, march},
                        shapes);
  }
  return shapes;
}

TEST(BoxGrid, VisitsEachPointOnceInEveryShapeOfLaunch) {
  const Shapes cubes = playRandomBoxes<3>(70000);
  EXPECT_GT(cubes.tiled, 3);
  for (const Shapes& shapes :
       {playRandomBoxes<2>(70000), cubes, playRandomBoxes<4>(20000), playRandomBoxes<7>(20000)}) {
    EXPECT_GT(shapes.widened, 3);
    EXPECT_GT(shapes.inStep, 3);
  }
}

TEST(BoxGrid, CutsAHugeBoxIntoLaunchesThatEveryVendorTakes) {
  const Bounds<3> boxes[] = {{{-5, 0, 0}, {5000000001, 1, 3}},
                             {{0, 7, -9}, {64, 3000001, 41}},
                             {{0, 0, 0}, {128, 2, 9000000}},
                             {{0, 7, -9}, {256, 3000001, 11}},
                             {{0, 0, 0}, {256, 16, 900000}}};
  for (const Bounds<3>& box : boxes) {
    std::uint64_t points = 0;
    std::int64_t next[3] = {box.begin[0], box.begin[1], box.begin[2]};
    launchOverBox(box, {1024, 1024, 1}, [&](const BoxLaunch<3>& part, const GridSize& grid) {
      EXPECT_LE(std::uint64_t{grid.x} * grid.y * grid.z * 1024, FewPoints);
      EXPECT_LE(std::max(grid.y, grid.z), 65535U);
      const std::uint64_t size[] = {part.columns.size[0], part.columns.size[1], part.depth};
      EXPECT_TRUE(std::equal(next, next + 3, part.begin));
      points += size[0] * size[1] * size[2];
      std::uint64_t offsets[3];
      box.offsetsOf(points, offsets);
      for (int axis = 0; axis < 3; ++axis) next[axis] = indexAt(box.begin[axis], offsets[axis]);
      return 0;
    });
    EXPECT_EQ(points, box.points());
  }
}

TEST(RowOfInts, WrapsWhereTheCallWould) {
  std::vector<int> visited;
  forEachInRow<true>(INT32_MAX - 1, std::int64_t{INT32_MAX} + 3, [&](int i) { visited.push_back(i); });
  EXPECT_EQ(visited, (std::vector<int>{INT32_MAX - 1, INT32_MAX, INT32_MIN, INT32_MIN + 1}));
}

TEST(Plane, LocatesItsPointsAsTheBoxDoes) {
  const BoxPoints<4> points = pointsOf(Bounds<4>{{-3, 5000000000, 7, -1}, {5, 3, 2, 4}});
  for (std::uint64_t anchor = 0; anchor < points.count(); ++anchor) {
    const Plane<4> plane = points.pieceOf(anchor);
    ASSERT_EQ(plane.end, anchor / 15 * 15 + 15);
    for (std::uint64_t number = anchor; number < plane.end; ++number) {
      std::int64_t at[4];
      plane.locate(number, at);
      const auto n = static_cast<std::int64_t>(number);
      const std::int64_t expected[] = {n % 5 - 3, n / 5 % 3 + 5000000000, n / 15 % 2 + 7, n / 30 - 1};
      ASSERT_TRUE(std::equal(at, at + 4, expected)) << number;
    }
  }
}

TEST(Numbering, DividesExactlyUpToItsLimit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const std::uint64_t power = std::uint64_t{1} << trial % 32;
    const std::uint64_t divisor =
        trial < 64 ? power + (trial >= 32 && power < FewPoints ? 1 : 0) : 1 + random() % power;
    const Numbering<2> numbering = numberingOf<2>({divisor, 1});
    const std::uint64_t lastMultiple = (FewPoints - 1) / divisor * divisor;
    for (const std::uint64_t number :
         {FewPoints - 1, lastMultiple, (lastMultiple - 1) % FewPoints, random() % FewPoints}) {
      unsigned offsets[2];
      numbering.offsetsOf(static_cast<unsigned>(number), offsets);
      ASSERT_EQ(offsets[1], number / divisor) << number << " / " << divisor;
      ASSERT_EQ(offsets[0], number % divisor);
    }
  }
}

TEST(Numbering, AgreesWithDivisionOnEveryAxisOfALargestBox) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    Bounds<4> box{{}, {1 + random() % 1290, 1 + random() % 1290, 1 + random() % 1290, 1}};
    box.size[3] = FewPoints / box.points();
    const std::uint64_t lastSlab = box.points() - box.points() / box.size[3];
    for (const std::uint64_t number : {box.points() - 1, lastSlab, (lastSlab - 1) % box.points()}) {
      unsigned offsets[4];
      std::uint64_t divided[4];
      numberingOf(box.size).offsetsOf(static_cast<unsigned>(number), offsets);
      box.offsetsOf(number, divided);
      ASSERT_TRUE(std::equal(offsets, offsets + 4, divided)) << number;
    }
  }
}

}  // namespace
