// parallelFor in one, two and three dimensions, and atomics.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <gpurt/reduce.hpp>
#include <numeric>

#include "cells.hpp"

namespace loop_test {

struct Count {
  int* visits;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { gpurt::atomicAdd(visits + i, 1); }
};

template <unsigned BlockSize, unsigned MinResidentThreads>
void expectEachIndexOnce(std::size_t n) {
  std::vector<int> expected(n + 1, 1);
  expected.back() = 0;
  gpurt::Buffer<int> visits(std::vector<int>(n + 1));
  gpurt::parallelFor<BlockSize, MinResidentThreads>(n, Count{visits.data()});
  EXPECT_TRUE(test::sameBits(visits.download(), expected));
}

TEST(ParallelFor, VisitsEachIndexOnce) {
  for (const std::size_t n : test::sizesAroundPowersOfTwo(21)) expectEachIndexOnce<128, 384>(n);
}

TEST(ParallelFor, TakesEveryLegalSetting) {
  expectEachIndexOnce<64, 2048>(1000003);
  expectEachIndexOnce<192, 2048>(1000003);
  expectEachIndexOnce<1024, 0>(1000003);
}

TEST(ParallelFor, KeepsATunedSiteExactWhileItTriesAndReportsItsChoice) {
  for (int call = 0; call < 30; ++call)
    expectEachIndexOnce<gpurt::Tuned, gpurt::DefaultMinResidentThreads>(600001);
  char report[1000];
  gpurt::tuningReport(report, sizeof report);
  if (!gpurt::deviceAvailable()) {
    EXPECT_STREQ(report, "");
    return;
  }
  EXPECT_TRUE(test::contains(report, "loop_test.cpp"));
  EXPECT_TRUE(test::contains(report, "n from 524288 to 1048575: <"));
  EXPECT_FALSE(test::contains(report, "still trying"));
}

void writeSquaresByLambda(gpurt::PODSpan<std::size_t> out) {
  gpurt::parallelFor(out.size(), [=] GPURT_HOST_DEVICE(std::size_t i) { out[i] = i * i; });
}

TEST(ParallelFor, TakesLambdas) {
  gpurt::Buffer<std::size_t> squares(4);
  writeSquaresByLambda(squares);
  EXPECT_EQ(squares.download(), (std::vector<std::size_t>{0, 1, 4, 9}));
}

struct Stateful {
  int* out;
  int calls;
  char padding[4000];
  GPURT_HOST_DEVICE void operator()(std::size_t i) { out[i] = ++calls + padding[3999]; }
};

TEST(ParallelFor, GivesEachCallAFreshCopyOfAFunctorThatChangesItself) {
  gpurt::Buffer<int> out(1000);
  Stateful functor{out.data(), 0, {}};
  functor.padding[3999] = 2;
  gpurt::parallelFor(out.size(), functor);
  EXPECT_EQ(out.download(), std::vector<int>(1000, 3));
  EXPECT_EQ(functor.calls, 0);
}

struct Increment {
  std::uint8_t* bytes;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { ++bytes[i]; }
};

struct IsOne {
  const std::uint8_t* bytes;
  GPURT_HOST_DEVICE std::size_t operator()(std::size_t i) const { return bytes[i] == 1 ? 1 : 0; }
};

TEST(ParallelFor, CountsPastThirtyTwoBits) {
  NEEDS_GIBIBYTES(5);
  gpurt::Buffer<std::uint8_t> bytes((std::size_t{1} << 32) + 2);
  for (const std::size_t n : {(std::size_t{1} << 31) + 1, (std::size_t{1} << 32) + 1}) {
    ASSERT_OK(gpurt::memFill(bytes.data(), 0, n + 1));
    gpurt::parallelFor(n, Increment{bytes.data()});
    EXPECT_EQ(gpurt::parallelSum(n + 1, IsOne{bytes.data()}), n);
  }
}

TEST(ParallelForDeathTest, RefusesANegativeCount) {
  EXPECT_ABORTS(gpurt::parallelFor(static_cast<std::size_t>(-1), Count{nullptr}),
                "parallelFor failed at .*loop_test.cpp:[0-9]+.*\n.*negative");
  EXPECT_REFUSED(gpurt::parallelFor(std::size_t{INT32_MAX} * 128 + 1, Count{nullptr}), "above the limit");
}

struct ReadPool {
  gpurt::PODVector<int> vector;
  const void* base;
  int* out;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    out[i] = vector.at(base, i) + vector.bind(base)[i];
  }
};

TEST(ParallelFor, ReadsAPoolThroughItsVectors) {
  gpurt::Pool pool(gpurt::memoryResource());
  gpurt::PODVector<int> vector;
  const int values[] = {1, 2, 3};
  vector.reserveFrom(pool, 3);
  vector.assign(pool.base(), values, 3);
  gpurt::Buffer<int> out(3, gpurt::mappedMemoryResource());
  gpurt::parallelFor(3, ReadPool{vector, pool.base(), out.data()});
  EXPECT_EQ(std::vector<int>(out.data(), out.data() + 3), (std::vector<int>{2, 4, 6}));
}

struct CountPoint {
  int* visits;
  std::int64_t begin[3];
  std::int64_t size[3];
  GPURT_HOST_DEVICE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    gpurt::atomicAdd(visits + ((k - begin[2]) * size[1] + j - begin[1]) * size[0] + i - begin[0], 1);
  }
  GPURT_HOST_DEVICE void operator()(std::int64_t i, std::int64_t j) const { (*this)(i, j, begin[2]); }
};

TEST(Box, VisitsEachPointOnceWhateverItsShapeAndPlace) {
  const std::vector<std::vector<std::int64_t>> shapes{{0, 1, 5},      {1, 1, 1},      {1, 3, 33},
                                                      {31, 65, 129},  {1, 2, 131072}, {1, 1, 9000001},
                                                      {2, 3, 600000}, {1, 1025, 1023}};
  for (std::vector<std::int64_t> size : shapes) {
    std::sort(size.begin(), size.end());
    do {
      const std::int64_t x = -7, y = -(std::int64_t{1} << 40), z = INT64_MAX - size[2];
      const auto points = static_cast<std::size_t>(size[0] * size[1] * size[2]);
      gpurt::Buffer<int> visits{std::vector<int>(points)};
      const CountPoint count{visits.data(), {x, y, z}, {size[0], size[1], size[2]}};
      gpurt::parallelFor(gpurt::Box3{{x, x + size[0]}, {y, y + size[1]}, {z, z + size[2]}}, count);
      if (size[2] == 1) gpurt::parallelFor<192>(gpurt::Box2{{x, x + size[0]}, {y, y + size[1]}}, count);
      EXPECT_TRUE(test::sameBits(visits.download(), std::vector<int>(points, size[2] == 1 ? 2 : 1)))
          << size[0] << " x " << size[1] << " x " << size[2];
    } while (std::next_permutation(size.begin(), size.end()));
  }
}

TEST(Box, IsEmptyWhenReversedAndRefusedWhenItsSizeOverflows) {
  EXPECT_EQ(test::refusalOf([] { gpurt::parallelFor(gpurt::Box2{{5, 2}, {3, -3}}, CountPoint{}); }), "");
  const gpurt::Range huge{0, std::int64_t{1} << 32};
  EXPECT_REFUSED(gpurt::parallelFor(gpurt::Box3{huge, huge, huge}, CountPoint{}), "above the limit");
}

template <class T>
struct Contend {
  T* cells;  // sum, least, greatest, token, sum by compare-exchange
  T* tokens;

  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    const auto value = static_cast<T>(i) + 1;
    gpurt::atomicAdd(cells, 2);
    gpurt::atomicMin(cells + 1, std::is_signed_v<T> ? T{0} - value : value);
    gpurt::atomicMax(cells + 2, value);
    tokens[i] = gpurt::atomicExchange(cells + 3, value);
    for (T seen = 0, found = 0; (found = gpurt::atomicCompareExchange(cells + 4, seen, seen + 1)) != seen;)
      seen = found;
  }
};

template <class T>
void expectEveryUpdate(const std::vector<T>& cells, std::vector<T> tokens) {
  const auto n = static_cast<T>(tokens.size());
  EXPECT_EQ(cells, (std::vector<T>{2 * n, std::is_signed_v<T> ? T{0} - n : 1, n, cells[3], n}));
  tokens.push_back(cells[3]);
  std::sort(tokens.begin(), tokens.end());
  std::vector<T> all(tokens.size());
  std::iota(all.begin(), all.end(), T{0});
  EXPECT_TRUE(test::sameBits(tokens, all));
}

template <class T>
class Atomics : public testing::Test {};
using AtomicTypes = testing::Types<int, unsigned, std::int64_t, std::uint64_t, long long, float, double>;
TYPED_TEST_SUITE(Atomics, AtomicTypes, );

TYPED_TEST(Atomics, LoseNoUpdate) {
  using T = TypeParam;
  gpurt::Buffer<T> cells(std::vector<T>{0, 9, 0, 0, 0});
  gpurt::Buffer<T> tokens(3000);
  gpurt::parallelFor(tokens.size(), Contend<T>{cells.data(), tokens.data()});
  expectEveryUpdate(cells.download(), tokens.download());
}

template <class T>
void contendOnThreads() {
  constexpr int Threads = 4;
  std::vector<T> cells{0, 9, 0, 0, 0}, tokens(1 << 18);
  const Contend<T> contend{cells.data(), tokens.data()};
  std::atomic<int> absent{Threads};
  test::onThreads(Threads, [&](int thread) {
    for (--absent; absent != 0;) continue;
    for (auto i = static_cast<std::size_t>(thread); i < tokens.size(); i += Threads) contend(i);
  });
  expectEveryUpdate(cells, tokens);
}

// On the CPU a short loop is over before a second thread has joined it.
TEST(Threads, LoseNoAtomicUpdate) {
  contendOnThreads<int>();
  contendOnThreads<double>();
}

struct OfferNan {
  float* cells;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    gpurt::atomicMin(cells, i == 5 ? NAN : 1.0F);
    gpurt::atomicMax(cells + 1, i == 5 ? NAN : 1.0F);
  }
};

TEST(Atomic, MinAndMaxKeepNan) {
  gpurt::Buffer<float> cells(std::vector<float>{0, 0});
  gpurt::parallelFor(100, OfferNan{cells.data()});
  for (const float cell : cells.download()) EXPECT_TRUE(std::isnan(cell));
}

}  // namespace loop_test
