// Stream order, against a runtime that runs work as late as it may.
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <gpurt/ordered.hpp>
#include <thread>

#include "scripted_loop.hpp"

namespace {

using test::incrementBytes;
using test::Mebibyte;

constexpr int IllegalAddress = 700;

class Ordering : public testing::TestWithParam<unsigned> {
 protected:
  void SetUp() override {
    ASSERT_OK(gpurt::memCacheTrim());
    fake::seedOrder(GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(Seeds, Ordering, testing::Range(0U, 4U));

// A stream of the application's.
class Native {
 public:
  explicit Native(unsigned flags = hipStreamDefault) {
    EXPECT_EQ(hipStreamCreateWithFlags(&stream_, flags), hipSuccess);
  }
  ~Native() { EXPECT_EQ(hipStreamDestroy(stream_), hipSuccess); }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;

  gpurt::Stream wrapped() const { return gpurt::Stream::wrap(stream_); }
  void synchronize() const { EXPECT_EQ(hipStreamSynchronize(stream_), hipSuccess); }

 private:
  hipStream_t stream_ = nullptr;
};

char* allocateOn(gpurt_stream* stream, std::size_t bytes = 256) {
  void* block = nullptr;
  GPURT_CHECK(gpurt::memAllocAsync(&block, bytes, stream));
  return static_cast<char*>(block);
}

// Frees a block that the stream has yet to write.
void* freeBeforeAWrite(gpurt_stream* stream, std::size_t bytes = 256) {
  char* block = allocateOn(stream, bytes);
  GPURT_CHECK(gpurt::memFillAsync(block, 1, bytes, stream));
  GPURT_CHECK(gpurt::memFreeAsync(block, stream));
  return block;
}

// Whether a new block still holds what its own stream wrote, once all other work has run too.
bool aNewBlockKeepsItsValue(gpurt_stream* stream) {
  char* block = allocateOn(stream);
  GPURT_CHECK(gpurt::memFillAsync(block, 2, 256, stream));
  GPURT_CHECK(gpurt_stream_synchronize(stream));
  GPURT_CHECK(gpurt::deviceSynchronize());
  const bool kept = *block == 2;
  GPURT_CHECK(gpurt::memFree(block));
  return kept;
}

TEST_P(Ordering, QueuedWorkIsHeldUntilSomethingWaits) {
  gpurt::Buffer<char> cell(std::vector<char>{1});
  const gpurt::Stream stream, other;
  ASSERT_OK(incrementBytes(cell.data(), 1, 0, stream));
  other.synchronize();
  EXPECT_EQ(*cell.data(), 1);
  stream.synchronize();
  EXPECT_EQ(*cell.data(), 2);
}

TEST_P(Ordering, AnEventOrdersTwoStreams) {
  gpurt::Buffer<char> cell(1);
  const gpurt::Stream first, second;
  const gpurt::Event filled;
  ASSERT_OK(gpurt::memFillAsync(cell.data(), 5, 1, first));
  filled.record(first);
  second.waitFor(filled);
  ASSERT_OK(incrementBytes(cell.data(), 1, 0, second));
  second.synchronize();
  EXPECT_EQ(*cell.data(), 6);
}

TEST_P(Ordering, StagingComesAfterQueuedWork) {
  const gpurt::Stream stream;
  gpurt::Buffer<char> device(std::vector<char>(5 * Mebibyte, 0));
  const std::vector<char> ones(device.size(), 1), twos(device.size(), 2);
  ASSERT_OK(gpurt::memFillAsync(device.data(), 1, device.size(), stream));
  EXPECT_TRUE(test::sameBits(device.download(), ones));
  ASSERT_OK(gpurt::memFillAsync(device.data(), 3, device.size(), stream));
  device.upload(twos);
  stream.synchronize();
  EXPECT_TRUE(test::sameBits(device.download(), twos));

  for (const std::size_t count : {std::size_t{100}, Mebibyte}) {
    gpurt::Buffer<char> host(std::vector<char>(count, 0), gpurt::pinnedMemoryResource());
    ASSERT_OK(gpurt::memcpyAsync(host.data(), device.data(), count, gpurt::MemcpyDefault, stream));
    ASSERT_OK(incrementBytes(host.data(), count, GPURT_ABI_LOOP_HOST_ARRAYS, nullptr));
    EXPECT_TRUE(test::sameBits(host.download(), std::vector<char>(count, 3)));
  }
}

TEST_P(Ordering, APendingBlockGoesToNoOtherStream) {
  const gpurt::Stream first, second;
  freeBeforeAWrite(first);
  EXPECT_TRUE(aNewBlockKeepsItsValue(second));
}

TEST_P(Ordering, AnEventVouchesOnlyForEarlierFrees) {
  const gpurt::Stream first, second;
  const gpurt::Event event;
  const void* earlier = freeBeforeAWrite(first, 512);
  event.record(first);
  freeBeforeAWrite(first);
  event.synchronize();
  char* reused = allocateOn(second, 512);
  EXPECT_EQ(reused, earlier);
  EXPECT_TRUE(aNewBlockKeepsItsValue(second));
  EXPECT_OK(gpurt::memFree(reused));
}

TEST_P(Ordering, AWaitWithoutAStreamVouchesForEveryStreamThatItWaitsFor) {
  const gpurt::Stream first, second;
  const Native apart(hipStreamNonBlocking);
  const void* waitedFor = freeBeforeAWrite(first, 512);
  freeBeforeAWrite(apart.wrapped());
  ASSERT_OK(gpurt_stream_synchronize(nullptr));
  char* reused = allocateOn(second, 512);
  EXPECT_EQ(reused, waitedFor);
  EXPECT_TRUE(aNewBlockKeepsItsValue(second));
  EXPECT_OK(gpurt::memFree(reused));
}

TEST_P(Ordering, EachThreadHasItsOwnPerThreadStream) {
  const gpurt::Stream shared = gpurt::Stream::wrap(hipStreamPerThread);
  const void* block = freeBeforeAWrite(shared);
  EXPECT_EQ(freeBeforeAWrite(shared), block);
  std::thread([&] { EXPECT_TRUE(aNewBlockKeepsItsValue(shared)); }).join();
}

TEST_P(Ordering, TemporaryWrappersOfOneStreamShareItsBlocks) {
  const Native own;
  gpurt::Buffer<char> cell(std::vector<char>{0});
  const std::uint64_t misses = test::cacheStats().misses;
  for (int call = 0; call < 100; ++call) ASSERT_OK(incrementBytes(cell.data(), 1, 0, own.wrapped()));
  EXPECT_EQ(test::cacheStats().misses - misses, 1U);
  own.synchronize();
  EXPECT_EQ(*cell.data(), 100);
}

TEST_P(Ordering, TheCacheStaysNearItsLimitWhenOnlyTheApplicationWaits) {
  const Native own(hipStreamNonBlocking);
  const gpurt::Stream stream = own.wrapped();
  const std::size_t limit = test::cacheStats().device_limit_bytes;
  for (std::size_t bytes = limit / 16; bytes < limit; bytes += bytes / 8) {
    freeBeforeAWrite(stream, bytes);
    own.synchronize();
    ASSERT_LE(test::cacheStats().device_cached_bytes, 2 * limit);
  }
  ASSERT_OK(gpurt::memCacheTrim());
  EXPECT_EQ(fake::liveObjects(), 1U);
}

TEST_P(Ordering, StreamsThatAreGoneDoNotFillTheCache) {
  const std::size_t bytes = test::cacheStats().device_limit_bytes / 8;
  const Native streams[20];
  const std::uint64_t misses = test::cacheStats().misses;
  for (const Native& own : streams) {
    freeBeforeAWrite(own.wrapped(), bytes);
    own.synchronize();
  }
  EXPECT_LE(test::cacheStats().misses - misses, 5U);
}

TEST_P(Ordering, AnOverfullCacheStillKeepsPendingBlocksApart) {
  const gpurt::Stream first, second;
  char* large = allocateOn(first, 2 * test::cacheStats().device_limit_bytes);
  freeBeforeAWrite(first);
  // This free overfills the cache, so a fence follows both blocks.
  ASSERT_OK(gpurt::memFreeAsync(large, first));
  EXPECT_TRUE(aNewBlockKeepsItsValue(second));
}

TEST_P(Ordering, AFillOfPinnedMemoryIsQueued) {
  const gpurt::Stream stream;
  gpurt::Buffer<char> pinned(std::vector<char>(10, 0), gpurt::pinnedMemoryResource());
  std::vector<char> own(10, 0);
  const gpurt::ScopedPin pin(own.data(), own.size());
  for (char* array : {pinned.data(), own.data()}) {
    ASSERT_OK(gpurt::memFillAsync(array + 1, 7, 9, stream));
    EXPECT_EQ(array[9], 0);
    stream.synchronize();
    EXPECT_EQ(array[9], 7);
  }
}

TEST_P(Ordering, ACopyThatLeavesPinnedMemoryKeepsItsPlaceInTheStream) {
  const Native own(hipStreamNonBlocking);
  const gpurt::Stream stream = own.wrapped();
  gpurt::Buffer<char> device(std::vector<char>(1000, 0));
  std::vector<char> host(device.size());
  ASSERT_EQ(hipHostRegister(host.data(), 500, 0), hipSuccess);
  ASSERT_OK(gpurt::memFillAsync(device.data(), 4, device.size(), stream));
  device.download(host, stream);
  stream.synchronize();
  EXPECT_EQ(host, std::vector<char>(host.size(), 4));
  EXPECT_EQ(hipHostUnregister(host.data()), hipSuccess);
}

TEST(OrderingDeathTest, AGraphKeepsTheScratchMemoryThatItWasCapturedWith) {
  // In a process of its own, since this vendor cannot say when the memory is free again.
  const auto replay = [] {
    gpurt::Buffer<char> cell(std::vector<char>{0});
    const gpurt::Stream stream;
    GPURT_CHECK(incrementBytes(cell.data(), 1, 0, stream));
    const std::uint64_t misses = test::cacheStats().misses;
    fake::beginCapture(stream.native());
    GPURT_CHECK(incrementBytes(cell.data(), 1, 0, stream, "tuned", true));
    GPURT_CHECK(incrementBytes(cell.data(), 1, 0, stream));
    const std::uint64_t captureMisses = test::cacheStats().misses - misses;
    char* keptByApplication = allocateOn(stream);
    *keptByApplication = 7;
    GPURT_CHECK(incrementBytes(cell.data(), 1, 0, gpurt::Stream::wrap(stream.native())));
    const std::vector<std::function<void()>> graph = fake::endCapture(stream.native());
    stream.synchronize();
    std::vector<gpurt::Buffer<char>> later(4);
    for (gpurt::Buffer<char>& buffer : later) buffer = gpurt::Buffer<char>(std::vector<char>{7});
    for (const std::function<void()>& work : graph) work();
    const auto kept =
        std::count_if(later.begin(), later.end(), [](auto& buffer) { return *buffer.data() == 7; });
    std::fprintf(stderr, "cell %d, %d blocks, %d kept\n", *cell.data(), static_cast<int>(captureMisses),
                 static_cast<int>(kept) + (*keptByApplication == 7 ? 1 : 0));
    std::_Exit(0);
  };
  EXPECT_EXIT(replay(), testing::ExitedWithCode(0), "cell 4, 1 blocks, 5 kept");
}

// Its kernel has signalled by the time the launch returns, and has yet to retire.
gpurt::Error reduceBySignal(gpurt_stream* stream, int* result, bool* signalled) {
  gpurt_abi_loop loop = gpurt::detail::loopOver(1, GPURT_ABI_LOOP_WHOLE | GPURT_ABI_LOOP_SIGNALS);
  loop.result = result;
  loop.result_bytes = sizeof *result;
  return test::runScripted(loop, stream, [&](const gpurt_abi_launch& part) {
    *static_cast<int*>(part.result) = 42;
    *signalled = part.done != nullptr;
    if (*signalled) *part.done = 1;
    fake::launch(part.native_stream, [] {});
    return GPURT_SUCCESS;
  });
}

TEST(Signals, LeaveSomeWaitsToTheVendorWhichThenPrints) {
  int signals = 0;
  for (int call = 0; call < 1000; ++call) {
    int result = 0;
    bool signalled = false;
    ASSERT_OK(reduceBySignal(nullptr, &result, &signalled));
    ASSERT_EQ(result, 42);
    signals += signalled ? 1 : 0;
  }
  EXPECT_GT(signals, 950);
  EXPECT_LT(signals, 1000);
}

TEST(Signals, DoNotMakeLaterWorkCountAsDone) {
  const gpurt::Stream stream;
  gpurt::Buffer<char> cell(1);
  int result = 0;
  for (bool signalled = false; !signalled;) ASSERT_OK(reduceBySignal(stream, &result, &signalled));
  ASSERT_OK(incrementBytes(cell.data(), 1, 0, stream));
  const int queries = fake::callsOf("hipStreamQuery");
  EXPECT_FALSE(stream.isDone());
  EXPECT_EQ(fake::callsOf("hipStreamQuery") - queries, 1);
}

// The call is light if it takes less than about 50 ms.
std::uint32_t seemsLight(const void* site, bool slowPredecessor, bool slowKernel,
                         gpurt_abi_loop loop = gpurt::detail::loopOver(1 << 24)) {
  const auto dawdle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(250)); };
  if (slowPredecessor) fake::launch(nullptr, dawdle);
  loop.identity = site;
  std::uint32_t light = 0;
  GPURT_CHECK(test::runScripted(loop, nullptr, [&](const gpurt_abi_launch& part) {
    light = part.light;
    if (slowKernel) fake::launch(part.native_stream, dawdle);
    return GPURT_SUCCESS;
  }));
  return light;
}

TEST(Weighing, CountsOnlyALoopsOwnTime) {
  static char light, heavy;
  for (int call = 0; call < 3; ++call) EXPECT_EQ(seemsLight(&light, true, false), 1U) << call;
  EXPECT_EQ(seemsLight(&heavy, false, true), 1U);
  EXPECT_EQ(seemsLight(&heavy, false, false), 0U);
  EXPECT_EQ(seemsLight(&heavy, false, false), 1U);
}

TEST(Weighing, LeavesAReductionItsKernel) {
  static char site;
  gpurt::Buffer<double> result(1);
  gpurt_abi_loop reduction = gpurt::detail::loopOver(1 << 24, GPURT_ABI_LOOP_WHOLE);
  reduction.out = result.data();
  reduction.value_bytes = sizeof(double);
  reduction.reduce_range = [](const gpurt_abi_loop*, std::uint64_t, std::uint64_t, void*) { return 1; };
  reduction.combine = [](const gpurt_abi_loop*, void*, const void*) { return 1; };
  EXPECT_EQ(seemsLight(&site, false, true, reduction), 1U);
  EXPECT_EQ(seemsLight(&site, false, false, reduction), 1U);
}

TEST(TwoDevices, AnOrderLiesOnItsStreamsDevice) {
  ASSERT_OK(gpurt::setDevice(1));
  const gpurt::Stream stream;
  ASSERT_OK(gpurt::setDevice(0));
  gpurt::Order order;
  EXPECT_EQ(fake::deviceOf(gpurt::detail::OrderAccess::allocatePlaces(order, 10, "makeOrder", stream)), 1);
  EXPECT_EQ(order.size(), 10U);
}

TEST(TwoDevices, APrefetchWithoutAStreamWaitsForItsTarget) {
  const gpurt::Buffer<char> managed(10, gpurt::managedMemoryResource());
  const int before[] = {fake::waitsFor(0), fake::waitsFor(1)};
  ASSERT_OK(gpurt::memPrefetch(managed.data(), 10, 1));
  EXPECT_EQ(fake::waitsFor(0), before[0]);
  EXPECT_GT(fake::waitsFor(1), before[1]);
}

TEST(UnseenFaultDeathTest, IsPrintedOnceWhoeverWaits) {
  const char* once = "^gpurt: queued work faulted[^:]*: [a-zA-Z]* gave HIP error 700[^:]*$";
  const auto fault = [](gpurt_stream* stream) {
    gpurt::Buffer<char> cell(1);
    GPURT_CHECK(test::runScripted(gpurt::detail::loopOver(1), stream, [](const gpurt_abi_launch& part) {
      fake::launchFault(part.native_stream, IllegalAddress);
      return GPURT_SUCCESS;
    }));
    return cell;
  };
  const auto leaveToDestructors = [&] {
    fault(gpurt::Stream());
    std::_Exit(0);
  };
  EXPECT_EXIT(leaveToDestructors(), testing::ExitedWithCode(0), once);
  const auto leaveToExit = [&] {
    const gpurt::Stream stream;
    const gpurt::Buffer<char> cell = fault(stream);
    std::exit(0);
  };
  EXPECT_EXIT(leaveToExit(), testing::ExitedWithCode(0), once);
  const auto seeIt = [&] {
    const gpurt::Stream stream;
    gpurt::Buffer<char> cell = fault(stream);
    const gpurt::Error error = gpurt_stream_synchronize(stream);
    cell = {};
    std::exit(error);
  };
  EXPECT_EXIT(seeIt(), testing::ExitedWithCode(GPURT_ERROR_CONTEXT_LOST), "^$");
}

}  // namespace
