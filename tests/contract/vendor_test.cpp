// gpurt beside the application's own use of the vendor's runtime. Only a GPU compiler reads this.
#include <unistd.h>

#include <gpurt/reduce.hpp>

#include "cells.hpp"

#ifdef GPURT_GPU_COMPILE
#define VENDOR GPURT_DETAIL_VENDOR

namespace vendor_test {

using test::Increment;
using test::Load;
using test::Mismatches;
using test::rounds;
using test::Store;
using NativeStream = VENDOR(Stream_t);

class Vendor : public testing::Test {
  void SetUp() override { NEEDS_GPU(); }
};

// A stream of the application's.
class OwnStream {
 public:
  OwnStream() { EXPECT_EQ(VENDOR(StreamCreateWithFlags)(&native, VENDOR(StreamNonBlocking)), 0); }
  ~OwnStream() { EXPECT_EQ(VENDOR(StreamDestroy)(native), 0); }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;

  void synchronize() const { EXPECT_EQ(VENDOR(StreamSynchronize)(native), 0); }

  NativeStream native = nullptr;
};

__global__ void ownKernel(unsigned* cell) { *cell += 1; }

TEST_F(Vendor, StreamsAndMemoryAreSharedBothWays) {
  VENDOR(Stream_t) native = nullptr;
  unsigned* cell = nullptr;
  ASSERT_EQ(VENDOR(StreamCreateWithFlags)(&native, VENDOR(StreamNonBlocking)), 0);
  ASSERT_EQ(VENDOR(Malloc)(reinterpret_cast<void**>(&cell), sizeof(int)), 0);
  const gpurt::Stream wrapped = gpurt::Stream::wrap(native);
  const gpurt::Stream ours;
  gpurt::parallelFor(1, Store{cell, 20, 5000000}, wrapped);
  ownKernel<<<1, 1, 0, native>>>(cell);
  wrapped.synchronize();
  ownKernel<<<1, 1, 0, ours.native<VENDOR(Stream_t)>()>>>(cell);
  gpurt::transform(Increment{}, gpurt::PODSpan<unsigned>(cell, 1), gpurt::PODSpan<unsigned>(cell, 1), ours);
  int result = 0;
  EXPECT_INVALID(gpurt::memcpy(cell, &result, sizeof result, gpurt::MemcpyDeviceToHost), "swapped");
  EXPECT_OK(gpurt::memcpy(&result, cell, sizeof result, gpurt::MemcpyDeviceToHost));
  EXPECT_EQ(result, 23);
  EXPECT_EQ(VENDOR(Free)(cell), 0);
  EXPECT_EQ(VENDOR(StreamDestroy)(native), 0);
}

TEST_F(Vendor, AStaleErrorIsReportedButNotBlamedOnALoop) {
  gpurt::Buffer<unsigned> cell(std::vector<unsigned>{4});
  void* huge = nullptr;
  EXPECT_EQ(gpurt::memAlloc(&huge, std::size_t{1} << 50), GPURT_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(gpurt::getLastError(), GPURT_ERROR_OUT_OF_MEMORY);
  ownKernel<<<1, 4096>>>(cell.data());
  EXPECT_NE(gpurt::getLastError(), gpurt::Success);
  EXPECT_EQ(gpurt::getLastError(), gpurt::Success);
  ownKernel<<<1, 4096>>>(cell.data());
  gpurt::transform(Increment{}, cell, cell);
  EXPECT_EQ(cell.download()[0], 5U);
  gpurt::getLastError();
}

TEST_F(Vendor, CachedMemoryCanBeSharedBetweenProcesses) {
  static_cast<void>(gpurt::Buffer<char>(4 << 20));
  gpurt::Buffer<char> reused(4 << 20);
  VENDOR(IpcMemHandle_t) handle;
  EXPECT_EQ(VENDOR(IpcGetMemHandle)(&handle, reused.data()), 0);
}

// It lets its successor start early, as CUTLASS's and cuBLASLt's kernels do.
__global__ void storeAfterReleasing(unsigned* cell, unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  Store{cell, value, 40000}(0);
}

__global__ void ownCheck(test::Expect expect) { expect(threadIdx.x); }

TEST_F(Vendor, OwnKernelsAlternateWithLoopsOnEveryKindOfStream) {
  const OwnStream own;
  gpurt::Buffer<unsigned> scalar(1), copies(256);
  const Mismatches stale;
  for (const gpurt::Stream& stream :
       {gpurt::Stream(), gpurt::Stream::wrap(own.native), gpurt::Stream::wrap(nullptr)}) {
    const auto native = stream.native<NativeStream>();
    for (unsigned round = 1; round <= rounds(500); ++round) {
      storeAfterReleasing<<<1, 1, 0, native>>>(scalar.data(), round);
      gpurt::parallelFor(copies.size(), test::ReadOnlyBroadcast{scalar.data(), copies.data()}, stream);
      ownCheck<<<1, 256, 0, native>>>(stale.unless(copies.data(), round));
    }
    stream.synchronize();
  }
  EXPECT_EQ(stale.count(), 0U);
}

TEST_F(Vendor, ThreadsShareOneWrapperOfThePerThreadStream) {
  const gpurt::Stream shared = gpurt::Stream::wrap(VENDOR(StreamPerThread));
  EXPECT_EQ(test::overwrittenByReuse(4, [&](int) -> gpurt_stream* { return shared; }), 0U);
  test::onThreads(4, [&](int thread) {
    gpurt::Buffer<unsigned> cells(1 << 22);
    const auto value = static_cast<unsigned>(thread) + 1;
    gpurt::parallelFor(cells.size(), Store{cells.data(), value, 0});
    for (unsigned round = 0; round < rounds(500); ++round)
      ASSERT_EQ(gpurt::parallelSum(cells.size(), Load{cells.data()}, shared), value * cells.size());
  });
}

void queueSum(std::uint64_t* result, const gpurt::Buffer<unsigned>& cells, gpurt_stream* stream) {
  gpurt::parallelReduceInto(result, cells.size(), std::uint64_t{0}, gpurt::Plus{}, Load{cells.data()},
                            stream);
}

TEST_F(Vendor, TheCacheServesTemporaryWrappers) {
  if (test::cacheStats().device_limit_bytes == 0) GTEST_SKIP() << "needs the cache";
  const OwnStream own;
  const gpurt::Buffer<unsigned> cells(std::vector<unsigned>(1 << 20, 1));
  gpurt::Buffer<std::uint64_t> sum(1);
  const std::uint64_t misses = test::cacheStats().misses;
  for (int call = 0; call < 100; ++call) queueSum(sum.data(), cells, gpurt::Stream::wrap(own.native));
  own.synchronize();
  EXPECT_LT(test::cacheStats().misses - misses, 10U);
  EXPECT_EQ(sum.download()[0], cells.size());
}

TEST_F(Vendor, TheCacheStaysNearItsLimitWhenOnlyTheApplicationWaits) {
  NEEDS_GIBIBYTES(12);
  const OwnStream own;
  const gpurt::Stream stream = gpurt::Stream::wrap(own.native);
  const std::size_t limit = test::cacheStats().device_limit_bytes;
  for (std::size_t bytes = limit / 16; bytes < limit; bytes += bytes / 8) {
    void* block = nullptr;
    ASSERT_OK(gpurt::memAllocAsync(&block, bytes, stream));
    ASSERT_OK(gpurt::memFreeAsync(block, stream));
    own.synchronize();
    ASSERT_LE(test::cacheStats().device_cached_bytes, 2 * limit);
  }
}

// What `work` queues on the stream, as a graph.
class Graph {
 public:
  template <class Work>
  Graph(NativeStream stream, const Work& work) : stream_(stream) {
    VENDOR(Graph_t) graph = nullptr;
    EXPECT_EQ(VENDOR(StreamBeginCapture)(stream, VENDOR(StreamCaptureModeGlobal)), 0);
    EXPECT_EQ(test::refusalOf(work), "");
    EXPECT_EQ(VENDOR(StreamEndCapture)(stream, &graph), 0);
    EXPECT_EQ(VENDOR(GraphInstantiate)(&executable_, graph, nullptr, nullptr, 0), 0);
    EXPECT_EQ(VENDOR(GraphDestroy)(graph), 0);
  }
  ~Graph() { EXPECT_EQ(VENDOR(GraphExecDestroy)(executable_), 0); }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  void launch() const { EXPECT_EQ(VENDOR(GraphLaunch)(executable_, stream_), 0); }

 private:
  NativeStream stream_;
  VENDOR(GraphExec_t) executable_ = nullptr;
};

TEST_F(Vendor, ALaunchThatCompilesCanBeCaptured) {
  NEEDS_UNCHECKED_MODE();
  gpurt_kernel* kernel = nullptr;
  // The names suggest two indices, so a launch with one needs more code.
  const gpurt_error created =
      gpurt_kernel_create(&kernel, "void add(int i, int jump, int* x) { x[i] += jump; }", "add", nullptr);
  if (created == GPURT_ERROR_NO_COMPILER) GTEST_SKIP() << gpurt::getErrorDetail();
  ASSERT_OK(created);
  gpurt::Buffer<int> cells(std::vector<int>{1, 2});
  const gpurt_arg args[] = {gpurt_arg_i32(10), gpurt_arg_ptr_i32(cells.data())};
  const gpurt::Stream stream;
  {
    const Graph graph(stream.native<NativeStream>(),
                      [&] { GPURT_CHECK(gpurt_kernel_launch(kernel, 2, args, 2, stream)); });
    graph.launch();
    graph.launch();
    EXPECT_EQ(cells.download(), (std::vector<int>{21, 22}));
  }
  EXPECT_OK(gpurt_kernel_destroy(kernel));
}

TEST_F(Vendor, ACapturedGraphKeepsItsScratchMemoryUntilItIsDestroyed) {
  NEEDS_UNCHECKED_MODE();
  gpurt::Buffer<unsigned> cells(std::vector<unsigned>(1 << 20, 0)), spare(cells.size());
  gpurt::Buffer<std::uint64_t> sum(1);
  const gpurt::Stream stream;
  queueSum(sum.data(), cells, stream);
  stream.synchronize();
  const std::uint64_t used = test::cacheStats().device_used_bytes;
  {
    const Graph graph(stream.native<NativeStream>(), [&] {
      gpurt::transform(Increment{}, cells, spare, stream);
      GPURT_CHECK(
          gpurt::memcpyAsync(cells.data(), spare.data(), 4 * cells.size(), gpurt::MemcpyDefault, stream));
      queueSum(sum.data(), cells, stream);
      queueSum(sum.data(), cells, gpurt::Stream::wrap(stream.native()));
    });
    ASSERT_OK(gpurt::memCacheTrim());
    std::vector<gpurt::Buffer<unsigned>> later;
    for (std::size_t n = 64; n <= 16384; n *= 2) later.emplace_back(std::vector<unsigned>(n, 7));
    for (int launch = 0; launch < 10; ++launch) graph.launch();
    EXPECT_EQ(sum.download()[0], 10 * cells.size());
    for (const gpurt::Buffer<unsigned>& buffer : later)
      EXPECT_TRUE(test::sameBits(buffer.download(), std::vector<unsigned>(buffer.size(), 7)));
  }
#ifdef GPURT_DETAIL_CUDA_COMPILE
  // CUDA reports a graph's end from a thread of its own.
  for (int tries = 0; tries < 10000 && test::cacheStats().device_used_bytes != used; ++tries) usleep(1000);
  EXPECT_EQ(test::cacheStats().device_used_bytes, used);
#else
  EXPECT_GT(test::cacheStats().device_used_bytes, used);
#endif
}

struct Reciprocal {
  GPURT_HOST_DEVICE double operator()(std::size_t i) const { return 1 / static_cast<double>(i + 1); }
};

TEST_F(Vendor, ACapturedSumHasTheSameBits) {
  NEEDS_UNCHECKED_MODE();
  gpurt::Buffer<double> sum(1);
  const gpurt::Stream stream;
  for (const std::size_t n : {30011, 300007, 3000017}) {
    const double expected = gpurt::parallelSum(n, Reciprocal{});
    const Graph graph(stream.native<NativeStream>(),
                      [&] { gpurt::parallelSumInto(sum.data(), n, Reciprocal{}, stream); });
    graph.launch();
    EXPECT_EQ(gpurt::downloadValue(sum.data()), expected) << n;
  }
}

TEST_F(Vendor, ItsOwnAllocationsServeInCopiesFillsAndLoops) {
  const std::vector<unsigned> threes(3 << 20, 3);
  const std::size_t bytes = 4 * threes.size();
  void *device = nullptr, *managed = nullptr;
  std::vector<unsigned> registered(threes.size());
  ASSERT_EQ(VENDOR(Malloc)(&device, bytes), 0);
  ASSERT_EQ(VENDOR(MallocManaged)(&managed, bytes, VENDOR(MemAttachGlobal)), 0);
  ASSERT_EQ(VENDOR(HostRegister)(registered.data(), bytes, VENDOR(HostRegisterMapped)), 0);
  for (void* block : {device, managed, static_cast<void*>(registered.data())}) {
    const gpurt::PODSpan<unsigned> tail(static_cast<unsigned*>(block) + 1, threes.size() - 1);
    std::vector<unsigned> received(threes.size()), expected(threes.size(), 4);
    expected[0] = 0;
    ASSERT_OK(gpurt::memcpy(block, threes.data(), bytes, gpurt::MemcpyDefault));
    gpurt::transform(Increment{}, tail, tail);
    ASSERT_OK(gpurt::memFill(block, 0, 4));
    ASSERT_OK(gpurt::memcpy(received.data(), block, bytes, gpurt::MemcpyDefault));
    EXPECT_TRUE(test::sameBits(received, expected));
  }
  EXPECT_EQ(VENDOR(HostUnregister)(registered.data()), 0);
  EXPECT_EQ(VENDOR(Free)(managed), 0);
  EXPECT_EQ(VENDOR(Free)(device), 0);
}

TEST_F(Vendor, AnArrayThatTheApplicationPinnedInPartIsCopied) {
  std::vector<unsigned> host = test::randomValues<unsigned>(100000);
  ASSERT_EQ(VENDOR(HostRegister)(host.data(), 2 * host.size(), 0), 0);
  EXPECT_TRUE(test::sameBits(gpurt::Buffer<unsigned>(host).download(), host));
  EXPECT_EQ(VENDOR(HostUnregister)(host.data()), 0);
}

struct PrintNumber {
  int number;
  GPURT_HOST_DEVICE int operator()(std::size_t /*i*/) const {
    printf("loop %d\n", number);
    return 1;
  }
};

TEST_F(Vendor, WhatAReductionPrintsHasArrivedWhenItReturns) {
  std::string expected;
  testing::internal::CaptureStdout();
  for (int number = 0; number < 200; ++number) {
    gpurt::parallelSum(1, PrintNumber{number});
    std::printf("host\n");
    expected += "loop " + std::to_string(number) + "\nhost\n";
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), expected);
}

using VendorDeathTest = Vendor;

struct PrintDot {
  GPURT_HOST_DEVICE int operator()(std::size_t /*i*/) const {
    printf(".");
    return 1;
  }
};

TEST_F(VendorDeathTest, NothingThatWasPrintedIsLostAtExit) {
  const auto print = [] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::fflush(stdout);
    for (int call = 0; call < 200; ++call) gpurt::parallelSum(1, PrintDot{});
    std::exit(0);
  };
  EXPECT_EXIT(print(), testing::ExitedWithCode(0), "(^|[^.])\\.{200}$");
}

TEST_F(VendorDeathTest, ExitWithQueuedWorkIsSilent) {
  const auto leave = [] {
    static gpurt::Buffer<unsigned> cells(1000);
    static const gpurt::Stream stream;
    for (unsigned round = 0; round < 200; ++round)
      gpurt::parallelFor(1000, Store{cells.data(), round, 400000}, stream);
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "^$");
}

TEST_F(VendorDeathTest, WorkGoesOnAfterADeviceReset) {
  const auto sumTwice = [] {
    std::uint64_t total = 0;
    for (int life = 0; life < 2; ++life) {
      total += gpurt::parallelSum(1000, Load{gpurt::Buffer<unsigned>(std::vector<unsigned>(1000, 1)).data()},
                                  gpurt::Stream());
      GPURT_CHECK(gpurt::memCacheTrim());
      if (VENDOR(DeviceReset)() != 0) std::exit(1);
    }
    std::exit(total == 2000 ? 0 : 2);
  };
  EXPECT_EXIT(sumTwice(), testing::ExitedWithCode(0), "^$");
}

class FaultDeathTest : public testing::Test {
  void SetUp() override {
    NEEDS_GPU();
#ifdef __HIP__
    if (HIP_VERSION_MAJOR < 7) GTEST_SKIP() << "this HIP aborts the process on a fault";
#endif
  }
};

TEST_F(FaultDeathTest, AFaultLosesTheContextAndLaterCallsSayWhy) {
  const auto fault = [] {
    static_cast<void>(gpurt::Buffer<char>(1));
    test::refusalOf([] { gpurt::parallelFor(1, Store{nullptr, 1, 0}); });
    void* block = nullptr;
    const gpurt::Error error = gpurt::memAlloc(&block, 1);
    std::fprintf(stderr, "%s\n", gpurt::getErrorDetail());
    std::exit(error);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(GPURT_ERROR_CONTEXT_LOST), "lost earlier.*error 700");
}

struct AddPointee {
  const unsigned* pointer;
  GPURT_HOST_DEVICE unsigned operator()(unsigned value) const { return value + *pointer; }
};

TEST_F(FaultDeathTest, TheCallThatWaitsReportsIt) {
  const auto staged = [] {
    std::vector<unsigned> values(1 << 23);
    gpurt::transform(AddPointee{nullptr}, values, values);
  };
  EXPECT_ABORTS(staged(), "transform failed.*faulted");
  const auto queued = [] {
    const gpurt::Buffer<unsigned> cells(100);
    const gpurt::Stream stream;
    gpurt::parallelSum(100, Load{cells.data()}, stream);
    gpurt::parallelFor(1, Store{nullptr, 1, 100000}, stream);
    gpurt::parallelSum(100, Load{cells.data()}, stream);
  };
  EXPECT_ABORTS(queued(), "failed.*faulted");
}

TEST_F(FaultDeathTest, ItIsPrintedIfOnlyADestructorOrExitWaits) {
  NEEDS_UNCHECKED_MODE();
  const Store fault{nullptr, 1, 1000000};
  const char* once = "^gpurt: queued work faulted[^:]*: [^:]* error 700[^:]*$";
  const auto leaveToDestructor = [&] {
    gpurt::parallelFor(1, fault, gpurt::Stream());
    std::_Exit(0);
  };
  EXPECT_EXIT(leaveToDestructor(), testing::ExitedWithCode(0), once);
  const auto leaveToExit = [&] {
    const gpurt::Stream stream;
    gpurt::parallelFor(1, fault, stream);
    std::exit(0);
  };
  EXPECT_EXIT(leaveToExit(), testing::ExitedWithCode(0), once);
}

}  // namespace vendor_test

#endif
