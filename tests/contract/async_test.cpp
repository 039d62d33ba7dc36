// Loops on streams and threads.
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

}  // namespace async_test
