// Resources, Pool, PODVector and Buffer.
#include <cstring>
#include <new>

#include "support.hpp"

namespace {

static_assert(std::is_trivially_copyable_v<gpurt::PODVector<int>> && sizeof(gpurt::PODVector<int>) == 24);
static_assert(std::is_convertible_v<gpurt::PODSpan<int>, gpurt::PODSpan<const int>>);
static_assert(!std::is_convertible_v<gpurt::PODSpan<const int>, gpurt::PODSpan<int>>);
constexpr gpurt::PODSpan<const char> Letters("abcd", 4);
static_assert(Letters.subspan(1, 2)[1] == 'c' && Letters.subspan(4, 0).empty() && !Letters.empty());
static_assert(!std::is_copy_constructible_v<gpurt::Pool> && std::is_nothrow_move_assignable_v<gpurt::Pool>);
static_assert(!std::is_convertible_v<const gpurt::Buffer<int>&, gpurt::PODSpan<int>>);

std::vector<gpurt::MemoryResource*> allResources() {
  return {&gpurt::hostMemoryResource(), &gpurt::deviceMemoryResource(), &gpurt::managedMemoryResource(),
          &gpurt::pinnedMemoryResource(), &gpurt::mappedMemoryResource()};
}

std::vector<int> contents(const gpurt::Pool& pool, const gpurt::PODVector<int>& vector) {
  std::vector<int> values(vector.size());
  GPURT_CHECK(
      gpurt::memcpy(values.data(), vector.data(pool.base()), 4 * values.size(), gpurt::MemcpyDefault));
  return values;
}

TEST(Resources, SayWhoCanReachThem) {
  std::string access;
  for (const gpurt::MemoryResource* resource : allResources()) {
    access +=
        std::string(resource->isHostAccessible() ? "H" : "") + (resource->isDeviceAccessible() ? "D " : " ");
  }
  EXPECT_EQ(access, "H D HD H HD ");
  EXPECT_EQ(&gpurt::memoryResource(), &gpurt::deviceMemoryResource());
}

TEST(Resources, HonourAnyPowerOfTwoAlignment) {
  for (const gpurt::MemoryResource* resource : allResources()) {
    for (const std::size_t alignment : {1U, 256U, 4096U, 1U << 20}) {
      void* block = resource->allocate(100, alignment);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block) % alignment, 0U);
      EXPECT_OK(gpurt::memFill(block, 0, 100));
      resource->deallocate(block, 100, alignment);
    }
    EXPECT_REFUSED(resource->allocate(100, 24), "power of two");
  }
}

struct Counting {
  std::size_t outstanding = 0;
  bool exhausted = false;

  void* allocate(std::size_t bytes, std::size_t alignment) {
    if (exhausted) return nullptr;
    outstanding += bytes;
    return operator new(bytes, std::align_val_t{alignment});
  }
  void deallocate(void* pointer, std::size_t bytes, std::size_t alignment) {
    outstanding -= bytes;
    operator delete(pointer, std::align_val_t{alignment});
  }
  static bool isHostAccessible() { return true; }
  static bool isDeviceAccessible() { return false; }
};

TEST(Resources, CanBeTheApplicationsOwnAndAFailureLosesNothing) {
  Counting allocator;
  gpurt::MemoryResource resource(allocator);
  {
    gpurt::Pool pool(resource);
    gpurt::PODVector<int> vector;
    vector.reserveFrom(pool, 1);
    vector.push_back(pool.base(), 7);
    pool.reserve(1000, 1, 1);
    EXPECT_EQ(allocator.outstanding, pool.capacityBytes());
    allocator.exhausted = true;
    EXPECT_REFUSED(pool.reserve(1 << 20, 1, 1), "out of memory");
    EXPECT_EQ(pool.usedBytes(), 1004U);
    EXPECT_EQ(vector.at(pool.base(), 0), 7);
  }
  EXPECT_EQ(allocator.outstanding, 0U);
}

TEST(Pool, KeepsContentsAndOffsetsThroughGrowthAndEveryMirror) {
  const auto values = test::randomValues<int>(1000);
  for (gpurt::MemoryResource* from : allResources()) {
    gpurt::Pool pool(*from, 16);
    EXPECT_EQ(pool.reserve(3, 1, 1), 0U);
    gpurt::PODVector<int> vector;
    vector.reserveFrom(pool, values.size());
    vector.assign(pool.base(), values.data(), values.size());
    EXPECT_EQ(pool.reserve(10, 1, 8192), 8192U);
    pool.freeze();
    for (gpurt::MemoryResource* to : allResources()) {
      const gpurt::Pool mirror = gpurt::Pool::mirror(pool, *to);
      EXPECT_TRUE(mirror.isFrozen());
      EXPECT_EQ(&mirror.resource(), to);
      EXPECT_EQ(mirror.usedBytes(), 8202U);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(mirror.base()) % 8192, 0U);
      EXPECT_EQ(contents(mirror, vector), values);
    }
  }
}

TEST(Pool, MovesLeaveAnEmptyUsablePool) {
  gpurt::Pool first(gpurt::memoryResource());
  first.reserve(10, 1, 1);
  first.freeze();
  const void* base = first.base();
  gpurt::Pool second(gpurt::hostMemoryResource(), 64);
  second = std::move(first);
  EXPECT_EQ(second.base(), base);
  EXPECT_TRUE(second.isFrozen());
  EXPECT_EQ(first.reserve(1, 1, 1), 0U);  // NOLINT(bugprone-use-after-move)
}

TEST(PoolDeathTest, RefusesMistakes) {
  gpurt::Pool pool(gpurt::memoryResource());
  gpurt::PODVector<int> vector;
  vector.reserveFrom(pool, 4);
  vector.resize(4);
  EXPECT_REFUSED(pool.reserve(SIZE_MAX / 2, 4, 4), "overflow");
  EXPECT_REFUSED(pool.reserve(1, 4, 3), "power of two");
  EXPECT_REFUSED(gpurt::Pool::mirror(pool, gpurt::hostMemoryResource()), "not frozen");
  EXPECT_REFUSED(gpurt::rebasedView(pool, vector), "not frozen");
  pool.freeze();
  EXPECT_ABORTS(pool.reserve(1, 1, 1), "Pool::reserve failed at .*pool_test.cpp.*\n.*frozen");
  EXPECT_EQ(gpurt::rebasedView(pool, vector).size(), 4U);

  gpurt::Pool smaller(gpurt::hostMemoryResource(), 1000);
  smaller.reserve(15, 1, 1);
  EXPECT_REFUSED(gpurt::rebasedView(smaller, vector), "outside the pool's 15 used bytes");
}

TEST(PODVector, StaysWithinItsCapacityAndSize) {
  gpurt::Pool pool(gpurt::hostMemoryResource());
  gpurt::PODVector<int> vector;
  vector.reserveFrom(pool, 2);
  const int values[3] = {1, 2, 3};
  EXPECT_REFUSED(vector.assign(pool.base(), values, 3), "capacity of 2");
  EXPECT_REFUSED(vector.resize(3), "capacity of 2");
  vector.assign(pool.base(), values, 2);
  EXPECT_REFUSED(vector.push_back(pool.base(), 3), "capacity of 2");
  EXPECT_REFUSED(vector.at(pool.base(), 2), "index is 2");
  vector.resize(0);
  vector.resize(2);
  EXPECT_EQ(contents(pool, vector), (std::vector<int>{1, 2}));
}

TEST(PODVector, CanLieInThePoolThatItsReservationMoves) {
  gpurt::Pool pool(gpurt::hostMemoryResource());
  gpurt::PODVector<gpurt::PODVector<int>> rows;
  rows.reserveFrom(pool, 1);
  rows.push_back(pool.base(), {});
  rows.at(pool.base(), 0).reserveFrom(pool, 100000);
  EXPECT_EQ(rows.at(pool.base(), 0).capacity(), 100000U);
}

TEST(Buffer, OwnsCopiesAndRefusesOtherSizes) {
  const std::vector<double> values{1, 2, 3};
  gpurt::Buffer<double> first(values);
  const gpurt::Buffer<double> second = std::move(first);
  EXPECT_EQ(first.size(), 0U);  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(second.download(), values);
  std::vector<double> shorter(2);
  EXPECT_REFUSED(second.download(shorter), "3 elements and the array 2");
  EXPECT_REFUSED(gpurt::Buffer<double>(SIZE_MAX / 8 + 2), "out of memory");
  EXPECT_TRUE(gpurt::Buffer<double>().download().empty());
}

}  // namespace
