// Reductions: their order, their bits, and the rules for NaN and empty ranges.
#include <cmath>
#include <gpurt/reduce.hpp>
#include <numeric>

#include "affine_map.hpp"

namespace reduce_test {

template <class T>
struct Load {
  const T* values;
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return values[i]; }
};

template <class T>
struct Product {
  const T *a, *b;
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return a[i] * b[i]; }
};

std::vector<std::size_t> sizes() {
  std::vector<std::size_t> all = test::sizesAroundPowersOfTwo(22);
  all.insert(all.end(), {1000, 12345, 250000, 1000003, 3 * 1024 * 1024 + 77});
  return all;
}

template <class T>
void expectTheDocumentedDotProduct() {
  const auto a = test::randomValues<T>((1 << 22) + 1, 1);
  const auto b = test::randomValues<T>(a.size(), 2);
  std::vector<T> products(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) products[i] = a[i] * b[i];
  const gpurt::Buffer<T> x(a), y(b);
  const Product<T> product{x.data(), y.data()};
  for (const std::size_t n : sizes()) {
    const T expected = test::pairwiseSum(std::vector<T>(products.data(), products.data() + n));
    EXPECT_EQ(gpurt::parallelSum(n, product), expected) << n;
    // Each sum of one term displaces the result that the next call could otherwise find in reused memory.
    gpurt::parallelSum(1, product);
    EXPECT_EQ((gpurt::parallelSum<192, 0>(n, product)), expected) << n;
    gpurt::parallelSum(1, product);
    EXPECT_EQ(gpurt::parallelSum<1024>(n, product), expected) << n;
  }
}

TEST(Reduce, FloatDotProductsHaveTheDocumentedBits) { expectTheDocumentedDotProduct<float>(); }
TEST(Reduce, DoubleDotProductsHaveTheDocumentedBits) { expectTheDocumentedDotProduct<double>(); }

template <class T>
struct AlternatingHarmonic {
  GPURT_HOST_DEVICE T operator()(std::size_t i) const {
    return (i % 2 == 0 ? T{1} : T{-1}) / static_cast<T>(i + 1);
  }
};

TEST(Reduce, FixedInputsKeepTheirBitsAcrossReleases) {
  EXPECT_EQ(gpurt::parallelSum(1000, AlternatingHarmonic<float>{}), 0x1.62a2b2p-1F);
  EXPECT_EQ(gpurt::parallelSum(3000001, AlternatingHarmonic<float>{}), 0x1.62e438p-1F);
  EXPECT_EQ(gpurt::parallelSum(250000, AlternatingHarmonic<double>{}), 0x1.62e3ecd3cde7ep-1);
}

struct Tenth {
  GPURT_HOST_DEVICE float operator()(std::size_t /*i*/) const { return 0.1F; }
};

TEST(Reduce, ALongFloatSumStaysAccurate) {
  NEEDS_GIBIBYTES(0);  // too slow under a sanitizer
  constexpr std::size_t N = (1 << 28) - 3;
  EXPECT_NEAR(gpurt::parallelSum(N, Tenth{}) / (0.1 * N), 1, 1e-5);
}

TEST(Reduce, KeepsTheOrderOfAnOperationThatDoesNotCommute) {
  const auto maps = test::randomMaps((1 << 22) + 1);
  const gpurt::Buffer<test::AffineMap> onDevice(maps);
  const test::AffineMap identity{1, 0};
  const gpurt::Stream stream;
  gpurt::Buffer<test::AffineMap> queued(1);
  for (const std::size_t n : sizes()) {
    const Load<test::AffineMap> load{onDevice.data()};
    const std::vector expected{std::accumulate(maps.data(), maps.data() + n, identity, test::Compose{})};
    gpurt::parallelReduceInto(queued.data(), n, identity, test::Compose{}, load, stream);
    EXPECT_TRUE(test::sameBits({gpurt::parallelReduce(n, identity, test::Compose{}, load)}, expected)) << n;
    EXPECT_TRUE(test::sameBits(queued.download(), expected)) << n;
  }
}

// Large, of an odd size, and without a default constructor.
struct Histogram {
  GPURT_HOST_DEVICE explicit Histogram(int bin) : counts{} {
    if (bin >= 0) counts[bin] = 1;
  }
  GPURT_HOST_DEVICE Histogram operator+(Histogram other) const {
    for (int bin = 0; bin < 37; ++bin)
      other.counts[bin] = static_cast<std::uint16_t>(other.counts[bin] + counts[bin]);
    return other;
  }
  std::uint16_t counts[37];
};

struct Bin {
  int* visits;
  GPURT_HOST_DEVICE Histogram operator()(std::size_t i) const {
    ++visits[i];
    return Histogram(static_cast<int>(i % 37));
  }
};

TEST(Reduce, TakesAnyPlainValueAndCallsTheFunctorOncePerIndex) {
  constexpr std::size_t N = 37 * 30000 + 1;
  gpurt::Buffer<int> visits{std::vector<int>(N)};
  const Histogram total = gpurt::parallelReduce(N, Histogram(-1), gpurt::Plus{}, Bin{visits.data()});
  for (int bin = 0; bin < 37; ++bin) EXPECT_EQ(total.counts[bin], bin == 0 ? 30001 : 30000);
  EXPECT_TRUE(test::sameBits(visits.download(), std::vector<int>(N, 1)));
}

double halfSumByLambdas(std::size_t n) {
  return gpurt::parallelReduce(
      n, 0.0, [] GPURT_HOST_DEVICE(double a, double b) { return a + b; },
      [] GPURT_HOST_DEVICE(std::size_t i) { return static_cast<double>(i) / 2; });
}

TEST(Reduce, TakesLambdas) { EXPECT_EQ(halfSumByLambdas(1001), 250250); }

TEST(Reduce, ExtremesAreExactAndTheFirstOfEqualsWins) {
  const gpurt::Buffer<float> values(std::vector<float>{-2, -1, -2, -1, INFINITY});
  const Load<float> load{values.data()};
  EXPECT_EQ(gpurt::parallelMax(2, load), -1);
  EXPECT_EQ(gpurt::parallelMin(1, Load<float>{values.data() + 4}), INFINITY);
  EXPECT_EQ(gpurt::parallelArgMin(5, load).index, 0U);
  EXPECT_EQ(gpurt::parallelArgMax(4, load).index, 1U);
  EXPECT_EQ(gpurt::parallelArgMax(4, load).value, -1);
}

TEST(Reduce, ExtremesGiveTheFirstNanWhereverItIs) {
  constexpr std::size_t N = 1000003;
  for (const std::size_t place : {std::size_t{0}, N / 2, N - 1}) {
    auto values = test::randomValues<float>(N);
    values[place] = values.back() = NAN;
    const gpurt::Buffer<float> onDevice(values);
    const Load<float> load{onDevice.data()};
    EXPECT_TRUE(std::isnan(gpurt::parallelMin(N, load)));
    EXPECT_TRUE(std::isnan(gpurt::parallelMax(N, load)));
    EXPECT_EQ(gpurt::parallelArgMin(N, load).index, place);
    EXPECT_EQ(gpurt::parallelArgMax(N, load).index, place);
  }
}

TEST(Reduce, AnEmptyRangeGivesTheIdentityAndANegativeOneIsRefused) {
  const Load<float> nothing{nullptr};
  EXPECT_EQ(gpurt::parallelMin(0, nothing), INFINITY);
  EXPECT_EQ(gpurt::parallelMax(0, nothing), -INFINITY);
  EXPECT_EQ(gpurt::parallelArgMin(0, nothing).index, SIZE_MAX);
  EXPECT_REFUSED(gpurt::parallelMin(SIZE_MAX, nothing), "negative");
}

struct One {
  GPURT_HOST_DEVICE double operator()(std::size_t /*i*/) const { return 1; }
};

TEST(ReduceInto, RefusesATargetThatIsTooSmall) {
  gpurt::Buffer<float> small(1);
  EXPECT_REFUSED(
      gpurt::parallelReduceInto(reinterpret_cast<double*>(small.data()), 10, 0.0, gpurt::Plus{}, One{}),
      "past its end");
}

}  // namespace reduce_test
