// The GPU paths against a scripted runtime: two devices, little memory, and each call failing in turn.
#include <hip/hip_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>
#include <set>
#include <thread>

#include "scripted_loop.hpp"

namespace {

using test::incrementBytes;
using test::Mebibyte;

constexpr int Unknown = 999;
constexpr int IllegalAddress = 700;

// Uses most of the interface, and tries a failed call again, as an application that recovers would.
class Tour {
 public:
  std::vector<gpurt::Error> errors;

  void run() {
    std::vector<char> host(4 * Mebibyte + 1, 1);
    void *device = nullptr, *pinned = nullptr, *managed = nullptr, *ordered = nullptr;
    gpurt_stream* stream = nullptr;
    gpurt_event* event = nullptr;
    gpurt::DeviceProperties properties{};
    int done = 0;
    double seconds = 0;
    step([&] { return gpurt::getDeviceProperties(&properties, 0); });
    step([&] { return gpurt::memAlloc(&device, host.size()); });
    step([&] { return gpurt::memAllocHost(&pinned, 100); });
    step([&] { return gpurt::memAllocManaged(&managed, 100); });
    step([&] { return gpurt_stream_create(&stream); });
    step([&] { return gpurt_event_create(&event); });
    step([&] { return gpurt::memAllocAsync(&ordered, 100, stream); });
    step([&] { return gpurt::memcpy(device, host.data(), host.size(), gpurt::MemcpyHostToDevice); });
    step([&] { return gpurt::memcpy2DAsync(pinned, 10, device, 20, 5, 5, gpurt::MemcpyDefault, stream); });
    step([&] { return gpurt::memFillAsync(device, 7, 1, stream); });
    step([&] { return gpurt::memPrefetch(managed, 100, 0); });
    step([&] { return incrementBytes(ordered, 100, 0, stream); });
    step([&] { return incrementBytes(host.data(), Mebibyte / 2, GPURT_ABI_LOOP_HOST_ARRAYS, nullptr); });
    step([&] { return gpurt_event_record(event, stream); });
    step([&] { return gpurt_stream_wait_event(stream, event); });
    step([&] { return gpurt_event_query(event, &done); });
    step([&] { return gpurt_stream_query(stream, &done); });
    step([&] { return gpurt_event_elapsed_seconds(&seconds, event, event); });
    step([&] { return gpurt::memcpy(host.data(), device, host.size(), gpurt::MemcpyDeviceToHost); });
    EXPECT_EQ(host.front(), 7);
    EXPECT_EQ(host.back(), 1);
    step([&] { return gpurt::memPin(host.data(), 100); });
    step([&] { return gpurt::memUnpin(host.data()); });
    step([&] { return gpurt::memFreeAsync(ordered, stream); });
    step([&] { return gpurt_event_destroy(event); });
    step([&] { return gpurt_stream_destroy(stream); });
    step([&] { return gpurt::memFree(managed); });
    step([&] { return gpurt::memFreeHost(pinned); });
    step([&] { return gpurt::memFree(device); });
    step(gpurt::memCacheTrim);
  }

 private:
  template <class Call>
  void step(const Call& call) {
    const gpurt::Error error = call();
    // The application must not find gpurt's errors among its own.
    const hipError_t left = hipGetLastError();
    EXPECT_TRUE(left == hipSuccess || left == hipErrorNotReady) << left << " from " << fake::failedCall();
    if (error == gpurt::Success) return;
    errors.push_back(error);
    EXPECT_TRUE(test::contains(gpurt::getErrorDetail(), "HIP error 999 (scripted)"));
    EXPECT_OK(call());
  }
};

TEST(ScriptedVendor, EachFailureIsReportedAndLeaksNothing) {
  // A failure of these can go unreported, where they only tidy up or ask about an optional feature.
  const std::set<std::string> optional{"", "hipDeviceGetAttribute", "hipStreamSynchronize"};
  std::set<std::string> reported;
  Tour().run();
  // How many calls the staging makes depends on its threads' timing, so one sweep can step over a later call.
  constexpr std::size_t DistinctCalls = 25;
  int sweeps = 0;
  for (long number = 1;; ++number) {
    Tour tour;
    fake::failCall(number, Unknown);
    tour.run();
    const std::string call = fake::failedCall();
    SCOPED_TRACE(std::to_string(number) + ": " + call);
    ASSERT_EQ(fake::liveObjects(), 0U);
    if (!tour.errors.empty() || optional.count(call) == 0) {
      ASSERT_EQ(tour.errors, std::vector<gpurt::Error>{GPURT_ERROR_SYSTEM});
      reported.insert(call);
    }
    if (fake::callsLeftUntilFailure() == 0) continue;
    if (reported.size() >= DistinctCalls || ++sweeps == 10) break;
    number = 0;
  }
  fake::failCall(0, 0);
  EXPECT_GE(reported.size(), DistinctCalls);
}

TEST(ScriptedVendor, MemoryAndStreamsRememberTheirDeviceAndTheCallersIsRestored) {
  ASSERT_OK(gpurt::setDevice(1));
  gpurt::Buffer<char> buffer(std::vector<char>(5 * Mebibyte, 1));
  gpurt::Stream stream;
  EXPECT_EQ(fake::deviceOf(buffer.data()), 1);
  std::thread([&] {
    EXPECT_OK(incrementBytes(buffer.data(), buffer.size(), 0, stream));
    EXPECT_EQ(buffer.download().back(), 2);
    gpurt::Buffer<char> own(buffer.size());
    EXPECT_INVALID(gpurt::memFreeAsync(own.data(), stream), "on device 0 and the stream on device 1");
    buffer = {};
    stream = gpurt::Stream();
    EXPECT_OK(gpurt::memCacheTrim());
    int device = -1;
    EXPECT_OK(gpurt::getDevice(&device));
    EXPECT_EQ(device, 0);
  }).join();
  EXPECT_EQ(fake::wrongDeviceCalls(), 0);
  EXPECT_OK(gpurt::setDevice(0));
}

TEST(ScriptedVendor, AFreeWaitsForAnotherDeviceThatCopiesFromIt) {
  gpurt::Buffer<char> source(1);
  ASSERT_OK(gpurt::setDevice(1));
  gpurt::Buffer<char> target(1);
  const gpurt::Stream stream;
  EXPECT_OK(gpurt::memcpyAsync(target.data(), source.data(), 1, gpurt::MemcpyDefault, stream));
  const int before = fake::waitsFor(1);
  source = {};
  EXPECT_GT(fake::waitsFor(1), before);
  EXPECT_OK(gpurt::setDevice(0));
}

TEST(ScriptedVendor, AFullCacheYieldsToALargeRequest) {
  EXPECT_EQ(test::cacheStats().device_limit_bytes, fake::DeviceBytes / 32);
  static_cast<void>(gpurt::Buffer<char>(7 * Mebibyte));
  ASSERT_GT(test::cacheStats().device_cached_bytes, 0U);
  EXPECT_EQ(gpurt::Buffer<char>(fake::DeviceBytes - Mebibyte).size(), fake::DeviceBytes - Mebibyte);
}

TEST(ScriptedVendor, OrderedFreesStayNearTheLimitHoweverTheProgramWaits) {
  const gpurt::Stream stream;
  const gpurt::Event event;
  const auto pollUntilDone = [](const auto& polled) {
    while (!polled.isDone()) {
    }
  };
  const std::function<void(gpurt_stream*)> waits[] = {
      [&](gpurt_stream* queue) { event.record(queue), event.synchronize(); },
      [&](gpurt_stream* queue) { event.record(queue), pollUntilDone(event); },
      [&](gpurt_stream* /*queue*/) { pollUntilDone(stream); },
      [&](gpurt_stream* /*queue*/) { GPURT_CHECK(gpurt_stream_synchronize(nullptr)); }};
  for (const auto& wait : waits) {
    for (std::size_t mebibytes = 1; mebibytes < 8; ++mebibytes) {
      const gpurt::Stream wrapper = gpurt::Stream::wrap(stream.native());
      gpurt_stream* queue = mebibytes % 2 != 0 ? stream : wrapper;
      void* block = nullptr;
      ASSERT_OK(gpurt::memAllocAsync(&block, mebibytes * Mebibyte, queue));
      ASSERT_OK(gpurt::memFreeAsync(block, queue));
      wait(queue);
    }
    EXPECT_LE(test::cacheStats().device_cached_bytes, test::cacheStats().device_limit_bytes) << &wait - waits;
  }
}

TEST(ScriptedVendor, TrimmingLeavesNothingOfATunedLoop) {
  ASSERT_OK(incrementBytes(gpurt::Buffer<char>(1).data(), 1, 0, nullptr, "tuned", true));
  ASSERT_OK(gpurt::memCacheTrim());
  EXPECT_EQ(fake::liveObjects(), 0U);
}

TEST(ScriptedVendor, SettingTheLimitWaitsOnceAndFactsAreReadOnce) {
  const int waits = fake::waitsFor(0);
  ASSERT_OK(gpurt::memCacheSetLimit(test::cacheStats().device_limit_bytes));
  EXPECT_EQ(fake::waitsFor(0) - waits, 1);
  Tour().run();
  EXPECT_LE(fake::callsOf("hipDeviceGetAttribute"), 2);
}

TEST(ScriptedVendor, ALimitThatCouldNotBeSetIsUnchanged) {
  const std::size_t limit = test::cacheStats().device_limit_bytes;
  fake::failCall(1, Unknown);
  EXPECT_EQ(gpurt::memCacheSetLimit(1), GPURT_ERROR_SYSTEM);
  EXPECT_EQ(test::cacheStats().device_limit_bytes, limit);
}

TEST(ScriptedVendorDeathTest, AHostPoolOutlivesTheGpuInAForkedChild) {
  const auto fill = [] {
    GPURT_CHECK(gpurt::deviceSynchronize());
    if (fork() != 0) {
      int status = 0;
      wait(&status);
      std::_Exit(WEXITSTATUS(status));
    }
    gpurt::Pool pool(gpurt::hostMemoryResource());
    gpurt::PODVector<int> vector;
    const int value = 42;
    vector.reserveFrom(pool, 1);
    vector.assign(pool.base(), &value, 1);
    std::_Exit(vector.at(pool.base(), 0));
  };
  EXPECT_EXIT(fill(), testing::ExitedWithCode(42), "");
}

TEST(ScriptedVendor, ThePipelineTakesMoreThanTheDeviceHolds) {
  std::vector<char> host(fake::DeviceBytes + 1, 1);
  ASSERT_OK(incrementBytes(host.data(), host.size(), GPURT_ABI_LOOP_HOST_ARRAYS, nullptr));
  EXPECT_TRUE(test::sameBits(host, std::vector<char>(host.size(), 2)));
}

TEST(ScriptedVendorDeathTest, AFaultIsRememberedWithItsCause) {
  const auto fault = [] {
    gpurt::deviceSynchronize();
    fake::launchFault(nullptr, IllegalAddress);
    gpurt::deviceSynchronize();
    void* block = nullptr;
    const gpurt::Error error = gpurt::memAlloc(&block, 1);
    std::fputs(gpurt::getErrorDetail(), stderr);
    std::_Exit(error);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(GPURT_ERROR_CONTEXT_LOST),
              "lost earlier: DeviceSynchronize gave HIP error 700");
}

TEST(ScriptedVendorDeathTest, RanksTakeTheDevicesInTurnOnEveryThread) {
  const auto bind = [](const char* variable, const char* rank) {
    setenv(variable, rank, 1);
    int device = -1;
    if (gpurt::bindLocalRank() != gpurt::Success) std::_Exit(9);
    const gpurt::Stream stream;
    std::vector<char> host(10);
    std::thread([&] {
      // Work on the stream's device comes first, and must not count as this thread's choice.
      GPURT_CHECK(incrementBytes(host.data(), host.size(), GPURT_ABI_LOOP_HOST_ARRAYS, stream));
      device = fake::deviceOf(gpurt::Buffer<char>(1).data());
    }).join();
    std::_Exit(device);
  };
  EXPECT_EXIT(bind("OMPI_COMM_WORLD_LOCAL_RANK", "1"), testing::ExitedWithCode(1), "");
  EXPECT_EXIT(bind("MPI_LOCALRANKID", "2"), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(bind("SLURM_LOCALID", "3"), testing::ExitedWithCode(1), "");
  EXPECT_EXIT(bind("SLURM_LOCALID", "-1"), testing::ExitedWithCode(9), "");
  for (const char* inSlurmJob : {"FLUX_TASK_LOCAL_ID", "JSM_NAMESPACE_LOCAL_RANK"})
    EXPECT_EXIT((setenv("SLURM_LOCALID", "0", 1), bind(inSlurmJob, "1")), testing::ExitedWithCode(1), "");
}

}  // namespace
