// Many rounds of work whose results show any mistake of order. The races are a GPU's, so the CPU runs few.
#include <gpurt/reduce.hpp>

#include "cells.hpp"

namespace stream_order_test {

using test::Load;
using test::Mismatches;
using test::rounds;
using test::Store;

// A kernel may start before its predecessor has drained, and a load through the read-only path must not.
TEST(StreamOrder, ALoopReadsWhatItsPredecessorWroteLast) {
  gpurt::Buffer<unsigned> scalar(1), copies(4096);
  const Mismatches stale;
  const gpurt::Stream stream;
  for (unsigned round = 1; round <= rounds(500); ++round) {
    gpurt::parallelFor(1, Store{scalar.data(), round, 20000}, stream);
    gpurt::parallelFor(copies.size(), test::ReadOnlyBroadcast{scalar.data(), copies.data()}, stream);
    gpurt::parallelFor(copies.size(), stale.unless(copies.data(), round), stream);
  }
  EXPECT_EQ(stale.count(), 0U);
}

TEST(StreamOrder, SoDoesARunTimeKernelWithRestrictedPointers) {
  gpurt_kernel* kernel = nullptr;
  ASSERT_OK(gpurt_kernel_create(&kernel,
                                "GPURT_KERNEL void spread(size_t i, const unsigned* __restrict__ from, "
                                "unsigned* __restrict__ to) { to[i] = *from; }",
                                "spread", nullptr));
  gpurt::Buffer<unsigned> scalar(1), copies(4096);
  const gpurt_arg args[] = {gpurt_arg_ptr(scalar.data()), gpurt_arg_ptr(copies.data())};
  const Mismatches stale;
  const gpurt::Stream stream;
  for (unsigned round = 1; round <= rounds(500); ++round) {
    gpurt::parallelFor(1, Store{scalar.data(), round, 20000}, stream);
    ASSERT_OK(gpurt_kernel_launch(kernel, copies.size(), args, 2, stream));
    gpurt::parallelFor(copies.size(), stale.unless(copies.data(), round), stream);
  }
  EXPECT_EQ(stale.count(), 0U);
  EXPECT_OK(gpurt_kernel_destroy(kernel));
}

TEST(StreamOrder, HoldsAcrossFillsTransformsCopiesAndReductions) {
  const gpurt::Stream stream;
  gpurt::Buffer<std::uint64_t> sum(1);
  for (const std::size_t n : {1U, 1000U, 300001U}) {
    gpurt::Buffer<unsigned> a(n), b(n);
    ASSERT_OK(gpurt::memFillAsync(a.data(), 0, 4 * n, stream));
    for (unsigned round = 0; round < rounds(200); ++round) {
      gpurt::transform(test::Increment{}, a, b, stream);
      ASSERT_OK(gpurt::memcpyAsync(a.data(), b.data(), 4 * n, gpurt::MemcpyDefault, stream));
      gpurt::transform(test::Increment{}, a, a, stream);
      gpurt::parallelReduceInto(sum.data(), n, std::uint64_t{0}, gpurt::Plus{}, Load{a.data()}, stream);
    }
    EXPECT_EQ(sum.download()[0], 2 * n * rounds(200));
  }
}

TEST(StreamOrder, EventsHandAnArrayBackAndForth) {
  gpurt::Buffer<unsigned> array(20000);
  const Mismatches stale;
  const gpurt::Stream writer, reader;
  const gpurt::Event written, read;
  for (unsigned round = 1; round <= rounds(500); ++round) {
    gpurt::parallelFor(array.size(), Store{array.data(), round, 10000}, writer);
    written.record(writer);
    reader.waitFor(written);
    gpurt::parallelFor(array.size(), stale.unless(array.data(), round), reader);
    read.record(reader);
    writer.waitFor(read);
  }
  EXPECT_EQ(stale.count(), 0U);
}

TEST(StreamOrder, ASumWithoutAStreamComesAfterEveryStream) {
  gpurt::Buffer<unsigned> a(5000), b(5000);
  const gpurt::Stream first, second;
  for (unsigned round = 1; round <= rounds(500); ++round) {
    const bool sumsFirst = round / 2 % 2 != 0;
    gpurt::parallelFor(a.size(), Store{a.data(), round, sumsFirst ? 60000 : 30000}, first);
    gpurt::parallelFor(b.size(), Store{b.data(), round, sumsFirst ? 30000 : 60000}, second);
    const std::size_t n = round % 2 != 0 ? b.size() : 100;
    ASSERT_EQ(gpurt::parallelSum(n, Load{sumsFirst ? a.data() : b.data()}), round * n);
  }
}

TEST(Threads, FreeInOrderOnStreamsOfTheirOwnOrOnOne) {
  const gpurt::Stream streams[8];
  EXPECT_EQ(test::overwrittenByReuse(8, [&](int thread) -> gpurt_stream* { return streams[thread]; }), 0U);
  EXPECT_EQ(test::overwrittenByReuse(8, [&](int) -> gpurt_stream* { return streams[0]; }), 0U);
}

TEST(Threads, ReduceAtOnceWithAndWithoutStreams) {
  test::onThreads(8, [](int thread) {
    gpurt::Buffer<unsigned> array(200000);
    const gpurt::Stream own;
    gpurt_stream* stream = thread % 2 != 0 ? static_cast<gpurt_stream*>(own) : nullptr;
    for (unsigned round = 1; round <= rounds(200); ++round) {
      const std::size_t n = 1 + round * 7919 % (round % 2 != 0 ? 500 : array.size());
      const unsigned value = 64 * round + static_cast<unsigned>(thread);
      gpurt::parallelFor(n, Store{array.data(), value, 0}, stream);
      ASSERT_EQ(gpurt::parallelSum(n, Load{array.data()}, stream), value * n);
    }
  });
}

struct StoreAndCount {
  unsigned* cells;
  unsigned value;
  GPURT_HOST_DEVICE unsigned operator()(std::size_t i) const {
    cells[i] = value;
    return 1;
  }
};

TEST(ReturnedSum, LeavesItsFunctorsWritesVisibleToTheHost) {
  const gpurt::Stream stream;
  for (gpurt::MemoryResource* resource : {&gpurt::mappedMemoryResource(), &gpurt::managedMemoryResource()}) {
    gpurt::Buffer<unsigned> cells(4096, *resource);
    for (unsigned round = 1; round <= rounds(500); ++round) {
      const std::size_t n = round % 2 != 0 ? cells.size() : 128;
      ASSERT_EQ(gpurt::parallelSum(n, StoreAndCount{cells.data(), round}, stream), n);
      for (std::size_t i = n; i-- != 0;) ASSERT_EQ(cells.data()[i], round);
    }
  }
}

TEST(ReturnedSum, LeavesItsStreamAndAllEarlierWorkDone) {
  gpurt::Buffer<unsigned> device(16384), host(device.size(), gpurt::pinnedMemoryResource());
  const gpurt::Stream stream;
  const gpurt::Event earlier;
  for (unsigned round = 1; round <= rounds(2000); ++round) {
    gpurt_stream* summing = round % 2 != 0 ? static_cast<gpurt_stream*>(stream) : nullptr;
    gpurt::parallelFor(device.size(), Store{device.data(), round, 0}, stream);
    device.download(host.data(), host.size(), stream);
    earlier.record(stream);
    gpurt::parallelSum(8, Load{device.data()}, summing);
    ASSERT_EQ(host.data()[host.size() - 1], round);
    ASSERT_TRUE(earlier.isDone());
    gpurt::parallelSum(8, Load{device.data()}, summing);
    int done = 0;
    ASSERT_OK(gpurt_stream_query(summing, &done));
    ASSERT_EQ(done, 1) << round;
  }
}

}  // namespace stream_order_test
