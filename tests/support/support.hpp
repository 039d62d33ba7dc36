// What the GoogleTest suites share.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <gpurt/gpurt.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {

// What the suites' failure handler throws.
struct Refusal : std::runtime_error {
  explicit Refusal(const gpurt::Failure& failure) : runtime_error(failure.message), error(failure.error) {}
  gpurt::Error error;
};

testing::AssertionResult succeeds(gpurt::Error error);
testing::AssertionResult failsWith(gpurt::Error error, gpurt::Error expected, const std::string& detail);
testing::AssertionResult isInvalid(gpurt::Error error, const std::string& detail);
testing::AssertionResult contains(const std::string& text, const std::string& part);
gpurt::MemCacheStats cacheStats();
// False on a small machine, and when GPURT_TEST_SMALL is set for a slow tool such as a sanitizer.
bool hasRoomFor(std::size_t gibibytes);

// The message that reached the failure handler, or "".
template <class Action>
std::string refusalOf(const Action& action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "";
}

template <class T>
std::vector<T> randomValues(std::size_t count, unsigned seed = 1) {
  std::mt19937_64 engine(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(static_cast<double>(engine() >> 11) * 0x1p-52 - 1);
    } else {
      const std::uint64_t bits[4] = {engine(), engine(), engine(), engine()};
      static_assert(sizeof(T) <= sizeof bits);
      __builtin_memcpy(static_cast<void*>(&value), bits, sizeof(T));
    }
  }
  return values;
}

// For output. A plain Buffer may get a block from the cache that still holds an earlier, right result.
template <class T>
gpurt::Buffer<T> scribbledBuffer(std::size_t count) {
  gpurt::Buffer<T> buffer(count);
  GPURT_CHECK(gpurt::memFill(buffer.data(), 0xA5, count * sizeof(T)));
  return buffer;
}

// The documented order of a reduction, written the other way round: neighbours pair up, and an odd one out
// moves up as it is.
template <class T>
T pairwiseSum(std::vector<T> level) {
  while (level.size() > 1) {
    for (std::size_t i = 0; i < level.size(); i += 2)
      level[i / 2] = i + 1 < level.size() ? level[i] + level[i + 1] : level[i];
    level.resize((level.size() + 1) / 2);
  }
  return level.empty() ? 0 : level[0];
}

// 0, and each power of two up to 2^bits with its two neighbours.
std::vector<std::size_t> sizesAroundPowersOfTwo(int bits);

testing::AssertionResult sameBytes(const void* actual, std::size_t actualCount, const void* expected,
                                   std::size_t expectedCount, std::size_t elementBytes);

template <class T>
testing::AssertionResult sameBits(const std::vector<T>& actual, const std::vector<T>& expected) {
  return sameBytes(actual.data(), actual.size(), expected.data(), expected.size(), sizeof(T));
}

}  // namespace test

#define EXPECT_OK(call) EXPECT_TRUE(test::succeeds(call))
#define ASSERT_OK(call) ASSERT_TRUE(test::succeeds(call))
#define EXPECT_INVALID(call, detail) EXPECT_TRUE(test::isInvalid(call, detail))
#define EXPECT_REFUSED(statement, part) EXPECT_TRUE(test::contains(test::refusalOf([&] { statement; }), part))
// Under the default handler.
#define EXPECT_ABORTS(statement, pattern) \
  EXPECT_DEATH((gpurt::setFailureHandler(nullptr), statement), pattern)
#define NEEDS_GPU() \
  if (!gpurt::deviceAvailable()) GTEST_SKIP() << "needs a GPU"
#define NEEDS_HOST_BACKEND() \
  if (gpurt::deviceAvailable()) GTEST_SKIP() << "is about the host back end"
#define NEEDS_UNCHECKED_MODE() \
  if (gpurt_abi_checked() != 0) GTEST_SKIP() << "checked mode changes this on purpose"
#define NEEDS_GIBIBYTES(count) \
  if (!test::hasRoomFor(count)) GTEST_SKIP() << "needs " << (count) << " GiB"
