// The algorithms of the C interface, against the standard library and the scatter-add of C++.
#include <algorithm>
#include <array>
#include <cmath>
#include <gpurt/scatter.hpp>
#include <limits>
#include <numeric>

#include "support.hpp"

namespace {

using gpurt::Buffer;
using test::randomValues;
using test::sameBits;

// Around the tiles of every kernel, and enough for a tile to look back over more than 32 others.
constexpr std::size_t Sizes[] = {0, 1, 2, 33, 4095, 4096, 6145, 12288, 12289, 450001};

template <class T>
void expectScans(gpurt_type type, const std::vector<T>& all) {
  using Limits = std::numeric_limits<T>;
  const T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T initials[] = {0, highest, Limits::has_infinity ? static_cast<T>(-highest) : Limits::lowest()};
  for (const gpurt_reduction reduction : {GPURT_REDUCE_SUM, GPURT_REDUCE_MIN, GPURT_REDUCE_MAX}) {
    std::vector<T> totals{initials[reduction]};
    for (const T value : all) {
      const T last = totals.back();
      totals.push_back(reduction == GPURT_REDUCE_SUM   ? last + value
                       : reduction == GPURT_REDUCE_MIN ? std::min(last, value)
                                                       : std::max(last, value));
    }
    for (const std::size_t n : Sizes) {
      Buffer<T> in(std::vector<T>(all.data(), all.data() + n)), out = test::scribbledBuffer<T>(n);
      ASSERT_OK(gpurt_array_inclusive_scan(out.data(), in.data(), type, n, reduction, nullptr));
      ASSERT_TRUE(sameBits(out.download(), {totals.data() + 1, totals.data() + 1 + n}))
          << n << ", " << reduction;
      ASSERT_OK(gpurt_array_exclusive_scan(in.data(), in.data(), type, n, reduction, nullptr));
      ASSERT_TRUE(sameBits(in.download(), {totals.data(), totals.data() + n})) << n << ", " << reduction;
    }
  }
}

// Whole numbers whose sums are exact in every type, and whose extremes keep changing.
template <class T>
std::vector<T> smallNumbers() {
  std::vector<T> values;
  for (const std::uint8_t random : randomValues<std::uint8_t>(450001)) {
    const int size = 1 + random % (2 + static_cast<int>(values.size() / 15000));
    values.push_back(static_cast<T>(random % 2 == 0 ? size : -size));
  }
  return values;
}

TEST(CAlgorithms, ScansOfEveryTypeAreRunningTotals) {
  expectScans(GPURT_TYPE_I32, smallNumbers<std::int32_t>());
  expectScans(GPURT_TYPE_U32, randomValues<std::uint32_t>(450001));
  expectScans(GPURT_TYPE_I64, smallNumbers<std::int64_t>());
  expectScans(GPURT_TYPE_U64, randomValues<std::uint64_t>(450001));
  expectScans(GPURT_TYPE_F32, smallNumbers<float>());
  expectScans(GPURT_TYPE_F64, smallNumbers<double>());
}

TEST(CAlgorithms, AScanTakesAnyPartOfAnArrayAndLeavesTheRest) {
  std::vector<std::uint32_t> expected(40000, 1);
  Buffer<std::uint32_t> values(expected);
  ASSERT_OK(gpurt_array_inclusive_scan(values.data() + 1, values.data() + 1, GPURT_TYPE_U32, 39998,
                                       GPURT_REDUCE_SUM, nullptr));
  std::iota(expected.begin() + 1, expected.end() - 1, 1U);
  EXPECT_TRUE(sameBits(values.download(), expected));
}

TEST(CAlgorithms, AScanKeepsNaNAndTheSignOfZero) {
  Buffer<double> in(std::vector<double>{-0.0, -0.0, 2, NAN, 5}), out(5);
  ASSERT_OK(gpurt_array_inclusive_scan(out.data(), in.data(), GPURT_TYPE_F64, 5, GPURT_REDUCE_SUM, nullptr));
  EXPECT_TRUE(std::signbit(out.download()[1]));
  ASSERT_OK(gpurt_array_inclusive_scan(out.data(), in.data(), GPURT_TYPE_F64, 5, GPURT_REDUCE_MAX, nullptr));
  EXPECT_EQ(out.download()[2], 2);
  EXPECT_TRUE(std::isnan(out.download()[4]));
}

template <class Key, class Value>
void expectStableSorts(gpurt_type type, std::size_t largest = SIZE_MAX) {
  for (const std::size_t n : Sizes) {
    if (n > largest) break;
    std::vector<Key> keys = randomValues<Key>(n);
    for (std::size_t place = 0; place < n; place += 3) keys[place] = keys[place % 50];
    const std::vector<Value> values = randomValues<Value>(n, 2);
    std::vector<std::size_t> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
    std::vector<Key> sortedKeys(n);
    std::vector<Value> sortedValues(n);
    for (std::size_t place = 0; place < n; ++place) {
      sortedKeys[place] = keys[order[place]];
      sortedValues[place] = values[order[place]];
    }
    Buffer<Key> withValues(keys), alone(keys);
    Buffer<Value> moved(values);
    ASSERT_OK(gpurt_array_sort_by_key(withValues.data(), type, moved.data(), sizeof(Value), n, nullptr));
    ASSERT_OK(gpurt_array_sort_by_key(alone.data(), type, nullptr, 0, n, nullptr));
    ASSERT_TRUE(sameBits(withValues.download(), sortedKeys)) << n;
    ASSERT_TRUE(sameBits(moved.download(), sortedValues)) << n;
    ASSERT_TRUE(sameBits(alone.download(), sortedKeys)) << n;
  }
}

TEST(CAlgorithms, SortsAreStableForEveryKeyAndSizeOfValue) {
  expectStableSorts<std::int32_t, std::uint32_t>(GPURT_TYPE_I32);
  expectStableSorts<std::uint32_t, std::uint8_t>(GPURT_TYPE_U32, 20000);
  expectStableSorts<std::int64_t, std::uint16_t>(GPURT_TYPE_I64, 20000);
  expectStableSorts<std::uint64_t, std::array<char, 3>>(GPURT_TYPE_U64);
  expectStableSorts<float, std::uint64_t>(GPURT_TYPE_F32);
  expectStableSorts<double, std::array<std::uint64_t, 3>>(GPURT_TYPE_F64);
}

TEST(CAlgorithms, ZerosAreEqualKeysAndNaNsGoToTheEnds) {
  Buffer<float> keys(std::vector<float>{0.0F, NAN, -0.0F, INFINITY, -NAN, 0.0F, -INFINITY, -1e-45F});
  Buffer<int> places(std::vector<int>{0, 1, 2, 3, 4, 5, 6, 7});
  ASSERT_OK(gpurt_array_sort_by_key(keys.data(), GPURT_TYPE_F32, places.data(), sizeof(int), 8, nullptr));
  EXPECT_EQ(places.download(), (std::vector<int>{4, 6, 7, 0, 2, 5, 3, 1}));
  EXPECT_TRUE(std::signbit(keys.download()[4]));
}

template <class Element, class Flag>
void expectSelections(gpurt_type flagType) {
  for (const std::size_t n : Sizes) {
    const std::vector<Element> elements = randomValues<Element>(n);
    std::vector<Flag> flags = randomValues<Flag>(n, 2);
    std::vector<Element> expected;
    for (std::size_t place = 0; place < n; ++place) {
      if (flags[place] % 3 == 0) flags[place] = 0;
      if (flags[place] != 0) expected.push_back(elements[place]);
    }
    const std::size_t chosen = expected.size();
    expected.resize(n);
    Buffer<Element> out{std::vector<Element>(n)};
    std::size_t count = 7;
    ASSERT_OK(gpurt_array_select(out.data(), &count, Buffer<Element>(elements).data(), sizeof(Element),
                                 Buffer<Flag>(flags).data(), flagType, n, nullptr));
    ASSERT_EQ(count, chosen);
    ASSERT_TRUE(sameBits(out.download(), expected)) << n;
  }
}

TEST(CAlgorithms, SelectKeepsTheFlaggedElementsInOrder) {
  expectSelections<double, std::uint8_t>(GPURT_TYPE_U8);
  expectSelections<std::array<std::uint16_t, 3>, std::int64_t>(GPURT_TYPE_I64);
}

// On the CPU, so that the same numbers serve every back end.
template <class T>
std::vector<T> sumsByTheRule(std::vector<T> target, const std::vector<T>& values,
                             const std::vector<int>& places) {
  using namespace gpurt::detail;
  ScatterFindings<1> findings{};
  std::vector<std::int64_t> low(target.size()), high(target.size());
  const ScatterSums<T, 1> sums{{target.data(), gpurt::Box1{{0, target.size()}}},
                               ScatterSums<T, 1>::NoBound,
                               &findings,
                               low.data(),
                               high.data()};
  for (const ScatterPass pass : {ScatterPass::Measure, ScatterPass::Nearby}) {
    PendingAdditions pending{};
    ScatterAdder<T, 1> adder(sums, pass, Depositor(low.data(), pending));
    for (std::size_t place = 0; place < values.size(); ++place) adder.add({places[place]}, values[place]);
    if (pass == ScatterPass::Measure) findings.largestExponent = adder.largestExponent;
  }
  for (std::size_t cell = 0; cell < target.size(); ++cell) sums.settle(target[cell], cell);
  return target;
}

template <class T, class Cell>
void expectScatters(gpurt_type type, gpurt_type cellType) {
  constexpr std::size_t Count = 200000;
  constexpr int First = -5;
  const std::vector<T> values = randomValues<T>(Count);
  for (const unsigned cellCount : {1U, 300U, 70000U}) {
    const std::vector<T> before = randomValues<T>(cellCount, 3);
    std::vector<int> places;
    std::vector<Cell> cells;
    std::vector<T> plain = before;
    for (const unsigned random : randomValues<unsigned>(Count, 2)) {
      plain[random % cellCount] += values[places.size()];
      places.push_back(static_cast<int>(random % cellCount));
      cells.push_back(places.back() + First);
    }
    Buffer<T> target(before);
    ASSERT_OK(gpurt_array_scatter_add(target.data(), First, First + static_cast<int>(cellCount),
                                      Buffer<Cell>(cells).data(), cellType, Buffer<T>(values).data(), type,
                                      Count, nullptr));
    if constexpr (std::is_integral_v<T>) {
      EXPECT_TRUE(sameBits(target.download(), plain)) << cellCount;
    } else {
      EXPECT_TRUE(sameBits(target.download(), sumsByTheRule(before, values, places))) << cellCount;
      EXPECT_NEAR(target.download()[0], plain[0], sizeof(T) == 4 ? 0.1 : 1e-9);
    }
  }
}

TEST(CAlgorithms, AScatterAddHasTheSameBitsEverywhere) {
  expectScatters<double, std::int32_t>(GPURT_TYPE_F64, GPURT_TYPE_I32);
  expectScatters<float, std::int64_t>(GPURT_TYPE_F32, GPURT_TYPE_I64);
  expectScatters<std::uint32_t, std::int32_t>(GPURT_TYPE_U32, GPURT_TYPE_I32);
}

TEST(CAlgorithms, ACellOutsideTheTargetChangesNothing) {
  Buffer<double> target(std::vector<double>{1, 2}), values(std::vector<double>{5, 6});
  const Buffer<int> cells(std::vector<int>{1, 3});
  EXPECT_INVALID(gpurt_array_scatter_add(target.data(), 1, 3, cells.data(), GPURT_TYPE_I32, values.data(),
                                         GPURT_TYPE_F64, 2, nullptr),
                 "cell 3 is outside the target, whose cells run from 1 to 2");
  EXPECT_EQ(target.download(), (std::vector<double>{1, 2}));
}

// Counts keys by sorting, adding and scanning, with each call reading what the one before it wrote.
TEST(CAlgorithms, TheyKeepTheirOrderOnAStreamAndInABatch) {
  constexpr std::size_t Count = 30000, Cells = 100;
  Buffer<int> keys(Count), starts(Cells);
  const Buffer<int> ones(std::vector<int>(Count, 1));
  const gpurt::Stream stream;
  gpurt::Batch batch;
  for (unsigned round = 0; round < 8; ++round) {  // often enough to be replayed
    std::vector<int> expected;
    for (const unsigned random : randomValues<unsigned>(Count, round))
      expected.push_back(static_cast<int>(random % Cells));
    keys.upload(expected);
    const auto bin = [&](gpurt_stream* on) {
      ASSERT_OK(gpurt_mem_fill_async(starts.data(), 0, Cells * sizeof(int), on));
      ASSERT_OK(gpurt_array_sort_by_key(keys.data(), GPURT_TYPE_I32, nullptr, 0, Count, on));
      ASSERT_OK(gpurt_array_scatter_add(starts.data(), 0, Cells, keys.data(), GPURT_TYPE_I32, ones.data(),
                                        GPURT_TYPE_I32, Count, on));
      ASSERT_OK(gpurt_array_exclusive_scan(starts.data(), starts.data(), GPURT_TYPE_I32, Cells,
                                           GPURT_REDUCE_SUM, on));
    };
    round == 0 ? bin(stream) : batch.run([&] { bin(nullptr); });
    stream.synchronize();
    std::sort(expected.begin(), expected.end());
    ASSERT_EQ(keys.download(), expected);
    ASSERT_EQ(starts.download()[60],
              std::lower_bound(expected.begin(), expected.end(), 60) - expected.begin());
  }
}

TEST(CAlgorithms, BadArgumentsAreNamed) {
  Buffer<int> a(64), b(64);
  constexpr gpurt_type Int = GPURT_TYPE_I32;
  constexpr gpurt_reduction Sum = GPURT_REDUCE_SUM;
  std::size_t count = 0;
  EXPECT_INVALID(gpurt_array_inclusive_scan(a.data(), nullptr, Int, 64, Sum, nullptr), "`in` is null");
  EXPECT_INVALID(gpurt_array_inclusive_scan(a.data(), b.data(), Int, 65, Sum, nullptr), "past its end");
  EXPECT_INVALID(gpurt_array_inclusive_scan(a.data() + 1, a.data(), Int, 8, Sum, nullptr), "overlap");
  EXPECT_INVALID(gpurt_array_exclusive_scan(a.data(), b.data(), GPURT_TYPE_I16, 8, Sum, nullptr),
                 "holds int16_t");
  EXPECT_INVALID(gpurt_array_exclusive_scan(a.data(), b.data(), Int, 8, 3, nullptr), "`reduction` is 3");
  EXPECT_INVALID(gpurt_array_sort_by_key(a.data(), Int, nullptr, 0, SIZE_MAX, nullptr), "negative");
  EXPECT_INVALID(gpurt_array_sort_by_key(a.data() + 1, GPURT_TYPE_F64, nullptr, 0, 8, nullptr),
                 "multiple of 8");
  EXPECT_INVALID(gpurt_array_sort_by_key(a.data(), Int, b.data(), 0, 8, nullptr), "`value_bytes` is 0");
  EXPECT_INVALID(gpurt_array_sort_by_key(a.data(), Int, a.data(), 4, 8, nullptr), "overlap");
  EXPECT_INVALID(gpurt_array_select(a.data(), &count, a.data(), 4, b.data(), Int, 8, nullptr), "overlap");
  EXPECT_INVALID(gpurt_array_select(a.data(), &count, b.data(), 4, b.data(), GPURT_TYPE_F32, 8, nullptr),
                 "holds float");
  EXPECT_INVALID(gpurt_array_select(a.data(), nullptr, b.data(), 4, b.data(), Int, 8, nullptr),
                 "`count` is null");
  EXPECT_INVALID(gpurt_array_scatter_add(a.data(), 0, 65, b.data(), Int, b.data(), Int, 8, nullptr),
                 "`target`");
  EXPECT_INVALID(gpurt_array_scatter_add(a.data(), 0, 8, b.data(), GPURT_TYPE_U8, b.data(), Int, 8, nullptr),
                 "`cells` holds");
}

}  // namespace
