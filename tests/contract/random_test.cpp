// The generator's fixed values, and its statistics. The seeds are fixed, so no test fails by chance.
#include <array>
#include <cmath>
#include <functional>
#include <gpurt/random.hpp>

#include "support.hpp"

namespace {

using gpurt::Random;
using Words = std::array<std::uint32_t, 4>;

Words nextWords(Random& random) { return {random.bits(), random.bits(), random.bits(), random.bits()}; }

// Salmon, Moraes, Dror and Shaw's definition, with the whole counter in the open.
Words philox(Words counter, std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
    const std::uint64_t a = 0xD2511F53ULL * counter[0], b = 0xCD9E8D57ULL * counter[2];
    counter = {static_cast<std::uint32_t>(b >> 32) ^ counter[1] ^ key[0], static_cast<std::uint32_t>(b),
               static_cast<std::uint32_t>(a >> 32) ^ counter[3] ^ key[1], static_cast<std::uint32_t>(a)};
  }
  return counter;
}

TEST(Random, IsPhiloxWithItsPublishedValues) {
  // The known answers of Random123. The last two would take Random billions of draws to reach.
  const Words ofZeros{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  ASSERT_EQ(philox({}, {}), ofZeros);
  ASSERT_EQ(philox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  ASSERT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));

  Random zeros(0, 0), digits(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x13198a2e);
  EXPECT_EQ(nextWords(zeros), ofZeros);
  for (std::uint32_t block = 0; block < 5; ++block)
    EXPECT_EQ(nextWords(digits),
              philox({0x243f6a88, 0x85a308d3, 0x13198a2e, block}, {0xa4093822, 0x299f31d0}));
}

TEST(Random, MakesItsNumbersFromThoseWordsForGood) {
  EXPECT_EQ(Random(0, 0).uniform(), double(0x6627e8d5e169c58d >> 11) * 0x1p-53);
  EXPECT_EQ(Random(0, 0).uniform<float>(), 0x6627e8 * 0x1p-24F);
  EXPECT_EQ(Random(0, 0).below(1000), 399);
  EXPECT_EQ(Random(0, 0).below(std::uint64_t{1000}), 399U);
  EXPECT_EQ(Random(0, 0).below(std::int64_t{1} << 40), 0xd5e169c58d);
  EXPECT_EQ(Random(0, 0).below(1), 0);
  EXPECT_REFUSED(Random(0, 0).below(0), "the bound is 0; it must be at least 1");
  EXPECT_REFUSED(Random(0, 0).below(-3), "the bound is -3");
}

constexpr std::uint32_t Draws = 1 << 17;

// How many standard deviations Pearson's statistic lies from its mean, for bins that should be equally
// likely.
double chiSquareScore(std::size_t bins, const std::function<std::size_t(std::uint32_t)>& binOf) {
  std::vector<double> counts(bins);
  for (std::uint32_t draw = 0; draw < Draws; ++draw) ++counts.at(binOf(draw));
  const double expected = Draws / double(bins), freedom = double(bins - 1);
  double statistic = 0;
  for (const double count : counts) statistic += (count - expected) * (count - expected) / expected;
  return std::abs(statistic - freedom) / std::sqrt(2 * freedom);
}

std::size_t pairBin(Random a, Random b) {
  return std::size_t(a.uniform() * 32) * 32 + std::size_t(b.uniform() * 32);
}

TEST(Random, ShowsNoTieBetweenNeighbouringIndicesStepsSeedsOrDraws) {
  EXPECT_LT(chiSquareScore(1024, [](auto n) { return pairBin({1, 2 * n}, {1, 2 * n + 1}); }), 4);
  EXPECT_LT(chiSquareScore(1024, [](auto n) { return pairBin({1, n}, {1, n + (1ULL << 32)}); }), 4);
  EXPECT_LT(chiSquareScore(1024, [](auto n) { return pairBin({1, 5, 2 * n}, {1, 5, 2 * n + 1}); }), 4);
  EXPECT_LT(chiSquareScore(1024, [](auto n) { return pairBin({1, n + 1, 0}, {1, n, 1}); }), 4);
  EXPECT_LT(chiSquareScore(1024, [](auto n) { return pairBin({2 * n, 5}, {2 * n + 1, 5}); }), 4);
  Random random(3, 4);
  const auto lowBits = [&](auto) {
    const std::size_t first = random.bits() % 32;
    return first * 32 + random.bits() % 32;
  };
  EXPECT_LT(chiSquareScore(1024, lowBits), 4);
  EXPECT_LT(chiSquareScore(1024, [](auto n) { return std::size_t(Random(1, n).uniform<float>() * 1024); }),
            4);
}

TEST(Random, FavoursNoIntegerBelowAnAwkwardBound) {
  // A remainder would make the lowest third twice as likely, and a plain product every third number.
  const auto thirds = [](auto third) {
    return chiSquareScore(9, [=](auto n) {
      const auto drawn = Random(9, n).below(3 * third);
      return std::size_t{drawn / third * 3 + drawn % 3};
    });
  };
  EXPECT_LT(thirds(std::uint32_t{1} << 30), 4);
  EXPECT_LT(thirds(std::uint64_t{1} << 62), 4);
}

TEST(Random, DrawsFromTheNormalDistribution) {
  const auto quantile = [](double x) { return std::size_t(std::erfc(x / std::sqrt(2)) / 2 * 500); };
  EXPECT_LT(chiSquareScore(500, [&](auto n) { return quantile(Random(5, n).normal()); }), 4);
  EXPECT_LT(chiSquareScore(500, [&](auto n) { return quantile(Random(5, 0, n).normal<float>()); }), 4);
}

}  // namespace
