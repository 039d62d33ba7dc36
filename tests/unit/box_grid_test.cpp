// The way in which a GPU's threads cover a box, with the threads played one after another on the CPU.
#include <gtest/gtest.h>

#include <algorithm>
#include <gpurt/config.hpp>
#include <random>
#include <vector>

namespace {
struct {
  unsigned x, y, z;
} blockIdx, threadIdx;
}  // namespace

#define __device__       // NOLINT(bugprone-reserved-identifier)
#define __forceinline__  // NOLINT(bugprone-reserved-identifier)
#define GPURT_GPU_COMPILE
#include <gpurt/detail/portable/box_grid.hpp>

namespace {

using namespace gpurt::detail;

// Gives whether the launch had tiles.
template <unsigned BlockSize, int Rank>
bool expectEachPointOnce(const Bounds<Rank>& box, unsigned march) {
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
  bool tiled = false;
  launchOverBox(box, BlockSize, march, [&](const BoxLaunch<Rank>& part, const GridSize& grid) {
    tiled = part.layers != 0;
    for (unsigned block = 0; block < grid.x * grid.y * grid.z; ++block) {
      blockIdx = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
      for (threadIdx.x = 0; threadIdx.x < BlockSize; ++threadIdx.x) walkBoxOnDevice<BlockSize>(part, visit);
    }
    return 0;
  });
  EXPECT_TRUE(visits == std::vector<int>(visits.size(), 1))
      << box.size[0] << " x " << box.size[1] << ", rank " << Rank;
  return tiled;
}

template <int Rank>
int tiledAmongRandomBoxes(std::uint64_t mostPoints) {
  std::mt19937 random(Rank);
  const std::uint64_t sizes[] = {1, 2, 3, 4, 7, 16, 34, 63, 64, 130, 256};
  int tiled = 0;
  for (int done = 0; done < 60;) {
    Bounds<Rank> box{};
    for (int axis = 0; axis < Rank; ++axis) {
      box.begin[axis] = (static_cast<std::int64_t>(random() % 9) - 4) * 3000000001;
      box.size[axis] = sizes[random() % std::size(sizes)];
    }
    if (box.points() > mostPoints) continue;
    const unsigned march = 1 + static_cast<unsigned>(done) % 3;
    tiled += (done++ % 2 == 0 ? expectEachPointOnce<128>(box, march) : expectEachPointOnce<192>(box, march))
                 ? 1
                 : 0;
  }
  return tiled;
}

TEST(BoxGrid, VisitsEachPointOnceWithAndWithoutTiles) {
  for (const int tiled : {tiledAmongRandomBoxes<2>(70000), tiledAmongRandomBoxes<3>(70000)}) {
    EXPECT_GT(tiled, 3);
    EXPECT_LT(tiled, 57);
  }
  tiledAmongRandomBoxes<4>(20000);
  tiledAmongRandomBoxes<7>(20000);
}

TEST(BoxGrid, CutsAHugeBoxIntoLaunchesThatEveryVendorTakes) {
  const Bounds<3> boxes[] = {
      {{-5, 0, 0}, {5000000001, 1, 3}}, {{0, 7, -9}, {64, 3000001, 41}}, {{0, 0, 0}, {128, 2, 9000000}}};
  for (const Bounds<3>& box : boxes) {
    std::uint64_t points = 0;
    std::int64_t next[3] = {box.begin[0], box.begin[1], box.begin[2]};
    launchOverBox(box, 1024, 1, [&](const BoxLaunch<3>& part, const GridSize& grid) {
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

}  // namespace
