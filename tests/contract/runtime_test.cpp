// Errors, the failure handler and devices.
#include <climits>
#include <cstring>
#include <set>
#include <thread>

#include "support.hpp"

namespace {

gpurt::Error failOnce() { return gpurt::memAlloc(nullptr, 1); }

TEST(Errors, EveryValueHasTextAndEveryCodeItsOwn) {
  for (const gpurt::Error error : {INT_MIN, -1, 9999, INT_MAX}) {
    EXPECT_STREQ(gpurt::getErrorString(error), "unknown error code");
    EXPECT_GT(std::strlen(gpurt::getErrorHint(error)), 0U);
  }
  std::set<std::string> texts{gpurt::getErrorString(-1)};
  for (gpurt::Error error = 0; error <= GPURT_ERROR_COMPILE_FAILED; ++error) {
    EXPECT_TRUE(texts.insert(gpurt::getErrorString(error)).second) << error;
    EXPECT_EQ(gpurt::isShutdownError(error),
              error == GPURT_ERROR_SHUTTING_DOWN || error == GPURT_ERROR_CONTEXT_DESTROYED);
  }
  EXPECT_TRUE(test::contains(gpurt::getErrorHint(GPURT_ERROR_NO_CODE_FOR_DEVICE), "-arch="));
  EXPECT_TRUE(test::contains(gpurt::getErrorHint(GPURT_ERROR_PTX_TOO_NEW), "driver"));
}

TEST(Errors, TheLastOneSurvivesSuccessAndIsClearedByReading) {
  EXPECT_INVALID(failOnce(), "gpurt_mem_alloc: `pointer` is null");
  EXPECT_OK(gpurt::deviceSynchronize());
  EXPECT_EQ(gpurt::getLastError(), GPURT_ERROR_INVALID_VALUE);
  EXPECT_EQ(gpurt::getLastError(), gpurt::Success);
}

TEST(Errors, BelongToTheirThread) {
  failOnce();
  std::thread([] {
    EXPECT_EQ(gpurt::getLastError(), gpurt::Success);
    EXPECT_STREQ(gpurt::getErrorDetail(), "");
  }).join();
  EXPECT_EQ(gpurt::getLastError(), GPURT_ERROR_INVALID_VALUE);
}

TEST(FailureHandlerDeathTest, ByDefaultPrintsCallPlaceCauseAndHint) {
  EXPECT_ABORTS(
      GPURT_CHECK(failOnce()),
      "failOnce\\(\\) failed at .*runtime_test.cpp:[0-9]+: invalid value\n.*is null\n.*Correct the");
}

TEST(FailureHandlerDeathTest, AbortsIfTheHandlerReturns) {
  const auto fail = [] {
    gpurt::setFailureHandler(
        [](const gpurt::Failure* failure) { std::fprintf(stderr, "seen %d\n", failure->error); });
    GPURT_CHECK(failOnce());
  };
  EXPECT_EXIT(fail(), testing::KilledBySignal(SIGABRT), "seen 1");
}

TEST(FailureHandler, CheckRunsItsCallOnce) {
  int calls = 0;
  GPURT_CHECK((++calls, gpurt::Success));
  EXPECT_EQ(calls, 1);
}

TEST(Devices, CountAndNameAgree) {
  int count = -1;
  ASSERT_OK(gpurt::getDeviceCount(&count));
  EXPECT_EQ(count > 0, gpurt::deviceAvailable());
  EXPECT_EQ(count == 0, std::string(gpurt::backendName()) == "host");
  EXPECT_GE(gpurt::version(), GPURT_VERSION);
  EXPECT_EQ(gpurt::version() / 10000, GPURT_VERSION_MAJOR);
}

TEST(Devices, OnlyExistingOnesCanBeChosen) {
  int device = -1;
  EXPECT_OK(gpurt::setDevice(0));
  EXPECT_INVALID(gpurt::setDevice(-1), "no device -1");
  EXPECT_INVALID(gpurt::setDevice(4096), "no device 4096");
  EXPECT_OK(gpurt::getDevice(&device));
  EXPECT_EQ(device, 0);
}

TEST(Devices, PropertiesFitTheCallersStruct) {
  struct {
    gpurt_device_properties known;
    std::uint64_t later;
  } newer{{}, 7};
  newer.known.size = sizeof newer;
  ASSERT_OK(gpurt_get_device_properties(&newer.known, 0));
  EXPECT_EQ(newer.known.size, sizeof newer.known);
  EXPECT_EQ(newer.later, 7U);
  EXPECT_GT(newer.known.free_bytes, 0U);
  EXPECT_GE(newer.known.total_bytes, newer.known.free_bytes);
  EXPECT_STRNE(newer.known.name, "");

  gpurt_device_properties unset{};
  for (const std::uint32_t size : {0U, 16U, 5000U}) {
    unset.size = size;
    EXPECT_INVALID(gpurt_get_device_properties(&unset, 0), "set it to the struct's sizeof");
  }
}

TEST(Devices, PropertiesOfNoDeviceAreZero) {
  gpurt::DeviceProperties properties{};
  ASSERT_OK(gpurt::getDeviceProperties(&properties, 0));
  EXPECT_INVALID(gpurt::getDeviceProperties(&properties, 4096), "no device");
  EXPECT_EQ(properties.total_bytes, 0U);
}

TEST(OlderHeaders, AreServedWhateverFollowsTheirStruct) {
  const gpurt_abi_variant variant{128, 0, 1, 0, nullptr, nullptr};
  gpurt_abi_loop loop{};
  loop.compiled_for = GPURT_ABI_HOST;
  loop.variant_count = 1;
  loop.variants = &variant;
  loop.reduce_range = [](const gpurt_abi_loop*, std::uint64_t, std::uint64_t, void*) { return 0; };
  loop.size = offsetof(gpurt_abi_loop, functor_bytes);
  EXPECT_OK(gpurt_abi_run_loop(&loop));
  for (const std::size_t size :
       {offsetof(gpurt_abi_loop, line), offsetof(gpurt_abi_loop, combine), sizeof loop}) {
    loop.size = static_cast<std::uint32_t>(size);
    EXPECT_INVALID(gpurt_abi_run_loop(&loop), "malformed") << size;
  }
}

TEST(NewerHeaders, AreServedUnlessTheyAskForSomethingNew) {
  struct Newer {
    gpurt_abi_loop known;
    std::uint64_t later;
    gpurt_abi_variant variant;
  };
  const auto run = [](void (*change)(Newer&)) {
    Newer loop{};
    loop.known.size = offsetof(Newer, variant);
    loop.known.compiled_for = GPURT_ABI_HOST;
    loop.known.variant_count = 1;
    loop.known.variants = &loop.variant;
    change(loop);
    return gpurt_abi_run_loop(&loop.known);
  };
  EXPECT_OK(run([](Newer&) {}));
  EXPECT_INVALID(run([](Newer& loop) { loop.later = 1; }), "newer headers");
  EXPECT_INVALID(run([](Newer& loop) { loop.known.flags = 1U << 20; }), "newer headers");
  EXPECT_INVALID(run([](Newer& loop) { loop.known.reserved = 1; }), "newer headers");
  EXPECT_INVALID(run([](Newer& loop) { loop.variant.reserved = 1; }), "newer headers");
}

// What must not compile, since it would dangle or be taken for something else.
static_assert(!std::is_constructible_v<gpurt::Stream, const char*>);
static_assert(!std::is_constructible_v<gpurt::Buffer<int>, std::size_t, gpurt::MemoryResource&, const char*>);
static_assert(!std::is_convertible_v<gpurt::Buffer<int>, gpurt::PODSpan<int>>);
static_assert(!std::is_convertible_v<gpurt::Buffer<int>, gpurt::PODSpan<const int>>);
static_assert(std::is_convertible_v<gpurt::Buffer<int>&, gpurt::PODSpan<const int>>);

TEST(Names, DoNotClashWithTheCLibrary) {
  using namespace gpurt;
  char bytes[2] = {};
  memset(bytes, 1, 1);
  memcpy(bytes + 1, bytes, 1);
  EXPECT_EQ(bytes[1], 1);
}

TEST(Backend, IsFixedOnceInUse) {
  const std::string running = gpurt::backendName();
  EXPECT_OK(gpurt::selectBackend(running.c_str()));
  EXPECT_OK(gpurt::selectBackend("AUTO"));
  EXPECT_INVALID(gpurt::selectBackend(running == "host" ? "cuda" : "host"), "already in use");
  EXPECT_INVALID(gpurt::selectBackend("opencl"), "auto, cuda, hip and host");
  EXPECT_EQ(gpurt::backendName(), running);
}

}  // namespace
