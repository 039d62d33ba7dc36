// Right programs that come close to what checked mode watches. None may stop, or get another result.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/time.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <gpurt/algorithm.hpp>
#include <thread>

#include "wait_support.hpp"

namespace {

using gpurt::Buffer;
using gpurt::Stream;

// The kernel reads and writes the memory, and so fails on a closed page.
bool survivesPipe(double* place) {
  int ends[2];
  if (pipe(ends) != 0) return false;
  const bool passed = write(ends[1], place, 8) == 8 && read(ends[0], place, 8) == 8;
  close(ends[0]);
  close(ends[1]);
  return passed;
}

void useNeighbours(double* memory, std::size_t count) {
  const Buffer<double> device = filled(count, 1);
  const Stream stream;
  memory[0] = memory[count + 1] = 5;
  device.download(memory + 1, count, stream);
  EXPECT_TRUE(survivesPipe(memory));
  EXPECT_TRUE(survivesPipe(memory + count + 1));
  for (int round = 0; round < 10000; ++round) poke(memory[0], peek(memory[0]) + 1);
  stream.synchronize();
  EXPECT_EQ(memory[0] + memory[1] + memory[count] + memory[count + 1], 10012);
}

TEST(RightWaits, NeighboursOfATargetStayUsable) {
  static double global[2002];
  double stack[2002];
  std::vector<double> heap(2002);
  Buffer<double> pinned(2002, gpurt::pinnedMemoryResource());
  for (double* memory : {global, stack, heap.data(), pinned.data()}) {
    useNeighbours(memory, 3);
    useNeighbours(memory, 2000);
  }
}

TEST(RightWaits, ALoopsInputCanBeReadAndWrittenOut) {
  Buffer<double> in = filled(1000, 1, gpurt::managedMemoryResource());
  Buffer<double> out = filled(1000, 0, gpurt::managedMemoryResource());
  const Stream stream;
  gpurt::parallelFor(1000, Twice{in.data(), out.data()}, stream);
  EXPECT_TRUE(survivesPipe(in.data()));
  std::thread([&] { EXPECT_TRUE(survivesPipe(in.data() + 600)); }).join();
  gpurt::parallelFor(1000, Twice{in.data(), out.data()}, stream);
  EXPECT_EQ(peek(in.data()[5]), 1);
  EXPECT_TRUE(survivesPipe(in.data()));
  stream.synchronize();
  EXPECT_EQ(out.data()[999], 2);
}

struct SetFloat {
  float* values;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { values[i + 1] = 1; }
};

TEST(RightWaits, HostAndLoopShareAnArray) {
  Buffer<float> values(std::vector<float>(100), gpurt::managedMemoryResource());
  const Stream stream;
  gpurt::parallelFor(98, SetFloat{values.data()}, stream);
  *static_cast<volatile float*>(values.data()) = 3;
  *static_cast<volatile float*>(values.data() + 99) = 4;
  stream.synchronize();
  EXPECT_EQ(values.data()[0] + values.data()[1] + values.data()[99], 8);
}

TEST(RightWaits, EveryKindOfWaitCounts) {
  const Buffer<double> device = filled(3, 1);
  const gpurt::Event event;
  const std::vector<std::function<void(Stream&)>> waits = {
      [](Stream& stream) { stream.synchronize(); },
      [](Stream& stream) {
        while (!stream.isDone()) std::this_thread::yield();
      },
      [&](Stream&) { event.synchronize(); },
      [&](Stream&) {
        while (!event.isDone()) std::this_thread::yield();
      },
      [&](Stream&) { EXPECT_GE(event.secondsSince(event), 0); },
      [&](Stream&) {
        const Stream other;
        other.waitFor(event);
        other.synchronize();
      },
      [](Stream&) { GPURT_CHECK(gpurt::deviceSynchronize()); },
      [&](Stream&) { static_cast<void>(device.download()); },
      [&](Stream& stream) { static_cast<void>(gpurt::parallelSum(3, Load{device.data()}, stream)); },
      [](Stream&) { static_cast<void>(Buffer<double>(1)); },
      [](Stream& stream) { stream = Stream(); },
      [](Stream& stream) { std::thread([&] { stream.synchronize(); }).join(); }};
  for (const auto& wait : waits) {
    std::vector<double> host(3);
    Stream stream;
    device.download(host, stream);
    event.record(stream);
    wait(stream);
    EXPECT_EQ(host[2], 1) << "wait " << &wait - waits.data();
  }
}

TEST(RightWaits, ATargetCanBeTheNextSource) {
  Buffer<double> first = filled(3, 1);
  Buffer<double> second = filled(3, 0);
  std::vector<double> host(3);
  const Stream stream;
  first.download(host, stream);
  second.upload(host, stream);
  gpurt::parallelFor(3, Twice{second.data(), first.data()}, stream);
  first.download(host, stream);
  second.upload(std::vector<double>(3, 7), stream);
  stream.synchronize();
  EXPECT_EQ(host[0], 2);
  EXPECT_EQ(second.download()[0], 7);
}

struct Count {
  double* total;
  GPURT_HOST_DEVICE void operator()(std::size_t /*index*/) const { gpurt::atomicAdd(total, 1.0); }
};

TEST(RightWaits, ManyStreamsAndLongQueuesLoseNothing) {
  Buffer<double> total = filled(1, 0, gpurt::mappedMemoryResource());
  const auto queueMany = [&] {
    const Stream streams[2];
    for (int call = 0; call < 1500; ++call) gpurt::parallelFor(2, Count{total.data()}, streams[call % 2]);
  };
  queueMany();
  std::thread other(queueMany);
  queueMany();
  other.join();
  EXPECT_EQ(total.data()[0], 9000);
}

TEST(RightWaits, MemoryFreedInOrderLastsForItsLoops) {
  Buffer<double> result = filled(1, 0);
  Buffer<double> keys = filled(5000, 0);
  Buffer<double> values = filled(5000, 0);
  const Stream stream;
  gpurt::sortByKey(keys, values, stream);
  for (int round = 1; round <= 3; ++round) {
    void* block = nullptr;
    GPURT_CHECK(gpurt_mem_alloc_async(&block, 100 << 20, stream));
    gpurt::parallelFor(1, Set{static_cast<double*>(block), static_cast<double>(round)}, stream);
    gpurt::parallelFor(1, Twice{static_cast<double*>(block), result.data()}, stream);
    GPURT_CHECK(gpurt_mem_free_async(block, stream));
  }
  EXPECT_EQ(result.download()[0], 6);
}

struct Third {
  double* value;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { value[i] /= 3; }
};

TEST(RightWaits, ALoopRoundsAsItsCallerDid) {
  Buffer<double> value = filled(1, 1);
  const Stream stream;
  std::fesetround(FE_UPWARD);
  gpurt::parallelFor(1, Third{value.data()}, stream);
  std::fesetround(FE_TONEAREST);
  EXPECT_GT(value.download()[0], 1.0 / 3);
}

TEST(RightWaits, TheApplicationKeepsItsSignals) {
  static volatile std::sig_atomic_t ticks = 0;
  struct sigaction action{};
  action.sa_handler = [](int) { ticks = getpid() > 0 ? ticks + 1 : 0; };
  sigfillset(&action.sa_mask);
  sigaction(SIGALRM, &action, nullptr);
  const Buffer<double> device = filled(1, 1);
  double host = 0;
  const Stream stream;
  const itimerval soon{{0, 0}, {0, 50000}};
  setitimer(ITIMER_REAL, &soon, nullptr);
  device.download(&host, 1, stream);
  while (ticks == 0) continue;
  stream.synchronize();
  std::signal(SIGALRM, SIG_DFL);
  EXPECT_EQ(host, 1);
}

TEST(RightWaits, LoopsRunWhenTheApplicationHasTakenTheFaults) {
  Buffer<double> large = filled(1 << 18, 1);
  struct sigaction ours{};
  struct sigaction standard{};
  sigaction(SIGSEGV, &standard, &ours);
  const double sum = gpurt::parallelSum(large.size(), Load{large.data()});
  sigaction(SIGSEGV, &ours, nullptr);
  EXPECT_EQ(sum, 1 << 18);
}

}  // namespace
