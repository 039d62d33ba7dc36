// Seeded random sequences of operations, against a model in ordinary memory.
// GPURT_TEST_OPERATIONS=1000000 makes the long run.
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "support.hpp"

namespace model_test {

struct Invert {
  char* bytes;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { bytes[i] = static_cast<char>(~bytes[i]); }
};

class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) {}
  ~Model() {
    for (Slot& slot : slots_) release(slot);
  }
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  void step() {
    Slot& slot = slots_[below(std::size(slots_))];
    Slot& other = slots_[below(std::size(slots_))];
    const std::size_t count = below(std::min(slot.expected.size(), other.expected.size()) + 1);
    const std::size_t offset = below(slot.expected.size() - count + 1);
    gpurt_stream* stream = below(2) == 0 ? nullptr : static_cast<gpurt_stream*>(stream_);
    const std::size_t operation = below(1000);
    if (operation < 250) {
      renew(slot, stream);
    } else if (operation < 500 && &slot != &other) {
      ASSERT_OK(gpurt::memcpyAsync(slot.data + offset, other.data, count, gpurt::MemcpyDefault, stream));
      std::copy_n(other.expected.data(), count, slot.expected.data() + offset);
    } else if (operation < 750) {
      change(slot, offset, count, stream);
    } else if (operation < 998) {
      std::vector<char> actual(slot.expected.size());
      ASSERT_OK(gpurt::memcpy(actual.data(), slot.data, actual.size(), gpurt::MemcpyDefault));
      ASSERT_TRUE(test::sameBits(actual, slot.expected));
    } else {
      ASSERT_OK(gpurt::memCacheTrim());
    }
  }

 private:
  struct Slot {
    char* data = nullptr;
    bool mapped = false;
    std::vector<char> expected;
  };

  std::size_t below(std::size_t bound) { return random_() % bound; }

  void release(Slot& slot) {
    EXPECT_OK(slot.mapped ? gpurt::memFreeHost(slot.data) : gpurt::memFreeAsync(slot.data, stream_));
  }

  void renew(Slot& slot, gpurt_stream* stream) {
    release(slot);
    void* block = nullptr;
    slot.expected.assign(below(std::size_t{2} << below(14)), static_cast<char>(below(256)));
    slot.mapped = below(4) == 0;
    const std::size_t bytes = slot.expected.size();
    ASSERT_OK(slot.mapped ? gpurt::memAllocHostMapped(&block, bytes)
                          : gpurt::memAllocAsync(&block, bytes, stream));
    slot.data = static_cast<char*>(block);
    ASSERT_OK(gpurt::memFillAsync(block, bytes != 0 ? slot.expected[0] : 0, bytes, stream));
  }

  // By a loop, where this file's compiler can make one for the back end.
  static void change(Slot& slot, std::size_t offset, std::size_t count, gpurt_stream* stream) {
    if (gpurt_abi_runs_on(GPURT_DETAIL_COMPILED_FOR, 1) != 0 || !gpurt::deviceAvailable()) {
      gpurt::parallelFor(count, Invert{slot.data + offset}, stream);
      for (std::size_t i = 0; i < count; ++i) Invert{slot.expected.data() + offset}(i);
    } else {
      ASSERT_OK(gpurt::memFillAsync(slot.data + offset, 1, count, stream));
      std::fill_n(slot.expected.data() + offset, count, 1);
    }
  }

  std::mt19937_64 random_;
  gpurt::Stream stream_;
  Slot slots_[16];
};

void runModel(unsigned seed, long operations) {
  Model model(seed);
  for (long step = 0; step < operations && !testing::Test::HasFailure(); ++step) model.step();
}

long peakKibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

// Unlike the peak, this is not hidden by the large arrays of earlier tests.
long heapBytesAfterATrim() {
  GPURT_CHECK(gpurt::memCacheTrim());
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<long>(heap.uordblks + heap.hblkhd);
}

// Pools, such as a driver's, stop growing. A leak shows in every run, however long.
double heapGrowthPerOperation(double allowed) {
  double growth = allowed;
  for (long operations = 5000; operations <= 80000 && growth >= allowed; operations *= 2) {
    const long before = heapBytesAfterATrim();
    runModel(1, operations);
    growth = static_cast<double>(heapBytesAfterATrim() - before) / static_cast<double>(operations);
  }
  return growth;
}

TEST(RandomOperations, MatchTheModelInFlatMemory) {
  const gpurt::MemCacheStats before = test::cacheStats();
  runModel(1, 5000);
  // A quarter of the operations allocate, and malloc's least block has 32 bytes.
  constexpr double AllowedBytes = 2;
  if (gpurt_abi_checked() == 0) {
    EXPECT_LT(heapGrowthPerOperation(AllowedBytes), AllowedBytes);
  }
  if (const char* chosen = std::getenv("GPURT_TEST_OPERATIONS")) {
    const long warm = peakKibibytes();
    runModel(2, std::strtol(chosen, nullptr, 10));
    EXPECT_LT(peakKibibytes() - warm, 16 * 1024);
  }
  EXPECT_EQ(test::cacheStats().device_used_bytes, before.device_used_bytes);
  EXPECT_EQ(test::cacheStats().pinned_used_bytes, before.pinned_used_bytes);
}

TEST(RandomOperations, MatchTheModelOnSixteenThreads) {
  std::vector<std::thread> threads;
  threads.reserve(16);
  for (unsigned seed = 0; seed < 16; ++seed) threads.emplace_back(runModel, seed, 500);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace model_test
