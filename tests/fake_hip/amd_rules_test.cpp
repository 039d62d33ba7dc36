// Where AMD's runtime differs from CUDA, and its versions from each other.
#include <cstdlib>
#include <numeric>

#include "scripted_kernels.hpp"

namespace {

using gpurt::Batch;
using gpurt::Buffer;
using test::incrementBytes;
using test::Mix;
using test::Word;
using Loops = test::ScriptedLoops;

class AmdRules : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(gpurt::memCacheTrim()); }
  void TearDown() override {
    fake::failEvery("", 0);
    fake::registerInPlace(false);
  }

  void step() {
    Loops::run(8, Mix<0>{a.data(), b.data(), 0}, nullptr);
    Loops::run(8, Mix<1>{b.data(), a.data(), 0}, nullptr);
  }

  // Leaves events of gpurt's own on the stream: a tuned loop's, and the one after a free that fills the
  // cache.
  static void leaveEventsOn(const gpurt::Stream& stream, void* cell) {
    GPURT_CHECK(incrementBytes(cell, 1, 0, stream, "tuned", true));
    void* block = nullptr;
    GPURT_CHECK(gpurt::memAllocAsync(&block, test::cacheStats().device_limit_bytes, stream));
    GPURT_CHECK(gpurt::memFreeAsync(block, stream));
  }

  static void lookAtEventsFrom(const gpurt::Stream& stream, void* cell) {
    void* block = nullptr;
    EXPECT_OK(gpurt::memAllocAsync(&block, test::Mebibyte, stream));
    EXPECT_OK(incrementBytes(cell, 1, 0, stream, "tuned", true));
    EXPECT_OK(gpurt::memFreeAsync(block, stream));
  }

  Buffer<Word> a{test::randomValues<Word>(8, 1)};
  Buffer<Word> b{test::randomValues<Word>(8, 2)};
};

TEST_F(AmdRules, LoopsReachARegisteredArrayOnlyAtItsOwnAddress) {
  std::vector<char> array(1000, 1);
  ASSERT_EQ(hipHostRegister(array.data(), 500, hipHostRegisterMapped), hipSuccess);
  EXPECT_INVALID(
      gpurt_array_inclusive_scan(a.data(), array.data(), GPURT_TYPE_I32, 8, GPURT_REDUCE_SUM, nullptr),
      "knows by another address");
  const auto copyAsOnDevice = [&] {
    return gpurt::memcpy(a.data(), array.data(), 8, gpurt::MemcpyDeviceToDevice);
  };
  EXPECT_INVALID(copyAsOnDevice(), "pinned-in-place");
  const gpurt::Stream stream;
  ASSERT_OK(gpurt::memFillAsync(array.data(), 3, 500, stream));
  stream.synchronize();
  const std::vector<char> copied = Buffer<char>(array).download();
  EXPECT_EQ(std::accumulate(copied.begin(), copied.end(), 0), 3 * 500 + 500);
  fake::registerInPlace(true);
  EXPECT_OK(copyAsOnDevice());
  EXPECT_EQ(hipHostUnregister(array.data()), hipSuccess);
}

TEST_F(AmdRules, AnIgnoredRefusalIsNotLeftForTheApplication) {
  const Buffer<char> managed(10, gpurt::managedMemoryResource());
  fake::failEvery("hipMemPrefetchAsync", hipErrorNotSupported);
  EXPECT_OK(gpurt::memPrefetch(managed.data(), 10, 0));
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(AmdRules, AnEventOutlivesItsStream) {
  const int reads = fake::destroyedStreamReads();
  const gpurt::Event event;
  {
    const gpurt::Stream stream;
    event.record(stream);
    leaveEventsOn(stream, a.data());
  }
  EXPECT_TRUE(event.isDone());
  event.synchronize();
  const gpurt::Stream later;
  lookAtEventsFrom(later, a.data());
  EXPECT_EQ(fake::destroyedStreamReads(), reads);
  event.record(later);
  EXPECT_FALSE(event.isDone());
}

TEST_F(AmdRules, AnEventOutlivesAStreamOfTheApplication) {
  if (fake::version() >= 700) GTEST_SKIP() << "HIP 7 cannot tell that a stream has been destroyed";
  const int reads = fake::destroyedStreamReads();
  const gpurt::Event event;
  hipStream_t own = nullptr;
  ASSERT_EQ(hipStreamCreateWithFlags(&own, hipStreamDefault), hipSuccess);
  event.record(gpurt::Stream::wrap(own));
  leaveEventsOn(gpurt::Stream::wrap(own), a.data());
  ASSERT_EQ(hipStreamSynchronize(own), hipSuccess);
  ASSERT_EQ(hipStreamDestroy(own), hipSuccess);
  EXPECT_TRUE(event.isDone());
  lookAtEventsFrom(gpurt::Stream(), a.data());
  EXPECT_EQ(fake::destroyedStreamReads(), reads);
}

TEST_F(AmdRules, HousekeepingLeavesAloneAStreamThatIsBeingCaptured) {
  const gpurt::Stream captured, other;
  leaveEventsOn(captured, a.data());
  fake::beginCapture(captured.native());
  fake::launch(captured.native(), [] {});
  lookAtEventsFrom(other, b.data());
  EXPECT_EQ(fake::endCapture(captured.native()).size(), 1U);
}

TEST_F(AmdRules, AGraphThatRunsIsDroppedWithoutAWaitWhereItsLaunchHoldsIt) {
  const gpurt::Stream stream;
  Batch batch;
  for (int number = 0; number < 3; ++number) batch.run([&] { step(); }, stream);
  batch = Batch();
  EXPECT_EQ(fake::liveGraphNodes(), 0U);
  EXPECT_EQ(fake::heldWork() != 0, fake::version() >= 604);
  stream.synchronize();
}

TEST_F(AmdRules, AGraphThatCannotBeWaitedForIsNeverDestroyedWhileItRuns) {
  const auto drop = [&] {
    const gpurt::Stream stream;
    Batch batch;
    for (int number = 0; number < 3; ++number) batch.run([&] { step(); }, stream);
    fake::failEvery("hipDeviceSynchronize", hipErrorStreamCaptureUnsupported);
    batch = Batch();
    std::_Exit(gpurt_stream_synchronize(stream));
  };
  EXPECT_EXIT(drop(), testing::ExitedWithCode(0), "");
}

TEST_F(AmdRules, AReplayedFillMayChangeItsEnds) {
  Buffer<char> bytes(64);
  Batch batch;
  for (std::size_t turn = 0; turn < 40; ++turn) {
    const std::size_t start = turn < 4 ? 0 : turn % 3, count = turn < 4 ? 32 : 16 + turn;
    batch.run([&] {
      GPURT_CHECK(gpurt::memFill(bytes.data(), 0, 64));
      GPURT_CHECK(gpurt::memFill(bytes.data() + start, 1, count));
    });
    std::vector<char> expected(64, 0);
    std::fill_n(&expected[start], count, 1);
    ASSERT_EQ(bytes.download(), expected) << turn;
  }
}

TEST_F(AmdRules, ABatchLaunchesAndReplaysAModulesFunctions) {
  struct Addition {
    Word* total;
    Word amount;
  };
  static constexpr fake::Kernel Add{sizeof(Addition), [](const void* bytes, unsigned) {
                                      const Addition& addition = *static_cast<const Addition*>(bytes);
                                      *addition.total += addition.amount;
                                      return 0;
                                    }};
  const auto add = [&](Word amount) {
    Addition addition{a.data(), amount};
    void* addresses[] = {&addition};
    const std::uint32_t bytes[] = {sizeof addition};
    const gpurt_abi_kernel_call call{
        fake::functionOf(&Add), nullptr, 0, 0, {1, 1, 1}, 1, 0, 1, addresses, bytes};
    GPURT_CHECK(test::runScripted(gpurt::detail::loopOver(1, GPURT_ABI_LOOP_HOLDABLE), nullptr,
                                  [&](const auto& part) { return gpurt_abi_hold_kernel(&part, &call); }));
  };
  a.fill(0);
  const gpurt::Stream stream;
  Batch batch;
  const int replays = fake::callsOf("hipGraphLaunch");
  // Each patch comes while the launches before it are still queued.
  for (Word amount = 1; amount <= 10; ++amount) batch.run([&] { add(amount), add(100); }, stream);
  EXPECT_EQ(gpurt::downloadValue(a.data(), stream), 1055U);
  EXPECT_EQ(fake::callsOf("hipGraphLaunch") - replays, 9);
}

TEST(AmdRulesDeathTest, AReductionSignalsOnlyWhereAFenceEmptiesTheCacheAndThenInCoherentMemory) {
  const auto exitWithWhetherItSignals = [](const char* architecture) {
    fake::setArchitecture(architecture);
    int result = 0, signals = 0;
    gpurt_abi_loop loop = gpurt::detail::loopOver(1, GPURT_ABI_LOOP_WHOLE | GPURT_ABI_LOOP_SIGNALS);
    loop.result = &result;
    loop.result_bytes = sizeof result;
    for (int call = 0; call < 2; ++call) {
      GPURT_CHECK(test::runScripted(loop, nullptr, [&](const gpurt_abi_launch& part) {
        if (part.done != nullptr)
          signals = fake::isCoherent(part.done) && fake::isCoherent(part.result) ? 1 : 2;
        return GPURT_SUCCESS;
      }));
    }
    std::_Exit(signals);
  };
  for (const char* architecture : {"gfx90a:sramecc+:xnack-", "gfx942:sramecc+:xnack+", "gfx950"})
    EXPECT_EXIT(exitWithWhetherItSignals(architecture), testing::ExitedWithCode(1), "") << architecture;
  for (const char* architecture : {"gfx908:sramecc+:xnack-", "gfx1030", "gfx1100"})
    EXPECT_EXIT(exitWithWhetherItSignals(architecture), testing::ExitedWithCode(0), "") << architecture;
}

}  // namespace
