// The scatter-add: its bits, its error, and what it refuses.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <gpurt/random.hpp>
#include <gpurt/scatter.hpp>
#include <limits>

#include "support.hpp"

namespace scatter_test {

constexpr double NaN = std::numeric_limits<double>::quiet_NaN();

struct Entry {
  std::int64_t cell;
  double value;
};

struct AddEntry {
  const Entry* entries;
  GPURT_HOST_DEVICE void operator()(std::size_t i, const gpurt::Scatter<double>& cells) const {
    cells(entries[i].cell) += entries[i].value;
  }
};

template <class... Rest>
std::vector<double> scattered(const std::vector<Entry>& entries, const std::vector<double>& start,
                              Rest... bound) {
  const gpurt::Buffer<Entry> source(entries);
  gpurt::Buffer<double> cells(start);
  gpurt::parallelScatterAdd(entries.size(), cells, bound..., AddEntry{source.data()});
  return cells.download();
}

// Mostly positive, so that the low words overflow, and of many sizes, so that a double's sum would depend on
// the order. All are multiples of 2^-57, which no unit cuts.
std::vector<Entry> randomEntries(std::size_t count, std::size_t cells) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < count; ++i) {
    gpurt::Random random(1, i);
    const auto cell = static_cast<std::int64_t>(random.below(cells));
    const double value = std::ldexp(random.uniform(), -random.below(5));
    entries.push_back({cell, (i % 9 == 0) == (cell % 2 == 0) ? -value : value});
  }
  return entries;
}

TEST(Scatter, GivesTheExactSumWithinItsRoundingWhateverTheOrder) {
  // Few cells and many, for sums of a block's or a thread's own and for shared ones.
  for (const std::size_t cells : {1U, 100U, 6144U, 400000U}) {
    SCOPED_TRACE(cells);
    std::vector<Entry> entries = randomEntries(400000, cells);
    __extension__ using Wide = __int128;
    std::vector<Wide> exact(cells);
    for (const Entry& entry : entries)
      exact[std::size_t(entry.cell)] += static_cast<std::int64_t>(entry.value * 0x1p57);
    const std::vector<double> zeros(cells), sums = scattered(entries, zeros);
    for (std::size_t cell = 0; cell < cells; ++cell) {
      const double expected = static_cast<double>(exact[cell]) * 0x1p-57;
      ASSERT_NEAR(sums[cell], expected, std::abs(expected) < 32 ? 0 : std::abs(expected) * DBL_EPSILON);
    }
    std::reverse(entries.begin(), entries.end());
    EXPECT_TRUE(test::sameBits(scattered(entries, zeros), sums));
    EXPECT_TRUE(test::sameBits(scattered(entries, zeros, 0.999999999), sums));
  }
}

TEST(Scatter, KeepsItsPrecisionAtEveryScale) {
  for (const double largest : {DBL_MAX / 2, 1.0, 0x1p-1000, 0x1p-1030}) {
    const double small = std::max(std::ldexp(1.0, std::ilogb(largest) - 57), DBL_TRUE_MIN);
    EXPECT_TRUE(
        test::sameBits(scattered({{0, largest}, {0, small}, {0, -largest}, {1, largest}}, {0, largest, -0.0}),
                       {small, 2 * largest, -0.0}));
  }
  EXPECT_TRUE(test::sameBits(
      scattered({{0, DBL_MAX}, {0, DBL_MAX}, {0, -DBL_MAX}, {1, DBL_MAX}, {1, DBL_MAX}}, {0, 0}),
      {DBL_MAX, HUGE_VAL}));
}

TEST(Scatter, BringsNaNAndInfinityToTheirCellsAlone) {
  std::vector<Entry> entries{{0, -NaN},      {1, HUGE_VAL}, {2, -HUGE_VAL}, {3, HUGE_VAL},
                             {3, -HUGE_VAL}, {0, 1},        {1, -1}};
  entries.insert(entries.end(), 1000, {4, 0.25});
  EXPECT_TRUE(
      test::sameBits(scattered(entries, std::vector<double>(5, 1)), {NaN, HUGE_VAL, -HUGE_VAL, NaN, 251}));
  EXPECT_TRUE(test::sameBits(scattered({{0, NaN}, {1, 2}}, {1, 1}, 2.0), {NaN, 3}));
}

TEST(Scatter, RefusesBadValuesAndCellsAndChangesNothing) {
  const std::vector<double> start{1, 2, 3};
  gpurt::Buffer<double> cells(start, "charge");
  const gpurt::Buffer<Entry> entries(std::vector<Entry>{{0, 1}, {2, -5}, {1, HUGE_VAL}, {3, 1}});
  const AddEntry add{entries.data()};
  EXPECT_REFUSED(gpurt::parallelScatterAdd(2, cells, 4.5, add, gpurt::Stream()),
                 "the value -5 for cell (2) is beyond the bound of 4.5");
  EXPECT_REFUSED(gpurt::parallelScatterAdd(3, cells, 5, add), "the value inf for cell (1)");
  EXPECT_REFUSED(gpurt::parallelScatterAdd(4, cells, add),
                 "cell (3) is outside {{0, 3}}, the box of the target \"charge\"");
  EXPECT_REFUSED(gpurt::parallelScatterAdd(1, gpurt::PODSpan<double>(), add), "cell (0) is outside");
  EXPECT_REFUSED(gpurt::parallelScatterAdd(1, cells, -1, add), "must be finite and not negative");
  EXPECT_REFUSED(gpurt::parallelScatterAdd(1, cells, NaN, add), "must be finite and not negative");
  gpurt::parallelScatterAdd(0, cells, add);
  EXPECT_EQ(cells.download(), start);
}

struct MoveAndAdd {
  double* places;
  GPURT_HOST_DEVICE void operator()(std::size_t i, const gpurt::Scatter<float>& cells) const {
    cells(0) -= static_cast<float>(places[i] = -places[i]);
  }
};

TEST(Scatter, CallsItsFunctorOnceOnlyWithABound) {
  gpurt::Buffer<double> places(std::vector<double>(1000, -1));
  gpurt::Buffer<float> cells(std::vector<float>{0.5F});
  gpurt::parallelScatterAdd(1000, cells, 1, MoveAndAdd{places.data()});
  EXPECT_EQ(cells.download()[0], -999.5F);
  EXPECT_EQ(places.download(), std::vector<double>(1000, 1));
  if (!gpurt::deviceAvailable()) {
    EXPECT_REFUSED(gpurt::parallelScatterAdd(1000, cells, MoveAndAdd{places.data()}),
                   "called twice for each index");
  }
}

struct CountCorners {
  GPURT_HOST_DEVICE void operator()(std::int64_t i, std::int64_t j,
                                    const gpurt::Scatter<int, 2>& nodes) const {
    for (int corner = 0; corner < 4; ++corner) nodes(i + corner % 2, j + corner / 2) += 1;
    nodes(-2, 1) -= gpurt::Random(0, 0).below(1000);
  }
};

TEST(Scatter, AssemblesOverABoxIntoPartOfAnArrayInABatch) {
  gpurt::Array<int, 2> counts(gpurt::Box2{{-3, 40}, {0, 30}});
  counts.fill(7);
  const gpurt::Box2 elements{{-1, 30}, {1, 20}}, nodes{{-2, 31}, {1, 21}};
  const gpurt::Stream stream;
  gpurt::Batch batch;
  for (int turn = 0; turn < 4; ++turn)
    batch.run([&] { gpurt::parallelScatterAdd(elements, counts.part(nodes), CountCorners{}); });
  gpurt::parallelScatterAdd(elements, counts.part(nodes), CountCorners{}, stream);
  const gpurt::Array<int, 2> found = counts.mirror();
  const auto touching = [](std::int64_t index, gpurt::Range range) {
    return int{index >= range.begin && index < range.end} + int{index > range.begin && index <= range.end};
  };
  for (std::size_t number = 0; number < found.size(); ++number) {
    const auto [i, j] = pointAt(found.box(), number);
    const int extra = i == -2 && j == 1 ? -399 * 31 * 19 : 0;
    ASSERT_EQ(found(i, j), 7 + 5 * (touching(i, elements.i) * touching(j, elements.j) + extra))
        << i << ' ' << j;
  }
}

}  // namespace scatter_test
