// Teams: their scratch, their steps, and results that do not depend on their size.
#include <algorithm>
#include <cmath>
#include <gpurt/array.hpp>
#include <gpurt/team.hpp>
#include <numeric>

#include "affine_map.hpp"

namespace team_test {

using gpurt::Team;
using test::AffineMap;

// Every length up to 70, and those around the powers of two at which a team cuts its work.
std::vector<std::size_t> rowLengths() {
  std::vector<std::size_t> lengths = test::sizesAroundPowersOfTwo(13);
  for (std::size_t length = 0; length <= 70; ++length) lengths.push_back(length);
  lengths.insert(lengths.end(), {200, 777, 5000});
  return lengths;
}

struct RowResults {
  double dot, total, least;
  std::int64_t odd;
  AffineMap composed;
};

struct SurveyRow {
  const std::size_t* starts;
  const double* values;
  const AffineMap* maps;
  RowResults* results;
  double* offsets;
  std::int64_t* oddBefore;

  GPURT_HOST_DEVICE void operator()(const Team& team) const {
    const gpurt::Range row{starts[team.index()], starts[team.index() + 1]};
    const auto value = [&](std::int64_t i) { return values[i]; };
    const RowResults own{
        team.sum(row, [&](std::int64_t i) { return values[i] * values[i]; }),
        team.scan(row, value, [&](std::int64_t i, double offset) { offsets[i] = offset; }),
        team.min(row, value),
        team.scan(
            row, [&](std::int64_t i) { return values[i] < 0 ? INT32_MAX : 0; },
            [&](std::int64_t i, std::int64_t offset) { oddBefore[i] = offset; }),
        team.reduce(row, AffineMap{1, 0}, test::Compose{}, [&](std::int64_t i) { return maps[i]; })};
    // The last of these goes to another member than the first, which must have the same results.
    team.forEach(4, [&](std::size_t copy) { results[4 * team.index() + copy] = own; });
  }
};

template <unsigned TeamSize>
void expectThePlainLoopsResults() {
  SCOPED_TRACE(TeamSize);
  std::vector<std::size_t> starts{0};
  for (const std::size_t length : rowLengths()) starts.push_back(starts.back() + length);
  const std::size_t rows = starts.size() - 1, count = starts.back();
  const auto values = test::randomValues<double>(count);
  const auto maps = test::randomMaps(count);

  std::vector<RowResults> expected;
  std::vector<double> offsets(count);
  std::vector<std::int64_t> oddBefore(count);
  for (std::size_t row = 0; row < rows; ++row) {
    RowResults own{0, 0, INFINITY, 0, {1, 0}};
    std::vector<double> squares;
    for (std::size_t i = starts[row]; i < starts[row + 1]; ++i) {
      squares.push_back(values[i] * values[i]);
      offsets[i] = std::exchange(own.total, own.total + values[i]);
      oddBefore[i] = std::exchange(own.odd, own.odd + (values[i] < 0 ? INT32_MAX : 0));
      own.least = std::min(own.least, values[i]);
      own.composed = test::Compose{}(own.composed, maps[i]);
    }
    own.dot = test::pairwiseSum(squares);
    expected.insert(expected.end(), 4, own);
  }

  const gpurt::Buffer<std::size_t> startBuffer(starts);
  const gpurt::Buffer<double> valueBuffer(values);
  const gpurt::Buffer<AffineMap> mapBuffer(maps);
  auto results = test::scribbledBuffer<RowResults>(4 * rows);
  auto offsetBuffer = test::scribbledBuffer<double>(count);
  auto oddBuffer = test::scribbledBuffer<std::int64_t>(count);
  gpurt::parallelForTeams<TeamSize>(rows, 0,
                                    SurveyRow{startBuffer.data(), valueBuffer.data(), mapBuffer.data(),
                                              results.data(), offsetBuffer.data(), oddBuffer.data()});
  EXPECT_TRUE(test::sameBits(results.download(), expected));
  EXPECT_TRUE(test::sameBits(offsetBuffer.download(), offsets));
  EXPECT_TRUE(test::sameBits(oddBuffer.download(), oddBefore));
}

TEST(Teams, ReduceAndScanWithTheSameBitsAtEverySize) {
  expectThePlainLoopsResults<4>();
  expectThePlainLoopsResults<256>();
}

// Reverses a row of doubles through scratch, after a piece of chars that leaves it out of line.
struct Reverse {
  double* rows;
  std::size_t width;

  GPURT_HOST_DEVICE void operator()(const Team& team) const {
    const gpurt::PODSpan<char> marks = team.scratch<char>(3);
    const gpurt::PODSpan<double> copy = team.scratch<double>(width);
    double* const row = rows + team.index() * width;
    team.forEach(3, [&](std::size_t i) { marks[i] = static_cast<char>(i); });
    team.forEach(width, [&](std::size_t i) { copy[i] = row[i]; });
    team.forEach(width, [&](std::size_t i) { row[i] = copy[width - 1 - i] + marks[2]; });
  }
  std::size_t bytes() const { return 3 + width * sizeof(double); }
};

std::vector<double> reversed(std::vector<double> rows, std::size_t width) {
  for (double* row = rows.data(); row != rows.data() + rows.size(); row += width)
    std::reverse(row, row + width);
  for (double& value : rows) value += 2;
  return rows;
}

TEST(Teams, HaveScratchOfTheirOwnUpToTheLimit) {
  const gpurt::Stream stream;
  for (const std::size_t width :
       {std::size_t{1}, std::size_t{37}, std::size_t{1500}, gpurt::MaxScratchBytes / 8 - 1}) {
    constexpr std::size_t Rows = 53;
    const auto values = test::randomValues<double>(Rows * width);
    gpurt::Buffer<double> rows(values);
    const Reverse reverse{rows.data(), width};
    gpurt::parallelForTeams<8>(Rows, reverse.bytes(), reverse, stream);
    gpurt::parallelForTeams<1024>(Rows, gpurt::MaxScratchBytes, reverse, stream);
    EXPECT_TRUE(test::sameBits(rows.download(), reversed(reversed(values, width), width))) << width;
  }
}

TEST(Teams, GetTheirCurrentScratchInABatch) {
  constexpr std::size_t Count = 6000;
  auto expected = test::randomValues<double>(Count);
  gpurt::Buffer<double> rows(expected);
  gpurt::Batch batch;
  for (const std::size_t width : {2U, 2U, 2U, 2U, 3000U, 10U, 1000U, 2U, 3000U}) {
    batch.run([&] {
      const Reverse reverse{rows.data(), width};
      for (int turn = 0; turn < 3; ++turn) {
        gpurt::parallelForTeams<8>(Count / width, reverse.bytes(), reverse);
        expected = reversed(expected, width);
      }
    });
  }
  EXPECT_TRUE(test::sameBits(rows.download(), expected));
}

TEST(Teams, RefuseTooMuchScratchWithTheLimit) {
  EXPECT_REFUSED(gpurt::parallelForTeams<8>(1, gpurt::MaxScratchBytes + 1, Reverse{}),
                 "asks for 48129 bytes of scratch, and the limit on every back end is 48128");
  EXPECT_REFUSED(gpurt::parallelForTeams<8>(0, SIZE_MAX, Reverse{}), "limit on every back end is 48128");
}

TEST(Teams, RefusePiecesBeyondWhatTheyAskedFor) {
  NEEDS_HOST_BACKEND();
  const Reverse reverse{nullptr, 10};
  EXPECT_REFUSED(gpurt::parallelForTeams<8>(5, reverse.bytes() - 1, reverse),
                 "10 elements of 8 bytes do not fit: the loop asked for 82 bytes, of which 79 are left");
}

// A tile with a halo, whose rows are summed by steps inside a step. Then it is scaled by one of its own
// elements.
struct WorkOnTile {
  gpurt::View<double, 2> rowSums;
  double* totals;
  int* tickets;

  GPURT_HOST_DEVICE void operator()(const Team& team) const {
    const gpurt::Box2 box{{-1, 40}, {2, 9}};
    const gpurt::View<double, 2> tile = team.scratch<double>(box);
    const int ticket = team.once([&] { return gpurt::atomicAdd(tickets, 1); });
    team.forEach(box, [&](std::int64_t i, std::int64_t j) { tile(i, j) = double(i + 100 * j + 4); });
    const double pivot = tile(-1, 2) - 201;
    team.forEach(box, [&](std::int64_t i, std::int64_t j) { tile(i, j) /= pivot; });
    team.forEach(box.j, [&](std::int64_t j) {
      rowSums(j, ticket) = team.sum(box.i, [&](std::int64_t i) { return tile(i, j); });
    });
    const auto both =
        team.sum(box, [&](std::int64_t i, std::int64_t j) { return gpurt::Values{tile(i, j), 1}; });
    team.once([&] { totals[team.index()] += both.get<0>() / both.get<1>(); });
  }
};

TEST(Teams, LoopOverBoxesAndInsideTheirOwnSteps) {
  constexpr int Teams = 300;
  gpurt::Array<double, 2> rowSums(gpurt::Box2{{2, 9}, {0, Teams}});
  gpurt::Buffer<double> totals(std::vector<double>(Teams, 1));
  gpurt::Buffer<int> tickets(std::vector<int>{0});
  gpurt::parallelForTeams(Teams, 41 * 7 * sizeof(double), WorkOnTile{rowSums, totals.data(), tickets.data()});
  std::vector<double> expected(rowSums.size());
  for (std::size_t row = 0; row < expected.size(); ++row)
    expected[row] = 41 * (19 + 100 * double(2 + row % 7) + 4) / 2;
  EXPECT_TRUE(test::sameBits(rowSums.download(), expected));
  EXPECT_TRUE(test::sameBits(totals.download(), std::vector<double>(Teams, 1 + (19 + 500 + 4) / 2.0)));
  EXPECT_EQ(tickets.download()[0], Teams);
}

}  // namespace team_test
