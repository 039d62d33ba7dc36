// Loops on streams and threads, and beside the application's own use of the vendor's runtime.
#include <cfenv>
#include <thread>
#include <tuple>

#include "support.hpp"

namespace async_test {

// Takes a few milliseconds before it writes.
struct SlowStore {
  int* target;
  int value;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    unsigned noise = static_cast<unsigned>(i) | 1;
    for (int step = 0; step < 500000; ++step) noise ^= noise << 7 ^ noise >> 9;
    target[i] = noise == 12345 ? 0 : value;
  }
};

struct AddNeighbour {
  const int* from;
  int* to;
  std::size_t n;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { to[i] = from[n - 1 - i] + 1; }
};

struct Twice {
  GPURT_HOST_DEVICE int operator()(int value) const { return 2 * value; }
};

TEST(Queued, LoopsSeeAllOfTheirPredecessorsWrites) {
  const gpurt::Stream stream;
  for (const std::size_t n : {100U, 100000U}) {
    gpurt::Buffer<int> a{std::vector<int>(n)};
    gpurt::Buffer<int> b(n);
    for (int step = 0; step < 200; ++step) {
      gpurt::parallelFor(n, AddNeighbour{a.data(), b.data(), n}, stream);
      gpurt::parallelFor(n, AddNeighbour{b.data(), a.data(), n}, {stream, "back"});
    }
    EXPECT_TRUE(test::sameBits(a.download(), std::vector<int>(n, 400)));
  }
}

TEST(Queued, WorkComesBeforeCallsWithoutAStream) {
  const gpurt::Stream stream;
  gpurt::Buffer<int> cell(std::vector<int>{0});
  for (int value = 1; value < 4; ++value) {
    gpurt::parallelFor(1, SlowStore{cell.data(), value}, stream);
    gpurt::transform(Twice{}, cell, cell, nullptr);
    EXPECT_EQ(cell.download()[0], 2 * value);
  }
}

TEST(Queued, WorkComesBeforeAStagedCopy) {
  const auto [stream, unused] = std::tuple<gpurt::Stream, gpurt::Event>();
  gpurt::Buffer<int> large{std::vector<int>(4 << 20)};
  std::vector<int> received(large.size());
  gpurt::parallelFor(1, SlowStore{large.data(), 9}, stream);
  large.download(received);
  EXPECT_EQ(received[0], 9);
}

TEST(Queued, LoopsDoNotWait) {
  NEEDS_UNCHECKED_MODE();
  NEEDS_GPU();
  const gpurt::Stream stream;
  gpurt::Buffer<int> cell(1);
  for (int call = 0; call < 20; ++call) gpurt::parallelFor(1, SlowStore{cell.data(), 1}, stream);
  EXPECT_FALSE(stream.isDone());
}

TEST(Queued, WorkEndsBeforeItsFreedMemoryIsReused) {
  const gpurt::Stream first;
  const gpurt::Stream second;
  gpurt::parallelFor(1, SlowStore{gpurt::Buffer<int>(1).data(), 1}, first);
  gpurt::Buffer<int> reused(1);
  ASSERT_OK(gpurt::memFillAsync(reused.data(), 0, 4, second));
  EXPECT_EQ(reused.download()[0], 0);
}

TEST(Threads, RunLoopsAtOnce) {
  std::vector<std::thread> threads;
  for (int thread = 1; thread <= 8; ++thread) {
    threads.emplace_back([thread] {
      const gpurt::Stream stream;
      for (int round = 0; round < 10; ++round) {
        std::vector<int> values(100000, thread);
        gpurt::transform(Twice{}, values, values);
        gpurt::Buffer<int> buffer(values);
        gpurt::transform(Twice{}, buffer, buffer, stream);
        EXPECT_TRUE(test::sameBits(buffer.download(), std::vector<int>(values.size(), 4 * thread)));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

struct ThrowAt {
  std::size_t index;
  GPURT_HOST_DEVICE void operator()([[maybe_unused]] std::size_t i) const {
#ifndef GPURT_DEVICE_PASS
    if (i == index) throw std::out_of_range("from the functor");
#endif
  }
};

TEST(HostLoops, PassAFunctorsExceptionToTheCaller) {
  NEEDS_HOST_BACKEND();
  for (const std::size_t index : {0U, 999999U})
    EXPECT_THROW(gpurt::parallelFor(1000000, ThrowAt{index}), std::out_of_range);
}

struct Third {
  GPURT_HOST_DEVICE float operator()(float value) const { return value / 3; }
};

TEST(HostLoops, RoundAsTheCallerDoesOnEveryThread) {
  NEEDS_HOST_BACKEND();
  const std::vector<float> ones(1 << 22, 1);
  std::vector<float> thirds(ones.size());
  const std::pair<int, float> cases[] = {
      {FE_TONEAREST, 0x1.555556p-2F}, {FE_DOWNWARD, 0x1.555554p-2F}, {FE_TONEAREST, 0x1.555556p-2F}};
  for (const auto& [mode, third] : cases) {
    std::fesetround(mode);
    gpurt::transform(Third{}, ones, thirds);
    EXPECT_TRUE(test::sameBits(thirds, std::vector<float>(ones.size(), third)));
  }
}

TEST(HostLoops, RaiseTheirFloatingPointFlagsInTheCaller) {
  NEEDS_HOST_BACKEND();
  std::vector<float> values(1 << 22, 3);
  std::vector<float> thirds(values.size());
  for (const float last : {0x1p-149F, 3.0F}) {
    values.back() = last;
    std::feclearexcept(FE_ALL_EXCEPT);
    gpurt::transform(Third{}, values, thirds);
    EXPECT_EQ(std::fetestexcept(FE_UNDERFLOW) != 0, last < 1);
  }
}

#ifdef GPURT_GPU_COMPILE

__global__ void ownKernel(int* cell) { *cell += 1; }

TEST(Vendor, StreamsAndMemoryAreSharedBothWays) {
  NEEDS_GPU();
  GPURT_DETAIL_VENDOR(Stream_t) native = nullptr;
  int* cell = nullptr;
  ASSERT_EQ(GPURT_DETAIL_VENDOR(StreamCreateWithFlags)(&native, GPURT_DETAIL_VENDOR(StreamNonBlocking)), 0);
  ASSERT_EQ(GPURT_DETAIL_VENDOR(Malloc)(reinterpret_cast<void**>(&cell), sizeof(int)), 0);
  const gpurt::Stream wrapped = gpurt::Stream::wrap(native);
  const gpurt::Stream ours;
  gpurt::parallelFor(1, SlowStore{cell, 20}, wrapped);
  ownKernel<<<1, 1, 0, native>>>(cell);
  wrapped.synchronize();
  ownKernel<<<1, 1, 0, ours.native<GPURT_DETAIL_VENDOR(Stream_t)>()>>>(cell);
  gpurt::transform(Twice{}, gpurt::PODSpan<int>(cell, 1), gpurt::PODSpan<int>(cell, 1), ours);
  int result = 0;
  EXPECT_INVALID(gpurt::memcpy(cell, &result, sizeof result, gpurt::MemcpyDeviceToHost), "swapped");
  EXPECT_OK(gpurt::memcpy(&result, cell, sizeof result, gpurt::MemcpyDeviceToHost));
  EXPECT_EQ(result, 44);
  EXPECT_EQ(GPURT_DETAIL_VENDOR(Free)(cell), 0);
  EXPECT_EQ(GPURT_DETAIL_VENDOR(StreamDestroy)(native), 0);
}

TEST(Vendor, AStaleErrorIsReportedButNotBlamedOnALoop) {
  NEEDS_GPU();
  gpurt::Buffer<int> cell(std::vector<int>{4});
  void* huge = nullptr;
  EXPECT_EQ(gpurt::memAlloc(&huge, std::size_t{1} << 50), GPURT_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(gpurt::getLastError(), GPURT_ERROR_OUT_OF_MEMORY);
  ownKernel<<<1, 4096>>>(cell.data());
  EXPECT_NE(gpurt::getLastError(), gpurt::Success);
  EXPECT_EQ(gpurt::getLastError(), gpurt::Success);
  ownKernel<<<1, 4096>>>(cell.data());
  gpurt::transform(Twice{}, cell, cell);
  EXPECT_EQ(cell.download()[0], 8);
  gpurt::getLastError();
}

TEST(Vendor, CachedMemoryCanBeSharedBetweenProcesses) {
  NEEDS_GPU();
  static_cast<void>(gpurt::Buffer<char>(4 << 20));
  gpurt::Buffer<char> reused(4 << 20);
  GPURT_DETAIL_VENDOR(IpcMemHandle_t) handle;
  EXPECT_EQ(GPURT_DETAIL_VENDOR(IpcGetMemHandle)(&handle, reused.data()), 0);
}

TEST(VendorDeathTest, AFaultLosesTheContextAndLaterCallsSayWhy) {
  NEEDS_GPU();
#ifdef __HIP__
  if (HIP_VERSION_MAJOR < 7) GTEST_SKIP() << "this HIP aborts the process on a fault";
#endif
  const auto fault = [] {
    static_cast<void>(gpurt::Buffer<char>(1));
    test::refusalOf([] { gpurt::parallelFor(1, AddNeighbour{nullptr, nullptr, 1}); });
    void* block = nullptr;
    const gpurt::Error error = gpurt::memAlloc(&block, 1);
    std::fprintf(stderr, "%s\n", gpurt::getErrorDetail());
    std::exit(error);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(GPURT_ERROR_CONTEXT_LOST), "lost earlier.*error 700");
}

#endif

}  // namespace async_test
