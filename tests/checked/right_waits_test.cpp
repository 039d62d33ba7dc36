// Right programs that come close to what checked mode watches. None may stop, or get another result.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <gpurt/algorithm.hpp>
#include <gpurt/array.hpp>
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

TEST(RightWaits, GhostCellsBetweenATargetsRowsStayUsable) {
  for (const int width : {1, 1200}) {
    const gpurt::Box2 interior{{0, width}, {0, 600}};
    gpurt::Array<double, 2> device(interior);
    gpurt::Array<double, 2> host(grow(interior, 1), "host", gpurt::pinnedMemoryResource());
    device.fill(2);
    host.fill(1);
    const Stream stream;
    gpurt::copy(host.part(interior), device, stream);
    for (int row = 599; row >= 0; --row) poke(host(width, row), peek(host(-1, row)) + 2);
    EXPECT_TRUE(survivesPipe(&host(width, 500)));
    stream.synchronize();
    EXPECT_EQ(host(width - 1, 500) + host(width, 500), 5);
  }
}

TEST(RightWaits, GhostCellsAroundALoopsTargetStayUsable) {
  for (const int rows : {8, 3000, 9000}) {
    const gpurt::Box2 interior{{0, 8}, {0, rows}};
    gpurt::Array<double, 2> grid(grow(interior, 1), "grid", gpurt::managedMemoryResource());
    grid.fill(1);
    const Stream stream;
    gpurt::parallelFor(interior, [u = grid.view()](int i, int j) { u(i, j) = 2; }, stream);
    for (int row = 0; row < rows; ++row) poke(grid(8, row), peek(grid(-1, row)) + 2);
    stream.synchronize();
    EXPECT_EQ(grid(7, rows - 1) + grid(8, rows - 1), 5);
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

TEST(RightWaits, HostAndLoopShareAStruct) {
  struct Particle {
    float x, y, z;
    int id;
  };
  Buffer<Particle> all(std::vector<Particle>(100, {1.1F, 2.2F, 3.3F, 7}), gpurt::managedMemoryResource());
  Particle* particles = all.data();
  const Stream stream;
  gpurt::parallelFor(100, [=](std::size_t i) { particles[i] = {0.37F, 0.37F, 0.37F, 7}; }, stream);
  EXPECT_EQ(static_cast<volatile Particle*>(particles)[50].id, 7);
}

TEST(RightWaits, AStringMayEndJustBeforeATarget) {
  static struct alignas(4096) {
    char title[200];
    double sums[8];
  } job;
  const Buffer<double> device = filled(8, 1);
  const Stream stream;
  for (std::size_t length = 130; length < sizeof job.title; length += 10) {
    std::memset(job.title, 'a', length);
    device.download(job.sums, 8, stream);
    const std::size_t measured = std::strlen(job.title);
    stream.synchronize();
    EXPECT_EQ(measured, length);
  }
}

TEST(RightWaits, ASourceBetweenTheRowsOfATargetIsReadAtOnce) {
  std::vector<double> grid(64, 1);
  Buffer<double> left = filled(8, 5);
  Buffer<double> right(8);
  const Stream stream;
  GPURT_CHECK(gpurt_memcpy_2d_async(grid.data(), 64, left.data(), 8, 8, 8, GPURT_MEMCPY_DEFAULT, stream));
  GPURT_CHECK(gpurt_memcpy_2d_async(right.data(), 8, &grid[7], 64, 8, 8, GPURT_MEMCPY_DEFAULT, stream));
  poke(grid[15], 99);
  EXPECT_EQ(right.download()[1], 1);
}

TEST(RightWaits, ALoopMayPrintWhileItsInputIsWrittenOut) {
  Buffer<double> in = filled(1 << 17, 1, gpurt::managedMemoryResource());
  const double* values = in.data();
  const auto print = [=](std::size_t i) { std::printf("%g", values[i]); };
  gpurt::parallelFor(in.size(), Set{in.data(), 1});
  const Stream stream;
  testing::internal::CaptureStdout();
  std::fputc('>', stdout);
  gpurt::parallelFor(in.size(), print, stream);
  std::fwrite(values, 8, 4, stdout);
  stream.synchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout().size(), 1 + 32 + in.size());
}

TEST(RightWaits, AKernelThatPointsToTheHostRunsAtOnce) {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(
      &kernel, "struct From { double* p; }; void get(int, From from, double* to) { *to = *from.p; }", "get",
      ""));
  Buffer<double> copy(1);
  double value = 1;
  const Load from{&value};
  const gpurt_arg args[] = {gpurt_arg_struct(&from, sizeof from), gpurt_arg_ptr_f64(copy.data())};
  const Stream stream;
  testing::internal::CaptureStderr();
  GPURT_CHECK(gpurt_kernel_launch(kernel, 1, args, 2, stream));
  poke(value, 2);
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("gpurt: a struct argument of the kernel \"get\""),
            0U);
  EXPECT_EQ(copy.download()[0], 1);
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
}

// The test is linked so that its globals lie below 4 GiB.
TEST(RightWaits, ALoopThatPointsToLowMemoryRunsAtOnce) {
  static double value = 1;
  Buffer<double> twice(1);
  const Stream stream;
  gpurt::parallelFor(1, Twice{&value, twice.data()}, stream);
  poke(value, 5);
  EXPECT_EQ(twice.download()[0], 2);
}

TEST(RightWaits, EveryKindOfWaitCounts) {
  const Buffer<double> device = filled(3, 1);
  Buffer<double> selected(3);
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
      [&](Stream& stream) { static_cast<void>(gpurt::parallelSum(0, Load{device.data()}, stream)); },
      [&](Stream& stream) { gpurt::selectIf([](double x) { return x > 0; }, device, selected, stream); },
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

TEST(RightWaits, AnotherThreadMayWriteTheOtherHalfOfAnArray) {
  constexpr std::size_t Half = 1 << 16;
  Buffer<double> halves = filled(2 * Half, 0, gpurt::mappedMemoryResource());
  std::atomic<int> passes{0};
  std::atomic<bool> stop{false};
  std::thread other([&] {
    for (; !stop; ++passes) std::fill_n(halves.data() + Half, Half, passes + 0.1);
  });
  const Stream stream;
  for (int round = 1; round <= 10; ++round) {
    gpurt::parallelFor(Half, Set{halves.data(), 1.0 * round}, stream);
    for (const int seen = passes; passes < seen + 2;) std::this_thread::yield();
    stream.synchronize();
  }
  stop = true;
  other.join();
  EXPECT_EQ(halves.data()[0], 10);
}

TEST(RightWaits, FreesThatNobodyWaitsForTakeNoMappings) {
  const auto mappings = [] {
    std::ifstream maps("/proc/self/maps");
    return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  };
  const auto before = mappings();
  const Stream stream;
  for (int round = 0; round < 3000; ++round) {
    void* block = nullptr;
    GPURT_CHECK(gpurt_mem_alloc_async(&block, 8, stream));
    gpurt::parallelFor(1, Set{static_cast<double*>(block), 1}, stream);
    GPURT_CHECK(gpurt_mem_free_async(block, stream));
  }
  EXPECT_LT(mappings() - before, 1500);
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

TEST(RightWaits, WorkersMayHaveBeenStartedWithSignalsBlocked) {
  Buffer<double> large = filled(1 << 21, 1);
  std::thread([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
#pragma omp parallel
    std::this_thread::yield();
    pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
    gpurt::parallelFor(large.size(), Set{large.data(), 2});
  }).join();
  EXPECT_EQ(large.download().back(), 2);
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
