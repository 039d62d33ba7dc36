// Functors and helpers for tests of stream order.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <thread>
#include <vector>

#include "support.hpp"

namespace test {

// How often to try a race that a GPU would need this many rounds to lose.
inline unsigned rounds(unsigned onGpu) {
  return gpurt::deviceAvailable() && std::getenv("GPURT_TEST_SMALL") == nullptr ? onGpu : onGpu / 100 + 2;
}

template <class Work>
void onThreads(int count, const Work& work) {
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int thread = 0; thread < count; ++thread) threads.emplace_back(work, thread);
  for (std::thread& thread : threads) thread.join();
}

GPURT_HOST_DEVICE inline void dawdleOnGpu([[maybe_unused]] long cycles) {
#ifdef GPURT_DEVICE_PASS
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
#endif
}

struct Store {
  unsigned* cells;
  unsigned value;
  int cyclesBefore;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    dawdleOnGpu(cyclesBefore);
    cells[i] = value;
  }
};

struct Load {
  const unsigned* cells;
  GPURT_HOST_DEVICE std::uint64_t operator()(std::size_t i) const { return cells[i]; }
};

struct Increment {
  GPURT_HOST_DEVICE unsigned operator()(unsigned value) const { return value + 1; }
};

struct ReadOnlyBroadcast {
  const unsigned* __restrict__ from;
  unsigned* __restrict__ to;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
#ifdef __CUDA_ARCH__
    to[i] = __ldg(from);
#else
    to[i] = *from;
#endif
  }
};

struct Expect {
  const unsigned* cells;
  unsigned value;
  unsigned* mismatches;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    if (cells[i] != value) gpurt::atomicAdd(mismatches, 1);
  }
};

// Counts on the device, so that looking does not order the work.
class Mismatches {
 public:
  Expect unless(const unsigned* cells, unsigned value) const { return {cells, value, counter_}; }
  unsigned count() const { return buffer_.download()[0]; }

 private:
  gpurt::Buffer<unsigned> buffer_{std::vector<unsigned>{0}};
  unsigned* counter_ = buffer_.data();
};

// Threads allocate, write, dawdle, check and free in stream order. Gives the cells that someone else changed.
template <class StreamOf>
unsigned overwrittenByReuse(int threads, const StreamOf& streamOf) {
  const Mismatches overwritten;
  onThreads(threads, [&](int thread) {
    gpurt_stream* stream = streamOf(thread);
    for (unsigned round = 0; round < rounds(200); ++round) {
      const std::size_t n = std::size_t{1024} << round % 3;
      const unsigned value = 100000 * static_cast<unsigned>(thread) + round;
      void* block = nullptr;
      ASSERT_OK(gpurt::memAllocAsync(&block, 4 * n, stream));
      auto* cells = static_cast<unsigned*>(block);
      gpurt::parallelFor(n, Store{cells, value, 0}, stream);
      gpurt::parallelFor(1, Store{cells, value, 60000}, stream);
      gpurt::parallelFor(n, overwritten.unless(cells, value), stream);
      ASSERT_OK(gpurt::memFreeAsync(block, stream));
    }
    EXPECT_OK(gpurt_stream_synchronize(stream));
  });
  return overwritten.count();
}

}  // namespace test
