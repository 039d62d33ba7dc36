// Scan, sort, select and ordered queries, against the standard library.
#include <algorithm>
#include <array>
#include <cmath>
#include <gpurt/algorithm.hpp>
#include <numeric>

#include "affine_map.hpp"

// Names that a program of 1.0 may have for itself, beside <gpurt/algorithm.hpp>.
struct Layout;
struct Array;
void grow(), gather(), sort();
namespace own_names {
using namespace gpurt;
using Types = std::pair<Layout*, Array*>;
using Functions = decltype(std::array{&grow, &gather, &sort});
}  // namespace own_names

namespace algorithm_test {

using test::AffineMap;

TEST(Scan, KeepsTheOrderOfAnOperationThatDoesNotCommute) {
  const gpurt::Stream stream;
  for (const std::size_t n : test::sizesAroundPowersOfTwo(20)) {
    const auto maps = test::randomMaps(n);
    std::vector<AffineMap> inclusive(n), exclusive(n);
    std::inclusive_scan(maps.begin(), maps.end(), inclusive.begin(), test::Compose{});
    std::exclusive_scan(maps.begin(), maps.end(), exclusive.begin(), AffineMap{3, 4}, test::Compose{});
    gpurt::Buffer<AffineMap> in(maps), out = test::scribbledBuffer<AffineMap>(n);
    gpurt::inclusiveScan(in, out, test::Compose{}, stream);
    gpurt::exclusiveScan(in, in, {3, 4}, test::Compose{});
    ASSERT_TRUE(test::sameBits(out.download(), inclusive));
    ASSERT_TRUE(test::sameBits(in.download(), exclusive));
  }
}

TEST(Scan, AddsByDefaultAndWorksInPlace) {
  auto values = test::randomValues<std::uint8_t>(100000);
  gpurt::Buffer<std::uint8_t> buffer(values);
  gpurt::inclusiveScan(buffer, buffer, gpurt::Stream());
  std::inclusive_scan(values.begin(), values.end(), values.begin(), gpurt::Plus{});
  EXPECT_TRUE(test::sameBits(buffer.download(), values));
  EXPECT_REFUSED(gpurt::inclusiveScan(buffer, gpurt::Buffer<std::uint8_t>(3)), "same size");
}

#ifdef GPURT_GPU_COMPILE
__global__ void neverStarts() {}

TEST(Scan, LeavesTheApplicationItsOwnError) {
  NEEDS_GPU();
#ifdef __HIP__
  if (HIP_VERSION_MAJOR < 7) GTEST_SKIP() << "any call of this HIP clears the last error";
#endif
  for (const gpurt::Stream& stream :
       {gpurt::Stream(), gpurt::Stream::wrap(GPURT_DETAIL_VENDOR(StreamPerThread))}) {
    gpurt::Buffer<std::uint8_t> buffer(200);
    ASSERT_OK(gpurt::memFillAsync(buffer.data(), 1, buffer.size(), stream));
    neverStarts<<<1, 4096>>>();
    gpurt::inclusiveScan(buffer, buffer, stream);
    EXPECT_NE(GPURT_DETAIL_VENDOR(GetLastError)(), 0);
    EXPECT_EQ(buffer.download().back(), 200);
  }
}
#endif

template <class Key>
void expectAStableSort(const std::vector<Key>& keys, const std::vector<std::uint32_t>& order,
                       gpurt_stream* stream) {
  std::vector<std::uint32_t> places(keys.size());
  std::iota(places.begin(), places.end(), 0U);
  std::vector<Key> sorted(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) sorted[i] = keys[order[i]];
  gpurt::Buffer<Key> keyBuffer(keys);
  gpurt::Buffer<std::uint32_t> placeBuffer(places);
  gpurt::sortByKey(keyBuffer, placeBuffer, stream);
  EXPECT_TRUE(test::sameBits(keyBuffer.download(), sorted));
  EXPECT_TRUE(test::sameBits(placeBuffer.download(), order));
}

template <class Key>
void expectAsStableSort(int bits) {
  const gpurt::Stream stream;
  for (const std::size_t n : test::sizesAroundPowersOfTwo(bits)) {
    const auto keys = test::randomValues<Key>(n);
    std::vector<std::uint32_t> order(n);
    std::iota(order.begin(), order.end(), 0U);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
    expectAStableSort(keys, order, n % 2 == 0 ? static_cast<gpurt_stream*>(stream) : nullptr);
  }
}

TEST(Sort, IsStableForSignedBytes) { expectAsStableSort<std::int8_t>(18); }
TEST(Sort, OrdersDoubles) { expectAsStableSort<double>(17); }

TEST(Sort, PutsANanBeyondTheInfinityOfItsSign) {
  const double nan = std::nan("");
  expectAStableSort<double>({nan, 1, -HUGE_VAL, std::copysign(nan, -1), HUGE_VAL}, {3, 2, 1, 4, 0}, nullptr);
}

TEST(Sort, RefusesArraysThatDifferInSizeOrOverlap) {
  gpurt::Buffer<std::uint32_t> keys(4), values(3);
  EXPECT_REFUSED(gpurt::sortByKey(keys, values), "same size");
  EXPECT_REFUSED(gpurt::sortByKey(keys, keys), "overlap");
}

TEST(Sort, SortsKeysAloneAndIntoAnOrderForSeveralArrays) {
  const gpurt::Stream stream;
  for (const std::size_t n : {0U, 1U, 33U, 5000U, 100001U}) {
    std::vector<std::uint32_t> keys = test::randomValues<std::uint32_t>(n), expected(n);
    for (std::uint32_t& key : keys) key &= 0xf000000f;
    std::iota(expected.begin(), expected.end(), 0U);
    std::stable_sort(expected.begin(), expected.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
    const auto maps = test::randomMaps(n);
    std::vector<AffineMap> movedMaps(n);
    for (std::size_t i = 0; i < n; ++i) movedMaps[i] = maps[expected[i]];

    gpurt::Buffer<std::uint32_t> keyBuffer(keys), order(n), gathered(n);
    gpurt::Buffer<AffineMap> mapBuffer(maps);
    gpurt::sortIndices(keyBuffer, order, stream);
    gpurt::gatherByIndex(order, keyBuffer, gathered, stream);
    gpurt::permuteByIndex(order, mapBuffer, stream);
    ASSERT_TRUE(test::sameBits(keyBuffer.download(), keys));
    gpurt::Batch().run([&] { gpurt::sortKeys(keyBuffer); });
    std::sort(keys.begin(), keys.end());
    ASSERT_TRUE(test::sameBits(order.download(), expected));
    ASSERT_TRUE(test::sameBits(mapBuffer.download(), movedMaps));
    ASSERT_TRUE(test::sameBits(gathered.download(), keys));
    ASSERT_TRUE(test::sameBits(keyBuffer.download(), keys));
  }
}

// It counts the keys that were never in the array, which a comparator may well use as indices.
struct HigherInTable {
  const std::int8_t* table;
  std::uint32_t size;
  int* strays;

  GPURT_HOST_DEVICE bool operator()(std::uint32_t a, std::uint32_t b) const {
    if (a - 1 < size && b - 1 < size) return table[a - 1] > table[b - 1];
    gpurt::atomicAdd(strays, 1);
    return false;
  }
};

TEST(Sort, IsStableWithAComparatorAndShowsItOnlyTheKeys) {
  gpurt::Buffer<int> strays(std::vector<int>{0});
  for (const std::uint32_t n : {0U, 1U, 33U, 5000U, 100001U}) {
    const auto table = test::randomValues<std::int8_t>(n);
    std::vector<std::uint32_t> keys(n);
    std::iota(keys.begin(), keys.end(), 1U);
    const gpurt::Buffer<std::int8_t> tableBuffer(table);
    const HigherInTable higher{tableBuffer.data(), n, strays.data()};
    gpurt::Buffer<std::uint32_t> alone(keys), paired(keys), values(keys), order(n);
    gpurt::sortIndices(alone, order, higher);
    gpurt::sortKeys(alone, higher, gpurt::Stream());
    gpurt::sortByKey(paired, values, higher);
    std::stable_sort(keys.begin(), keys.end(), HigherInTable{table.data(), n, nullptr});
    ASSERT_TRUE(test::sameBits(alone.download(), keys));
    ASSERT_TRUE(test::sameBits(paired.download(), keys));
    ASSERT_TRUE(test::sameBits(values.download(), keys));
    for (std::uint32_t& key : keys) --key;
    ASSERT_TRUE(test::sameBits(order.download(), keys));
  }
  EXPECT_EQ(strays.download()[0], 0);
}

TEST(Sort, RefusesAnOrderThatDoesNotFit) {
  gpurt::Buffer<std::uint32_t> order(std::vector<std::uint32_t>{1, 2}), two(std::vector<std::uint32_t>{5, 6}),
      three(3);
  EXPECT_REFUSED(gpurt::sortIndices(three, order), "same size");
  EXPECT_REFUSED(gpurt::permuteByIndex(order, three), "the order has 2 entries and the array to write 3");
  EXPECT_REFUSED(gpurt::gatherByIndex(order, two, two), "use permuteByIndex()");
  EXPECT_REFUSED(gpurt::permuteByIndex(order, order), "overlap");
  if (gpurt::deviceAvailable()) return;
  EXPECT_REFUSED(gpurt::permuteByIndex(order, two),
                 "entry 1 of the order is 2, and the array has 2 elements");
  EXPECT_EQ(two.download(), (std::vector<std::uint32_t>{5, 6}));
}

template <class T>
struct ElementOf {
  const T* elements;
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return elements[i]; }
};

TEST(Bins, GroupIndicesInTheirOrderAndPutStraysLast) {
  for (const auto& [n, cells] : {std::pair{0U, 3}, {10U, 0}, {1000U, 1}, {100000U, 256}, {5000U, 70000}}) {
    std::vector<int> cellOf = test::randomValues<int>(n);
    std::vector<std::vector<std::uint32_t>> bins(std::size_t(cells) + 1);
    for (std::uint32_t i = 0; i < n; ++i) {
      cellOf[i] = (cellOf[i] & INT32_MAX) % (cells + 3) - 1;
      bins[std::size_t(cellOf[i] < 0 ? cells : std::min(cellOf[i], cells))].push_back(i);
    }
    std::vector<std::uint32_t> expected, expectedStarts;
    for (const auto& bin : bins) {
      expectedStarts.push_back(static_cast<std::uint32_t>(expected.size()));
      expected.insert(expected.end(), bin.begin(), bin.end());
    }
    const gpurt::Buffer<int> cellBuffer(cellOf);
    gpurt::Buffer<std::uint32_t> order(n), starts(bins.size());
    gpurt::Batch().run([&] { gpurt::binByCell(ElementOf<int>{cellBuffer.data()}, order, starts); });
    ASSERT_TRUE(test::sameBits(order.download(), expected));
    ASSERT_TRUE(test::sameBits(starts.download(), expectedStarts));
  }
  gpurt::Buffer<std::uint32_t> order(4), none;
  EXPECT_REFUSED(gpurt::binByCell(ElementOf<int>{}, order, none), "one more than there are cells");
  EXPECT_REFUSED(gpurt::binByCell(ElementOf<int>{}, order, order), "overlap");
}

// It adds, so that a second call for an index would show.
template <class T>
struct AddOffset {
  T* offsets;
  GPURT_HOST_DEVICE void operator()(std::size_t i, T offset) const { offsets[i] += offset; }
};

TEST(FunctorScan, WidensIntegersAndReturnsTheTotal) {
  const gpurt::Stream stream;
  gpurt::Buffer<std::int64_t> onDevice(1);
  for (const std::size_t n : test::sizesAroundPowersOfTwo(18)) {
    std::vector<int> counts = test::randomValues<int>(n);
    for (int& count : counts) count = count / 2 + (1 << 29);
    std::vector<std::int64_t> twice(n);
    std::int64_t total = 0;
    for (std::size_t i = 0; i < n; ++i) twice[i] = 2 * std::exchange(total, total + counts[i]);
    const gpurt::Buffer<int> in(counts);
    gpurt::Buffer<std::int64_t> offsets{std::vector<std::int64_t>(n)};
    const AddOffset<std::int64_t> add{offsets.data()};
    onDevice.fill(-1);
    gpurt::parallelScanInto(onDevice.data(), n, ElementOf<int>{in.data()}, add, stream);
    ASSERT_EQ(gpurt::parallelScan(n, ElementOf<int>{in.data()}, add), total);
    ASSERT_EQ(onDevice.download()[0], total);
    ASSERT_TRUE(test::sameBits(offsets.download(), twice));
  }
}

// The documented order, for `count` values that are summed in parts of the sizes from `sizes` on. Gives their
// total.
float scanInParts(float* values, std::size_t count, const std::size_t* sizes) {
  float total = 0;
  for (std::size_t first = 0; first < count; first += *sizes) {
    const std::size_t length = std::min(*sizes, count - first);
    const float ofPart =
        *sizes == 1 ? std::exchange(values[first], 0.0F) : scanInParts(values + first, length, sizes + 1);
    for (std::size_t i = first; i < first + length; ++i) values[i] += total;
    total += ofPart;
  }
  return total;
}

TEST(FunctorScan, AddsFloatsInOneOrderWhoseOffsetsNeverFall) {
  for (const auto& [n, piece] : {std::pair{1U, 512U}, {700U, 512U}, {4200001U, 1024U}}) {
    std::vector<float> values = test::randomValues<float>(n);
    for (float& value : values) value = std::abs(value * value * value);
    gpurt::Buffer<float> inPlace(values);
    std::vector<float> offsets = values;
    const std::size_t sizes[] = {piece, 512, 16, 1};
    const float total = scanInParts(offsets.data(), n, sizes);
    ASSERT_TRUE(std::is_sorted(offsets.begin(), offsets.end()));
    for (std::size_t i = 0; i < n; ++i) values[i] += offsets[i];
    EXPECT_EQ(gpurt::parallelScan(n, ElementOf<float>{inPlace.data()}, AddOffset<float>{inPlace.data()}),
              total);
    EXPECT_TRUE(test::sameBits(inPlace.download(), values));
  }
}

struct ShiftBelow {
  std::uint32_t bound;
  GPURT_HOST_DEVICE bool operator()(const AffineMap& map) const { return map.shift < bound; }
};

TEST(Select, KeepsTheOrderAndLeavesTheRestAlone) {
  for (const std::size_t n : test::sizesAroundPowersOfTwo(18)) {
    for (const std::uint32_t bound : {0U, 1U << 30, ~0U}) {
      const auto maps = test::randomMaps(n);
      std::vector<AffineMap> expected(n + 1, {7, 7});
      gpurt::Buffer<AffineMap> out(expected);
      const auto kept =
          std::copy_if(maps.begin(), maps.end(), expected.begin(), ShiftBelow{bound}) - expected.begin();
      ASSERT_EQ(gpurt::selectIf(ShiftBelow{bound}, gpurt::Buffer<AffineMap>(maps), out),
                static_cast<std::size_t>(kept));
      ASSERT_TRUE(test::sameBits(out.download(), expected));
    }
  }
}

TEST(Select, RefusesASmallOrOverlappingOutput) {
  gpurt::Buffer<AffineMap> in(4), out(3);
  EXPECT_REFUSED(gpurt::selectIf(ShiftBelow{1}, in, out), "room for all 4");
  EXPECT_REFUSED(gpurt::selectIf(ShiftBelow{1}, in, in), "overlap");
}

struct IsNonzero {
  GPURT_HOST_DEVICE bool operator()(std::uint8_t value) const { return value != 0; }
};

TEST(Algorithms, CountPastThirtyTwoBits) {
  NEEDS_GPU();
  NEEDS_GIBIBYTES(48);
  constexpr std::size_t N = (std::size_t{1} << 32) + 5;
  gpurt::Buffer<std::uint8_t> bytes(N), kept(N);
  ASSERT_OK(gpurt::memFill(bytes.data(), 1, N));
  gpurt::exclusiveScan(bytes, bytes, 7);
  std::uint8_t lastSum = 0;
  bytes.downloadPart(N - 1, &lastSum, 1);
  EXPECT_EQ(lastSum, (7 + N - 1) % 256);
  ASSERT_OK(gpurt::memFill(bytes.data(), 1, N));
  gpurt::inclusiveScan(bytes, bytes);
  EXPECT_EQ(gpurt::selectIf(IsNonzero{}, bytes, kept), N - N / 256);
  gpurt::Buffer<std::uint32_t> values(N);
  ASSERT_OK(gpurt::memFill(values.data(), 0, 4 * N));
  auto* keys = reinterpret_cast<std::int8_t*>(bytes.data());
  gpurt::sortByKey(gpurt::PODSpan<std::int8_t>(keys, N), values);
  std::int8_t last = 0;
  ASSERT_OK(gpurt::memcpy(&last, keys + N - 1, 1, gpurt::MemcpyDeviceToHost));
  EXPECT_EQ(last, 127);
}

TEST(Algorithms, ChangeNothingWhenMemoryRunsOutAndWorkOnceItIsFreed) {
  NEEDS_GPU();
  NEEDS_GIBIBYTES(2);
  const auto unsorted = test::randomValues<float>(1 << 25);
  gpurt::Buffer<float> keys(unsorted);
  gpurt::Buffer<std::uint32_t> values(keys.size());
  std::vector<void*> hoard;
  for (std::size_t bytes = std::size_t{1} << 35; bytes >= 1 << 26; bytes /= 2) {
    for (void* block = nullptr; gpurt::memAlloc(&block, bytes) == gpurt::Success;) hoard.push_back(block);
  }
  EXPECT_REFUSED(gpurt::sortByKey(keys, values), "out of memory");
  const gpurt::Stream stream;
  for (void* block : hoard) EXPECT_OK(gpurt::memFreeAsync(block, stream));
  EXPECT_TRUE(test::sameBits(keys.download(), unsorted));
  gpurt::sortByKey(keys, values);
  const std::vector<float> sorted = keys.download();
  EXPECT_TRUE(std::is_sorted(sorted.begin(), sorted.end()));
}

struct Point {
  float x, y, z;
};

TEST(Morton, InterleavesTheAxesAndClampsToItsBounds) {
  const gpurt::MortonKey3 space(Point{0, 0, 0}, Point{1024, 1024, 1024});
  EXPECT_EQ(space(Point{1, 0, 0}), 01U);
  EXPECT_EQ(space(Point{2, 3, 512}), 04000000032U);
  EXPECT_EQ(space(Point{-5, NAN, INFINITY}), 04444444444U);
  using Pair = std::array<double, 2>;
  const gpurt::MortonKey2 plane(Pair{1e9, -1}, Pair{1e9 + 65536, -1});
  EXPECT_EQ(plane(Pair{1e9 + 0x8003, 7}), 0x40000005U);
}

struct Height {
  GPURT_HOST_DEVICE float operator()(const Point& p) const { return p.x - p.z; }
};

TEST(Ordered, GivesTransformsResultsInInputOrder) {
  const gpurt::MortonKey3 key(Point{-1, -1, -1}, Point{1, 1, 1});
  const gpurt::Stream stream;
  for (const std::size_t n : {0U, 1U, 4097U, 600001U}) {
    const auto coordinates = test::randomValues<float>(3 * n);
    gpurt::Buffer<Point> points(n);
    ASSERT_OK(gpurt::memcpy(points.data(), coordinates.data(), 12 * n, gpurt::MemcpyHostToDevice));
    gpurt::Buffer<float> expected(n), once(n), reused(n);
    gpurt::transform(Height{}, points, expected);
    gpurt::transformOrdered(Height{}, key, points.span(), once.span(), stream);
    const gpurt::Order order = gpurt::makeOrder(key, points);
    gpurt::transformOrdered(Height{}, order, points, reused);
    EXPECT_TRUE(test::sameBits(once.download(), expected.download()));
    EXPECT_TRUE(test::sameBits(reused.download(), expected.download()));
    EXPECT_REFUSED(gpurt::transformOrdered(Height{}, order, gpurt::Buffer<Point>(n + 1), reused),
                   "makeOrder again");
  }
}

struct Reversed {
  GPURT_HOST_DEVICE std::uint32_t operator()(std::uint32_t value) const { return ~value; }
};

struct Ticket {
  std::uint32_t* next;
  GPURT_HOST_DEVICE std::uint32_t operator()(std::uint32_t /*value*/) const {
    return gpurt::atomicAdd(next, 1);
  }
};

// One thread runs each stretch of a CPU loop, so there the order of visits can be seen.
TEST(Ordered, VisitsByKey) {
  NEEDS_UNCHECKED_MODE();
  NEEDS_HOST_BACKEND();
  std::vector<std::uint32_t> values(1 << 20);
  std::iota(values.begin(), values.end(), 0U);
  gpurt::Buffer<std::uint32_t> buffer(values), next(std::vector<std::uint32_t>{0});
  gpurt::transformOrdered(Ticket{next.data()}, Reversed{}, buffer, buffer);
  const auto tickets = buffer.download();
  std::size_t backwards = 0;
  for (std::size_t i = 1; i < tickets.size(); ++i) backwards += tickets[i] < tickets[i - 1] ? 1U : 0U;
  EXPECT_GT(backwards, tickets.size() * 7 / 10);
}

}  // namespace algorithm_test
