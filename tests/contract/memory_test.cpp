// Allocation of each kind, and the cache behind it.
#include "support.hpp"

namespace {

constexpr std::size_t Mebibyte = 1 << 20;

struct Kind {
  const char* name;
  gpurt::Error (*allocate)(void**, std::size_t);
  gpurt::Error (*release)(void*);
  gpurt::Error (*wrongRelease)(void*);
};

class Allocation : public testing::TestWithParam<Kind> {};

INSTANTIATE_TEST_SUITE_P(
    Kinds, Allocation,
    testing::Values(Kind{"device", gpurt::memAlloc, gpurt::memFree, gpurt::memFreeHost},
                    Kind{"managed", gpurt::memAllocManaged, gpurt::memFree, gpurt::memFreeHost},
                    Kind{"pinned", gpurt::memAllocHost, gpurt::memFreeHost, gpurt::memFree},
                    Kind{"mapped", gpurt::memAllocHostMapped, gpurt::memFreeHost, gpurt::memFree}),
    [](const auto& kind) { return kind.param.name; });

TEST_P(Allocation, IsAlignedAndHoldsItsBytes) {
  for (const std::size_t bytes : {1U, 255U, 257U, 4097U, 3000001U}) {
    void* block = nullptr;
    ASSERT_OK(GetParam().allocate(&block, bytes));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block) % 256, 0U);
    const auto sent = test::randomValues<char>(bytes);
    std::vector<char> received(bytes);
    EXPECT_OK(gpurt::memcpy(block, sent.data(), bytes, gpurt::MemcpyDefault));
    EXPECT_OK(gpurt::memcpy(received.data(), block, bytes, gpurt::MemcpyDefault));
    EXPECT_TRUE(test::sameBits(received, sent));
    EXPECT_OK(GetParam().release(block));
  }
}

TEST_P(Allocation, OfNothingGivesNull) {
  void* block = this;
  EXPECT_OK(GetParam().allocate(&block, 0));
  EXPECT_EQ(block, nullptr);
  EXPECT_OK(GetParam().release(nullptr));
}

TEST_P(Allocation, ThatFailsGivesNullAndTheSize) {
  for (const std::size_t bytes : {SIZE_MAX, SIZE_MAX - 255, SIZE_MAX / 2}) {
    void* block = this;
    EXPECT_TRUE(test::failsWith(GetParam().allocate(&block, bytes), GPURT_ERROR_OUT_OF_MEMORY,
                                std::to_string(bytes)));
    EXPECT_EQ(block, nullptr);
  }
}

TEST_P(Allocation, SurvivesBadFrees) {
  void* block = nullptr;
  int foreign = 0;
  ASSERT_OK(GetParam().allocate(&block, 1000));
  EXPECT_INVALID(GetParam().release(static_cast<char*>(block) + 8), "8 bytes inside the 1000-byte");
  EXPECT_INVALID(GetParam().wrongRelease(block), "release it with gpurt_mem_free");
  EXPECT_INVALID(GetParam().release(&foreign), "not allocated by gpurt");
  EXPECT_OK(gpurt::memFill(block, 1, 1000));
  EXPECT_OK(GetParam().release(block));
  EXPECT_INVALID(GetParam().release(block), "already freed");
}

TEST(Labels, AppearInMessagesAndEndWithTheirAllocation) {
  const auto overrun = [](gpurt::Buffer<char>& buffer) { return gpurt::memFill(buffer.data(), 0, 11); };
  gpurt::Buffer<char> buffer(10);
  EXPECT_OK(gpurt::memSetLabel(buffer.data() + 1, "density"));
  EXPECT_INVALID(overrun(buffer), "10-byte device allocation \"density\"");
  EXPECT_INVALID(gpurt::memSetLabel(&buffer, "stack"), "no live allocation");
  buffer = {};
  buffer = gpurt::Buffer<char>(10);
  EXPECT_INVALID(overrun(buffer), "10-byte device allocation at");
}

TEST(Pinning, IsOncePerArrayAndOnlyForTheApplicationsOwn) {
  std::vector<char> array(Mebibyte, 5);
  gpurt::Buffer<char> device(array.size());
  {
    const gpurt::ScopedPin pin(array.data(), array.size());
    EXPECT_INVALID(gpurt::memPin(array.data() + 100, 100), "overlaps");
    EXPECT_INVALID(gpurt::memFreeHost(array.data()), "gpurt_mem_unpin");
    device.upload(array);
  }
  EXPECT_EQ(device.download(), array);
  EXPECT_INVALID(gpurt::memUnpin(array.data()), "not allocated by gpurt");
  EXPECT_INVALID(gpurt::memPin(device.data(), 1), "device allocation");
}

TEST(Prefetch, TakesManagedMemoryOnlyAndKeepsIt) {
  const auto values = test::randomValues<int>(100000);
  gpurt::Buffer<int> managed(values, gpurt::managedMemoryResource());
  const gpurt::Stream stream;
  EXPECT_OK(gpurt::memPrefetch(managed.data(), 400000, 0, stream));
  EXPECT_OK(gpurt::memPrefetch(managed.data(), 400000, GPURT_CPU_DEVICE));
  EXPECT_TRUE(std::equal(values.begin(), values.end(), managed.data()));
  EXPECT_INVALID(gpurt::memPrefetch(managed.data(), 400001, 0), "past its end");
  EXPECT_INVALID(gpurt::memPrefetch(gpurt::Buffer<int>(1).data(), 4, 0), "only managed memory");
}

class Cache : public testing::Test {
 protected:
  void SetUp() override {
    limit_ = test::cacheStats().device_limit_bytes;
    NEEDS_UNCHECKED_MODE();
    ASSERT_OK(gpurt::memCacheSetLimit(8 * Mebibyte));
    ASSERT_OK(gpurt::memCacheTrim());
  }
  void TearDown() override { EXPECT_OK(gpurt::memCacheSetLimit(limit_)); }

 private:
  std::size_t limit_ = 0;
};

TEST_F(Cache, ReusesAFreedBlockAndCountsIt) {
  const gpurt::MemCacheStats before = test::cacheStats();
  const void* first = gpurt::Buffer<char>(Mebibyte).data();
  EXPECT_EQ(test::cacheStats().device_cached_bytes, Mebibyte);
  gpurt::Buffer<char> second(Mebibyte - 1000);
  EXPECT_EQ(second.data(), first);
  const gpurt::MemCacheStats after = test::cacheStats();
  EXPECT_EQ(after.hits - before.hits, 1U);
  EXPECT_EQ(after.misses - before.misses, 1U);
  EXPECT_EQ(after.device_used_bytes - before.device_used_bytes, Mebibyte);
  EXPECT_INVALID(gpurt::memFill(second.data(), 0, Mebibyte - 999), "past its end");
}

TEST_F(Cache, StaysWithinItsLimitAndTrimsToNothing) {
  for (gpurt::MemoryResource* resource : {&gpurt::deviceMemoryResource(), &gpurt::pinnedMemoryResource()}) {
    std::vector<gpurt::Buffer<char>> buffers;
    for (const std::size_t mebibytes : {3U, 3U, 3U, 9U})
      buffers.emplace_back(mebibytes * Mebibyte, *resource);
  }
  EXPECT_EQ(test::cacheStats().device_cached_bytes, 6 * Mebibyte);
  EXPECT_EQ(test::cacheStats().pinned_cached_bytes, 6 * Mebibyte);
  EXPECT_OK(gpurt::memCacheTrim());
  EXPECT_EQ(test::cacheStats().device_cached_bytes + test::cacheStats().pinned_cached_bytes, 0U);
}

TEST_F(Cache, CanBeTurnedOff) {
  static_cast<void>(gpurt::Buffer<char>(100));
  EXPECT_OK(gpurt::memCacheSetLimit(0));
  static_cast<void>(gpurt::Buffer<char>(100));
  EXPECT_EQ(test::cacheStats().device_cached_bytes, 0U);
}

TEST_F(Cache, IsReleasedWhenMemoryRunsOut) {
  static_cast<void>(gpurt::Buffer<char>(Mebibyte));
  void* block = nullptr;
  EXPECT_EQ(gpurt::memAlloc(&block, std::size_t{1} << 50), GPURT_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(test::cacheStats().device_cached_bytes, 0U);
}

TEST_F(Cache, GivesAStreamItsOwnBlocksAtOnceAndOthersAfterAWait) {
  const gpurt::Stream first;
  const gpurt::Stream second;
  void *block = nullptr, *again = nullptr, *other = nullptr;
  ASSERT_OK(gpurt::memAllocAsync(&block, Mebibyte, first));
  ASSERT_OK(gpurt::memFreeAsync(block, first));
  EXPECT_INVALID(gpurt::memFreeAsync(block, first), "already freed");
  ASSERT_OK(gpurt::memAllocAsync(&again, Mebibyte, first));
  EXPECT_EQ(again, block);
  ASSERT_OK(gpurt::memFreeAsync(again, first));

  ASSERT_OK(gpurt::memAllocAsync(&other, Mebibyte, second));
  EXPECT_EQ(other != block, gpurt::deviceAvailable());
  first.synchronize();
  ASSERT_OK(gpurt::memAllocAsync(&again, Mebibyte, second));
  EXPECT_EQ(again == block, gpurt::deviceAvailable());
  EXPECT_OK(gpurt::memFree(again));
  EXPECT_OK(gpurt::memFree(other));
}

TEST_F(Cache, ReturnsToItsLimitAtTheWaitAfterOrderedFrees) {
  const gpurt::Stream stream;
  void* block = nullptr;
  ASSERT_OK(gpurt::memAllocAsync(&block, 20 * Mebibyte, stream));
  ASSERT_OK(gpurt::memFreeAsync(block, stream));
  stream.synchronize();
  EXPECT_EQ(test::cacheStats().device_cached_bytes, 0U);
}

}  // namespace
