// The three forms of transform.
#include <algorithm>

#include "support.hpp"

namespace transform_test {

template <class T, int Count>
struct Tuple {
  T parts[Count];
};

// Depends on every byte of the input, and sets every byte of the output.
template <class In, class Out>
struct Mix {
  GPURT_HOST_DEVICE Out operator()(const In& in) const {
    unsigned char from[sizeof(In)];
    unsigned char to[sizeof(Out)];
    __builtin_memcpy(from, &in, sizeof from);
    unsigned hash = 1;
    for (const unsigned char byte : from) hash = hash * 31 + byte;
    for (unsigned char& byte : to) byte = static_cast<unsigned char>(hash = hash * 5 + 1);
    Out out;
    __builtin_memcpy(&out, to, sizeof to);
    return out;
  }
};

template <class Pair>
class Transform : public testing::Test {};
using Pairs =
    testing::Types<std::pair<std::uint8_t, std::uint8_t>, std::pair<std::uint8_t, std::int16_t>,
                   std::pair<std::int16_t, std::uint8_t>, std::pair<std::uint8_t, int>, std::pair<int, int>,
                   std::pair<Tuple<int, 3>, int>, std::pair<std::int64_t, Tuple<char, 3>>,
                   std::pair<Tuple<std::int64_t, 3>, std::int64_t>>;
TYPED_TEST_SUITE(Transform, Pairs, );

// The large sizes reach the tile kernel on every GPU.
TYPED_TEST(Transform, MatchesTheStandardLibraryAtEveryAlignment) {
  using In = typename TypeParam::first_type;
  using Out = typename TypeParam::second_type;
  const std::size_t large = gpurt::deviceAvailable() ? 1 << 20 : 1 << 12;
  const auto values = test::randomValues<In>(large + 8);
  const auto guards = test::randomValues<Out>(large + 80, 2);
  const gpurt::Buffer<In> in(values);
  gpurt::Buffer<Out> out(guards.size());
  const std::pair<int, int> offsets[] = {{0, 0}, {1, 0}, {0, 1}, {2, 67}, {3, 3}, {5, 32}};
  for (const std::size_t n :
       {std::size_t{0}, std::size_t{1}, std::size_t{129}, large - 1, large, large + 3}) {
    for (const auto& [from, to] : offsets) {
      out.upload(guards);
      gpurt::transform(Mix<In, Out>{}, gpurt::PODSpan<const In>(in.data() + from, n),
                       gpurt::PODSpan<Out>(out.data() + to, n));
      std::vector<Out> expected = guards;
      std::transform(values.data() + from, values.data() + from + n, expected.data() + to, Mix<In, Out>{});
      ASSERT_TRUE(test::sameBits(out.download(), expected)) << n << " from " << from << " to " << to;
    }
  }
}

TYPED_TEST(Transform, GoesFromHostVectorToHostVector) {
  using In = typename TypeParam::first_type;
  using Out = typename TypeParam::second_type;
  for (const std::size_t n : {0U, 1U, 1000U, 70001U, 1500007U}) {
    const auto in = test::randomValues<In>(n);
    std::vector<Out> out(n);
    std::vector<Out> expected(n);
    std::transform(in.begin(), in.end(), expected.begin(), Mix<In, Out>{});
    gpurt::transform(Mix<In, Out>{}, in, out);
    ASSERT_TRUE(test::sameBits(out, expected));
  }
}

using MixBytes = Mix<std::uint8_t, std::uint8_t>;
using MixInts = Mix<int, int>;

TEST(TransformInPlace, WorksOnBuffersAndVectors) {
  auto values = test::randomValues<std::uint8_t>(3000001);
  auto expected = values;
  std::transform(values.begin(), values.end(), expected.begin(), MixBytes{});
  gpurt::Buffer<std::uint8_t> buffer(values);
  gpurt::transform(MixBytes{}, buffer, buffer);
  gpurt::transform(MixBytes{}, values, values);
  EXPECT_TRUE(test::sameBits(buffer.download(), expected));
  EXPECT_TRUE(test::sameBits(values, expected));
}

struct Weigh {
  GPURT_HOST_DEVICE int operator()(int a, std::uint8_t b) const { return a / 2 - b; }
};

TEST(TransformPairs, CombineTwoInputsAlsoInPlaceAndCheckBoth) {
  for (const std::size_t n : {0U, 1U, 1000U, 2000003U}) {
    auto a = test::randomValues<int>(n);
    const auto b = test::randomValues<std::uint8_t>(n, 2);
    gpurt::Buffer<int> first(a);
    gpurt::transform(Weigh{}, first, gpurt::Buffer<std::uint8_t>(b), first);
    std::transform(a.begin(), a.end(), b.begin(), a.begin(), Weigh{});
    EXPECT_TRUE(test::sameBits(first.download(), a));
    EXPECT_REFUSED(gpurt::transform(Weigh{}, first, gpurt::Buffer<std::uint8_t>(n + 1), first), "same size");
  }
}

// The cache starts empty and keeps every block, so it ends with at least the most that was held at once.
class TransformHostVectors : public testing::Test {
 protected:
  void SetUp() override {
    limit_ = test::cacheStats().device_limit_bytes;
    ASSERT_OK(gpurt::memCacheSetLimit(std::size_t{1} << 40));
    ASSERT_OK(gpurt::memCacheTrim());
  }
  void TearDown() override { EXPECT_OK(gpurt::memCacheSetLimit(limit_)); }

  static void expectTheDocumentedMemory() {
    const gpurt::MemCacheStats held = test::cacheStats();
    const std::size_t mostMebibytes = gpurt::deviceAvailable() ? 48 : 0;
    EXPECT_LE(held.device_cached_bytes >> 20, mostMebibytes);
    EXPECT_LE(held.pinned_cached_bytes >> 20, mostMebibytes);
    // Or the cache has not seen the chunks.
    EXPECT_EQ(held.pinned_cached_bytes != 0, gpurt::deviceAvailable());
  }

 private:
  std::size_t limit_ = 0;
};

template <class T>
struct Same {
  GPURT_HOST_DEVICE T operator()(const T& value) const { return value; }
};

// A GPU works on small elements in pinned memory, and copies large ones to its own.
TEST_F(TransformHostVectors, TakeSmallAndLargeElementsInBoundedMemory) {
  NEEDS_UNCHECKED_MODE();
  using Small = Tuple<std::int64_t, 2>;
  using Large = Tuple<std::int64_t, 8>;
  constexpr std::size_t Bytes = 64 << 20;
  std::vector<Small> small(Bytes / sizeof(Small));
  gpurt::transform(Same<Small>{}, small, small);
  expectTheDocumentedMemory();
  ASSERT_OK(gpurt::memCacheTrim());
  std::vector<Large> large(Bytes / sizeof(Large));
  gpurt::transform(Same<Large>{}, large, large);
  expectTheDocumentedMemory();
}

TEST_F(TransformHostVectors, TakeMoreThanThirtyTwoBitsOfElementsInBoundedMemory) {
  NEEDS_GIBIBYTES(5);
  std::vector<std::uint8_t> values((std::size_t{1} << 32) + 1, 1);
  values.back() = 2;
  gpurt::transform(MixBytes{}, values, values);
  EXPECT_EQ(static_cast<std::size_t>(std::count(values.begin(), values.end(), MixBytes{}(1))),
            values.size() - 1);
  EXPECT_EQ(values.back(), MixBytes{}(2));
  if (gpurt_abi_checked() == 0) expectTheDocumentedMemory();
}

struct TwoArrays {
  explicit TwoArrays(gpurt::MemoryResource& resource) : pool(resource) {
    in.reserveFrom(pool, 2);
    out.reserveFrom(pool, 2);
    const int values[] = {5, 6};
    in.assign(pool.base(), values, 2);
    out.resize(2);
  }
  gpurt::Pool pool;
  gpurt::PODVector<int> in, out;
};

TEST(TransformPool, WritesOneArrayFromAnother) {
  TwoArrays arrays(gpurt::memoryResource());
  arrays.pool.freeze();
  gpurt::transform(MixInts{}, arrays.pool, arrays.in, arrays.out);
  const gpurt::Pool back = gpurt::Pool::mirror(arrays.pool, gpurt::hostMemoryResource());
  EXPECT_EQ(arrays.out.at(back.base(), 1), MixInts{}(6));
}

TEST(TransformDeathTest, RefusesUnfitPools) {
  TwoArrays open(gpurt::memoryResource());
  EXPECT_ABORTS(gpurt::transform(MixInts{}, open.pool, open.in, open.out), "not frozen");
  TwoArrays onHost(gpurt::hostMemoryResource());
  onHost.pool.freeze();
  EXPECT_ABORTS(gpurt::transform(MixInts{}, onHost.pool, onHost.in, onHost.out), "not device-accessible");
  gpurt::Pool small(gpurt::memoryResource(), 100);
  small.reserve(3, 4, 4);
  small.freeze();
  EXPECT_REFUSED(gpurt::transform(MixInts{}, small, open.in, open.out), "end outside");
}

TEST(TransformDeathTest, RefusesUnfitArraysAndChangesNothing) {
  const std::vector<int> values{1, 2, 3, 4};
  gpurt::Buffer<int> buffer(values);
  using Span = gpurt::PODSpan<int>;
  int* data = buffer.data();
  std::vector<int> shorter(3);
  EXPECT_ABORTS(gpurt::transform(MixInts{}, values, shorter), "4 elements and the output 3");
  EXPECT_ABORTS(gpurt::transform(MixInts{}, Span(data, 3), Span(data + 1, 3)), "overlap");
  EXPECT_REFUSED(gpurt::transform(MixInts{}, Span(data, 0), Span(data, 1)), "same size");
  EXPECT_REFUSED(gpurt::transform(MixInts{}, Span(nullptr, 4), buffer), "input is null");
  const Mix<std::uint8_t, int> widen;
  EXPECT_REFUSED(
      gpurt::transform(widen, gpurt::PODSpan<std::uint8_t>(reinterpret_cast<std::uint8_t*>(data), 4), buffer),
      "overlap");
  EXPECT_REFUSED(gpurt::transform(MixInts{}, gpurt::Buffer<int>(4, gpurt::hostMemoryResource()), buffer),
                 "not device-accessible");
  EXPECT_EQ(buffer.download(), values);
}

}  // namespace transform_test
