// Batches and their graphs, against a runtime that runs work as late as it may.
#include <dlfcn.h>

#include <functional>
#include <gpurt/detail/reduce_plan.hpp>
#include <gpurt/region.hpp>
#include <map>
#include <thread>

#include "scripted_kernels.hpp"

namespace {

using gpurt::Batch;
using gpurt::Buffer;
using test::Mix;
using test::Word;
using Loops = test::ScriptedLoops;

constexpr int InvalidConfiguration = 9;
constexpr int IllegalAddress = 700;
constexpr int Unknown = 999;

class Batches : public testing::Test {
 protected:
  void TearDown() override {
    fake::failEvery("", 0);
    a = {};
    b = {};
    EXPECT_OK(gpurt::memCacheTrim());
    EXPECT_EQ(fake::liveObjects(), 0U);
    EXPECT_EQ(fake::wrongDeviceCalls(), 0);
  }

  // Since this was last asked.
  int callsOf(const std::string& name) {
    const int total = fake::callsOf(name);
    return total - std::exchange(counted_[name], total);
  }
  int launches() { return callsOf("hipLaunchKernel"); }
  int replays() { return callsOf("hipGraphLaunch"); }
  int builds() { return callsOf("hipGraphInstantiateWithFlags"); }
  int patches() { return callsOf("hipGraphExecKernelNodeSetParams"); }
  int waits() { return callsOf("hipStreamSynchronize") + callsOf("hipDeviceSynchronize"); }
  void startCounting() { launches(), replays(), builds(), patches(), waits(); }

  void step(Word salt = 0) {
    Loops::run(8, Mix<0>{a.data(), b.data(), 0}, nullptr, "first");
    Loops::run(8, Mix<1>{b.data(), a.data(), salt}, nullptr, "second");
    Loops::run(8, Mix<2>{a.data(), b.data(), 0}, nullptr, "third");
  }

  // A different sequence of kernels for each pattern.
  void spell(std::uint64_t pattern, int length) {
    for (int bit = 0; bit < length; ++bit)
      (pattern >> std::min(bit, 63) & 1) != 0 ? Loops::run(1, Mix<0>{a.data(), b.data(), 0}, nullptr)
                                              : Loops::run(1, Mix<1>{b.data(), a.data(), 0}, nullptr);
  }

  Buffer<Word> a{test::randomValues<Word>(8, 1)};
  Buffer<Word> b{test::randomValues<Word>(8, 2)};

 private:
  static inline std::map<std::string, int> counted_;
};

TEST_F(Batches, RandomProgramsGiveTheSameBits) {
  startCounting();
  for (unsigned seed = 0; seed < 300; ++seed) {
    fake::seedOrder(seed);
    ASSERT_TRUE(test::batchesChangeNothing<Loops>(seed, 40));
  }
  EXPECT_GT(replays(), 10000);
  EXPECT_GT(patches(), 10000);
}

TEST_F(Batches, WhereGraphsFailTheWorkIsQueuedPlainly) {
  for (const char* call :
       {"hipGraphCreate", "hipGraphAddKernelNode", "hipGraphAddMemcpyNode1D", "hipGraphAddMemsetNode",
        "hipGraphInstantiateWithFlags", "hipGraphExecKernelNodeSetParams",
        "hipGraphExecMemcpyNodeSetParams1D", "hipGraphExecMemsetNodeSetParams", "hipGraphLaunch"}) {
    callsOf(call);
    fake::failEvery(call, Unknown);
    for (unsigned seed = 0; seed < 8; ++seed)
      ASSERT_TRUE(test::batchesChangeNothing<Loops>(seed, 40)) << call;
    EXPECT_GT(callsOf(call), 0) << call;
  }
}

TEST_F(Batches, ARepeatedStepIsOneLaunchAndOneWaitAndPatchesOnlyWhatChanged) {
  Batch batch;
  startCounting();
  batch.run([&] { step(); });
  EXPECT_EQ(launches(), 3);
  for (Word salt = 0; salt < 10; ++salt) batch.run([&] { step(salt); });
  EXPECT_EQ(launches(), 0);
  EXPECT_EQ(builds(), 1);
  EXPECT_EQ(replays(), 10);
  EXPECT_EQ(patches(), 9);
  EXPECT_EQ(waits(), 11);
}

TEST_F(Batches, ArraysThatTradePlacesNeedNoPatches) {
  Batch batch;
  for (int number = 0; number < 20; ++number) {
    if (number == 10) startCounting();
    batch.run([&] { step(); });
    std::swap(a, b);
  }
  EXPECT_EQ(replays(), 10);
  EXPECT_EQ(patches(), 0);
}

TEST_F(Batches, NothingWaitsOnAStreamNotEvenTemporariesReductionsAndInnerBatches) {
  Batch batch, inner;
  const gpurt::Stream stream;
  const auto work = [&] {
    for (int turn = 0; turn < 2; ++turn) {
      Buffer<Word> temporary(8);
      temporary.copyPart(0, a, 0, 8);
      inner.run([&] { Loops::sumInto(b.data(), 8, temporary.data()); });
    }
  };
  for (int number = 0; number < 20; ++number) {
    if (number == 10) startCounting();
    batch.run(work, stream);
  }
  EXPECT_EQ(waits(), 0);
  EXPECT_EQ(replays(), 10);
  EXPECT_EQ(launches() + patches(), 0);
  EXPECT_GT(fake::heldWork(), 0U);
}

TEST_F(Batches, ASumOnTheHostEndsItsGraph) {
  Batch batch;
  batch.run([&] {
    for (int number = 0; number < 20; ++number) {
      if (number == 10) startCounting();
      step();
      Loops::sum(8, a.data());
    }
  });
  EXPECT_EQ(replays(), 10);
  EXPECT_EQ(launches() + patches(), 0);
  EXPECT_EQ(waits(), 10);
}

TEST_F(Batches, ALongRunIsQueuedAsItGoesAndInGraphs) {
  Batch batch;
  for (const Word change : {0, 1}) {
    startCounting();
    batch.run([&] {
      for (Word number = 0; number < 1000; ++number) {
        Loops::run(8, Mix<2>{a.data(), b.data(), change * number}, nullptr);
        spell(0x35, 6);
        ASSERT_GE(fake::heldWork() + 256, 7 * number);
      }
    });
    EXPECT_LT(launches(), 300);
    EXPECT_LE(builds(), 5);
  }
}

TEST_F(Batches, ALargeLoopIsNotHeldBack) {
  struct Nothing {
    Word unused;
    void operator()(std::size_t /*i*/) const {}
  };
  Batch().run([&] {
    step();
    EXPECT_EQ(fake::heldWork(), 0U);
    Loops::run(1 << 22, Nothing{}, nullptr);
    EXPECT_EQ(fake::heldWork(), 4U);
  });
}

TEST_F(Batches, GraphsAreBoundedAndGoWithTheirBatch) {
  {
    Batch batch;
    const gpurt::Stream stream;
    std::size_t mostNodes = 0, mostObjects = 0;
    for (std::uint64_t pattern = 0; pattern < 300; ++pattern) {
      for (int repeat = 0; repeat < 8; ++repeat)
        batch.run([&] { spell(2 * pattern + 1, pattern < 150 ? 12 : 90); }, stream);
      mostNodes = std::max(mostNodes, fake::liveGraphNodes());
      mostObjects = std::max(mostObjects, fake::liveObjects());
      stream.synchronize();
    }
    EXPECT_GT(mostNodes, 3000U);
    EXPECT_LE(mostNodes, 4096U);
    EXPECT_LE(mostObjects, 2 * 64 + 4U);
    for (int repeat = 0; repeat < 3; ++repeat) batch.run([&] { step(); }, stream);
    batch = Batch();
  }
  EXPECT_EQ(fake::liveGraphNodes(), 0U);
}

TEST_F(Batches, AGraphThatHasTakenManyPatchesIsBuiltAnew) {
  Batch batch;
  startCounting();
  for (Word salt = 0; salt < 40000; ++salt) batch.run([&] { step(salt); });
  EXPECT_EQ(builds(), 3);
  EXPECT_GT(replays(), 39990);
}

TEST_F(Batches, StepsThatHardlyRepeatBuildFewGraphs) {
  Batch batch;
  const gpurt::Stream stream;
  startCounting();
  for (std::uint64_t pattern = 0; pattern < 1000; ++pattern) batch.run([&] { spell(pattern, 20); }, stream);
  EXPECT_EQ(builds(), 0);
  for (std::uint64_t pattern = 0; pattern < 4000; ++pattern)
    batch.run([&] { spell(1000 + pattern / 2, 20); }, stream);
  EXPECT_LT(builds(), 120);
}

TEST_F(Batches, GraphsAreDroppedByATrimAndWhenALibraryIsUnloaded) {
  Batch batch;
  for (int number = 0; number < 3; ++number) batch.run([&] { step(); });
  startCounting();
  ASSERT_EQ(dlclose(dlopen("libresolv.so.2", RTLD_NOW)), 0);
  batch.run([&] { step(); });
  EXPECT_EQ(builds(), 1);
  ASSERT_OK(gpurt::memCacheTrim());
  EXPECT_EQ(fake::liveGraphNodes(), 0U);
}

TEST_F(Batches, TemporariesOfManySizesDoNotExhaustTheDevice) {
  Batch().run([&] {
    for (std::size_t mebibytes = 30; mebibytes < 200; mebibytes += 20) {
      Buffer<Word> temporary(mebibytes * test::Mebibyte / sizeof(Word));
      temporary.copyPart(0, a, 0, 8);
      b.copyPart(0, temporary, 0, 8);
    }
  });
  EXPECT_EQ(b.download(), a.download());
}

TEST_F(Batches, ATemporaryThatAnotherStreamUsesIsFreedWithAWait) {
  const gpurt::Stream other;
  Batch().run([&] {
    Buffer<Word>(8).copyPart(0, a, 0, 8, other);
    EXPECT_EQ(fake::heldWork(), 0U);
  });
}

TEST_F(Batches, ATemporaryThatMayHaveBeenHandedOnIsFreedWithAWait) {
  const gpurt::Stream own, other;
  const gpurt::Event event;
  const std::function<void()> waits[] = {[] { GPURT_CHECK(gpurt::deviceSynchronize()); },
                                         [&] { own.synchronize(); },
                                         [&] { event.record(own), event.synchronize(); }};
  for (const auto& wait : waits) {
    Batch().run(
        [&] {
          {
            Buffer<Word> temporary(8);
            temporary.copyPart(0, a, 0, 8);
            wait();
            std::thread([&] { b.copyPart(0, temporary, 0, 8, other); }).join();
          }
          EXPECT_EQ(fake::heldWork(), 0U);
        },
        own);
  }
}

TEST_F(Batches, WorkElsewhereComesAfterTheBatchsOwn) {
  hipStream_t native = nullptr;
  ASSERT_EQ(hipStreamCreateWithFlags(&native, hipStreamNonBlocking), hipSuccess);
  const gpurt::Stream independent = gpurt::Stream::wrap(native);
  ASSERT_OK(gpurt::setDevice(1));
  Buffer<Word> far(8);
  ASSERT_OK(gpurt::setDevice(0));
  Batch batch, inner;
  for (int value = 1; value < 20; ++value) {
    batch.run([&] {
      GPURT_CHECK(gpurt::memFill(a.data(), value, 64));
      if (value % 3 == 0) b.copyPart(0, a, 0, 8, independent);
      if (value % 3 == 1) inner.run([&] { b.copyPart(0, a, 0, 8); }, independent);
      if (value % 3 == 2) far.copyPart(0, a, 0, 8), b.copyPart(0, far, 0, 8);
      independent.synchronize();
      EXPECT_EQ(gpurt::downloadValue(b.data()) & 255, static_cast<Word>(value));
    });
  }
  EXPECT_EQ(hipStreamDestroy(native), hipSuccess);
}

TEST_F(Batches, ARunOnAStreamComesAfterWhatItWouldFollowWithoutABatch) {
  const gpurt::Stream own, other;
  Batch batch;
  for (int value = 1; value < 30; ++value) {
    fake::seedOrder(static_cast<unsigned>(value));
    batch.run([&] { step(); }, own);
    own.synchronize();
    fake::launch(other.native(), [&, value] { a.data()[0] = static_cast<Word>(value); });
    batch.run([&] { a.copyPart(1, a, 0, 1); }, own);
    // Each of the two orders shows only if the later stream is waited for first.
    if (value % 2 == 0) own.synchronize();
    batch.run([&] { b.copyPart(0, a, 1, 1, other); }, own);
    EXPECT_EQ(gpurt::downloadValue(b.data(), other), static_cast<Word>(value));
  }
}

TEST_F(Batches, RunsThatTakeTurnsOnTwoStreamsEachKeepTheirOrder) {
  const gpurt::Stream own, second, other;
  Batch batch, between;
  for (int value = 1; value < 30; ++value) {
    fake::seedOrder(static_cast<unsigned>(value));
    batch.run([&] { GPURT_CHECK(gpurt::memFill(a.data(), value, 64)); }, own);
    between.run([&] { b.copyPart(1, b, 0, 1, second); }, second);
    EXPECT_EQ(batch.run([&] { return gpurt::downloadValue(a.data(), other); }, own) & 255,
              static_cast<Word>(value));
  }
}

TEST_F(Batches, ABlockThatOutlivesARunIsReadyForAnyStream) {
  const gpurt::Stream own, other;
  Batch batch;
  for (unsigned seed = 0; seed < 20; ++seed) {
    fake::seedOrder(seed);
    Buffer<Word> kept;
    batch.run(
        [&] {
          Buffer<Word>(8).fill(0);
          kept = Buffer<Word>(8);
        },
        own);
    kept.copyPart(0, a, 0, 8, other);
    EXPECT_EQ(kept.download(), a.download());
  }
}

TEST_F(Batches, AnOuterRunWaitsForAnInnerOneOnAStream) {
  const gpurt::Stream stream;
  Batch().run([&] {
    step();
    Batch().run([&] { step(); }, stream);
  });
  EXPECT_EQ(fake::heldWork(), 0U);
}

TEST_F(Batches, AReductionOfFewTilesIsOneLaunchOnItsStreamsWorkspace) {
  std::vector<gpurt::detail::ReductionPass> passes;
  const auto plan = [&](std::size_t n, gpurt_stream* stream) {
    passes.clear();
    GPURT_CHECK(test::runScripted(
        gpurt::detail::loopOver(n, GPURT_ABI_LOOP_WHOLE), stream, [&](const gpurt_abi_launch& whole) {
          return gpurt::detail::queueReduction(whole, 128, UINT64_MAX, sizeof(Word), a.data(),
                                               [&](const auto& pass, unsigned) -> gpurt_error {
                                                 passes.push_back(pass);
                                                 return GPURT_SUCCESS;
                                               });
        }));
    return passes.size() == 1 ? passes[0].counters : nullptr;
  };
  std::vector<gpurt::Stream> streams(300);
  const std::uint32_t* first = plan(32768, streams[0]);
  ASSERT_NE(first, nullptr);
  EXPECT_EQ(gpurt::downloadValue(first + 63), 0U);
  EXPECT_EQ(plan(std::size_t{1} << 23, streams[0]), first);
  EXPECT_EQ(plan(std::size_t{1} << 24, streams[0]), nullptr);
  EXPECT_NE(plan(32768, streams[1]), first);
  for (const gpurt::Stream& stream : streams) plan(32768, stream);
  EXPECT_EQ(passes.size(), 2U);
  EXPECT_NE(plan(32768, nullptr), nullptr);
  streams[0] = gpurt::Stream();
  EXPECT_EQ(plan(32768, streams.back()), first);
}

TEST_F(Batches, TheApplicationCanCaptureOne) {
  const gpurt::Stream stream;
  Batch batch;
  for (int number = 0; number < 3; ++number) batch.run([&] { step(); }, stream);
  fake::beginCapture(stream.native());
  batch.run([&] { step(); }, stream);
  EXPECT_EQ(fake::endCapture(stream.native()).size(), 3U);
}

TEST_F(Batches, ALaunchThatFailsNamesItsCallAndLeavesTheBatchUsable) {
  Batch batch;
  const auto failSecond = [&] {
    step();
    // Entering the device, the first launch and the second.
    fake::failCall(3, InvalidConfiguration);
  };
  EXPECT_REFUSED(batch.run(failSecond),
                 "the loop \"second\" at script.cpp:7, which a batch had held back, failed");
  fake::failEvery("hipLaunchKernel", InvalidConfiguration);
  const auto failInCleanUp = [&] {
    const Buffer<Word> managed(1, gpurt::managedMemoryResource());
    a.fill(0);
    step();
  };
  EXPECT_REFUSED(Batch().run(failInCleanUp), "the loop \"first\" at script.cpp:7");
  batch.run([&] {
    failInCleanUp();
    EXPECT_REFUSED(a.download(), "the loop \"first\" at script.cpp:7");
  });
  fake::failEvery("", 0);
  batch.run([&] { a.copyPart(0, b, 0, 8); });
  EXPECT_EQ(a.download(), b.download());
}

struct Fault {
  std::int64_t status;
  int operator()(std::size_t /*i*/) const { return static_cast<int>(status); }
};

TEST_F(Batches, AFaultNamesItsCall) {
  const auto faultAt = [&](int faultyStep, std::uint32_t flags, bool queued) {
    Batch batch;
    const gpurt::Stream stream;
    for (int number = 0; number <= faultyStep; ++number) {
      batch.run(
          [&] {
            step();
            GPURT_CHECK(
                Loops::tryRun(1, Fault{number == faultyStep ? IllegalAddress : 0}, nullptr, "guilty", flags));
            step();
          },
          queued ? static_cast<gpurt_stream*>(stream) : nullptr);
    }
    stream.synchronize();
  };
  const char* guilty = "had started was the loop \"guilty\" at script.cpp:7";
  EXPECT_ABORTS(faultAt(0, GPURT_ABI_LOOP_HOLDABLE, false), guilty);
  EXPECT_ABORTS(faultAt(5, GPURT_ABI_LOOP_HOLDABLE, false), guilty);
  EXPECT_ABORTS(faultAt(5, GPURT_ABI_LOOP_HOLDABLE, true), guilty);
  EXPECT_ABORTS(faultAt(5, 0, false), "\"third\" at script.cpp:7, or else the loop \"guilty\"");
}

TEST_F(Batches, AFaultInTheFirstCallAfterAWaitOutsideTheBatchIsNamed) {
  Batch batch;
  const gpurt::Stream stream;
  batch.run([&] { step(); }, stream);
  stream.synchronize();
  const auto runFaulty = [&] { GPURT_CHECK(Loops::tryRun(1, Fault{IllegalAddress}, nullptr, "guilty", 0)); };
  EXPECT_ABORTS((batch.run(runFaulty, stream), stream.synchronize()), "the loop \"guilty\" at script.cpp:7");
}

TEST_F(Batches, AFaultAfterABatchIsNotLaidAtItsDoor) {
  Batch().run([&] { step(); });
  EXPECT_ABORTS(Loops::run(1, Fault{IllegalAddress}, nullptr), "error 700 \\(scripted\\)\n");
}

TEST_F(Batches, RegionsNestInROCTXAndHoldTheirLaunches) {
  const std::size_t before = fake::ranges().size();
  Batch().run([&] {
    const gpurt::Region outer("outer");
    {
      const gpurt::Region inner("inner");
      step();
    }
    EXPECT_EQ(fake::heldWork(), 3U);
  });
  EXPECT_EQ(fake::ranges().substr(before), "(outer(inner(first)(second)(third)))");
}

}  // namespace
