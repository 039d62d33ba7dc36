// Copies and fills, with and without streams.
#include <numeric>

#include "support.hpp"

namespace {

TEST(Copy, GoesInEveryDirectionAtSizesAroundTheStagingChunks) {
  for (const std::size_t bytes : {1U, 1000U, (4U << 20) - 1, 4U << 20, (9U << 20) + 13, (70U << 20) + 1}) {
    const auto sent = test::randomValues<std::uint64_t>(bytes / 8 + 2);
    const char* source = reinterpret_cast<const char*>(sent.data()) + 3;
    gpurt::Buffer<char> first(bytes);
    gpurt::Buffer<char> second(bytes + 1);
    std::vector<char> received(bytes + 2, 'x');
    std::vector<char> copied(bytes + 2);
    ASSERT_OK(gpurt::memcpy(first.data(), source, bytes, gpurt::MemcpyHostToDevice));
    ASSERT_OK(gpurt::memcpy(second.data() + 1, first.data(), bytes, gpurt::MemcpyDeviceToDevice));
    ASSERT_OK(gpurt::memcpy(received.data() + 1, second.data() + 1, bytes, gpurt::MemcpyDeviceToHost));
    ASSERT_OK(gpurt::memcpy(copied.data(), received.data(), bytes + 2, gpurt::MemcpyHostToHost));
    EXPECT_TRUE(test::sameBytes(copied.data() + 1, bytes, source, bytes, 1));
    EXPECT_EQ(copied.front(), 'x');
    EXPECT_EQ(copied.back(), 'x');
  }
}

TEST(Copy, TakesAnArrayOfWhichOnlyAPartIsPinned) {
  const gpurt::Stream stream;
  for (const std::size_t bytes : {1000U, 9U << 20}) {
    for (const std::size_t pinnedFrom : {std::size_t{0}, bytes / 4, bytes / 2}) {
      const auto sent = test::randomValues<std::uint64_t>(bytes / 8);
      std::vector<std::uint64_t> host = sent, other(sent.size());
      const gpurt::ScopedPin pin(host.data() + pinnedFrom / 8, host.size() / 2);
      gpurt::Buffer<std::uint64_t> device(host);
      ASSERT_OK(gpurt::memFillAsync(host.data(), 0, bytes, stream));
      stream.synchronize();
      EXPECT_TRUE(test::sameBits(host, other));
      device.download(host, stream);
      ASSERT_OK(gpurt::memcpy(other.data(), host.data(), bytes, gpurt::MemcpyHostToHost));
      EXPECT_TRUE(test::sameBits(other, sent));

      ASSERT_OK(gpurt::memcpy2D(device.data(), 8, host.data(), bytes / 4, 8, 4, gpurt::MemcpyHostToDevice));
      EXPECT_TRUE(test::sameBytes(&device.download()[3], 8,
                                  reinterpret_cast<char*>(host.data()) + bytes / 4 * 3, 8, 1));
    }
  }
}

TEST(Copy, OfNothingNeedsNoPointers) {
  EXPECT_OK(gpurt::memcpy(nullptr, nullptr, 0, gpurt::MemcpyHostToDevice));
  EXPECT_OK(gpurt::memcpy2D(nullptr, 8, nullptr, 8, 8, 0, gpurt::MemcpyDefault));
  EXPECT_OK(gpurt::memFill(nullptr, 0, 0));
}

TEST(Copy, RefusesMistakesAndChangesNothing) {
  const std::vector<char> before(100, 1);
  std::vector<char> host(200, 2);
  gpurt::Buffer<char> device(before);
  gpurt::Buffer<char> pinned(100, gpurt::pinnedMemoryResource());
  char* d = device.data();
  EXPECT_INVALID(gpurt::memcpy(d, host.data(), 101, gpurt::MemcpyHostToDevice), "100-byte device allocation");
  EXPECT_INVALID(gpurt::memcpy(d + 100, host.data(), 1, gpurt::MemcpyDefault), "past its end");
  EXPECT_INVALID(gpurt::memcpy(host.data(), d + 50, 51, gpurt::MemcpyDeviceToHost), "past its end");
  EXPECT_INVALID(gpurt::memcpy(d + 10, d, 11, gpurt::MemcpyDeviceToDevice), "overlap");
  EXPECT_INVALID(gpurt::memcpy(host.data(), host.data(), 1, gpurt::MemcpyHostToHost), "overlap");
  EXPECT_INVALID(gpurt::memcpy(d, host.data(), 100, gpurt::MemcpyDeviceToHost), "swapped");
  EXPECT_INVALID(gpurt::memcpy(host.data(), d, 100, gpurt::MemcpyHostToDevice), "swapped");
  EXPECT_INVALID(gpurt::memcpy(d, pinned.data(), 100, gpurt::MemcpyDeviceToDevice), "pinned allocation");
  EXPECT_INVALID(gpurt::memcpy(d, nullptr, 1, gpurt::MemcpyDefault), "`src` is null");
  EXPECT_INVALID(gpurt::memcpy(d, host.data(), 1, 5), "`kind` is 5");
  EXPECT_INVALID(gpurt::memcpy(host.data(), before.data(), SIZE_MAX, gpurt::MemcpyDefault), "negative");
  EXPECT_EQ(device.download(), before);
  EXPECT_EQ(host, std::vector<char>(200, 2));
}

TEST(Copy, ReachesPastFourGibibytes) {
  NEEDS_GIBIBYTES(5);
  constexpr std::size_t Far = (std::size_t{1} << 32) + 5;
  gpurt::Buffer<char> device(Far + 1);
  const char sent[2] = {3, 4};
  char received[2] = {};
  ASSERT_OK(gpurt::memcpy2D(device.data(), Far, sent, 1, 1, 2, gpurt::MemcpyHostToDevice));
  ASSERT_OK(gpurt::memcpy(received, device.data() + Far, 1, gpurt::MemcpyDeviceToHost));
  EXPECT_EQ(received[0], 4);
}

TEST(Copy2D, MovesRowsAndLeavesTheGaps) {
  std::vector<char> grid(12);
  std::iota(grid.begin(), grid.end(), 0);
  gpurt::Buffer<char> device(grid);
  char* d = device.data();
  // Column 0 to column 3: the ranges interleave, but no byte is shared.
  ASSERT_OK(gpurt::memcpy2D(d + 3, 4, d, 4, 1, 3, gpurt::MemcpyDeviceToDevice));
  EXPECT_EQ(device.download(), (std::vector<char>{0, 1, 2, 0, 4, 5, 6, 4, 8, 9, 10, 8}));
  std::vector<char> corner(6);
  const gpurt::Stream stream;
  ASSERT_OK(gpurt::memcpy2DAsync(corner.data(), 2, d + 2, 4, 2, 3, gpurt::MemcpyDeviceToHost, stream));
  stream.synchronize();
  EXPECT_EQ(corner, (std::vector<char>{2, 0, 6, 4, 10, 8}));
  EXPECT_INVALID(gpurt::memcpy2D(d + 1, 4, d, 4, 2, 3, gpurt::MemcpyDefault), "overlap");
  EXPECT_INVALID(gpurt::memcpy2D(d + 4, 4, d, 4, 1, 2, gpurt::MemcpyDefault), "overlap");
  EXPECT_INVALID(gpurt::memcpy2D(d, 1, grid.data(), 4, 2, 3, gpurt::MemcpyDefault), "less than the width");
  EXPECT_INVALID(gpurt::memcpy2D(d + 3, 4, grid.data(), 4, 2, 3, gpurt::MemcpyDefault), "past its end");
  EXPECT_INVALID(gpurt::memcpy2D(d, SIZE_MAX, grid.data(), 4, 2, 3, gpurt::MemcpyDefault), "overflow");
}

TEST(Fill, SetsBytesOfEveryKindOfMemory) {
  for (gpurt::MemoryResource* resource :
       {&gpurt::hostMemoryResource(), &gpurt::deviceMemoryResource(), &gpurt::managedMemoryResource(),
        &gpurt::pinnedMemoryResource(), &gpurt::mappedMemoryResource()}) {
    gpurt::Buffer<char> buffer(std::vector<char>{1, 2, 3, 4}, *resource);
    ASSERT_OK(gpurt::memFill(buffer.data() + 1, 0x109, 2));
    EXPECT_EQ(buffer.download(), (std::vector<char>{1, 9, 9, 4}));
  }
}

TEST(Streams, OrderCopiesAcrossEachOtherThroughEvents) {
  const auto values = test::randomValues<int>(1 << 22);
  const gpurt::Buffer<int> source(values, gpurt::pinnedMemoryResource());
  gpurt::Buffer<int> device(values.size());
  gpurt::Buffer<int> target(values.size(), gpurt::pinnedMemoryResource());
  const gpurt::Stream up;
  const gpurt::Stream down;
  const gpurt::Event started;
  const gpurt::Event uploaded;
  started.record(up);
  ASSERT_OK(gpurt::memFillAsync(device.data(), 0, 4 * values.size(), up));
  device.upload(source.data(), source.size(), up);
  uploaded.record(up);
  down.waitFor(uploaded);
  device.download(target.data(), target.size(), down);
  down.synchronize();
  EXPECT_TRUE(down.isDone());
  EXPECT_TRUE(uploaded.isDone());
  EXPECT_TRUE(std::equal(values.begin(), values.end(), target.data()));
  EXPECT_GT(uploaded.secondsSince(started), 0);
}

TEST(Streams, AnEventThatWasNeverRecordedHasHappenedButHasNoTime) {
  const gpurt::Event never;
  const gpurt::Event now;
  now.record();
  EXPECT_TRUE(never.isDone());
  EXPECT_REFUSED(now.secondsSince(never), "start event has not been recorded");
}

TEST(Streams, DestroyedAndMistakenHandlesAreRefused) {
  gpurt_stream* stream = nullptr;
  ASSERT_OK(gpurt_stream_create(&stream));
  ASSERT_OK(gpurt_stream_destroy(stream));
  const gpurt::Stream newer;
  const gpurt::Event event;
  EXPECT_INVALID(gpurt_stream_synchronize(stream), "not a live stream");
  EXPECT_INVALID(gpurt_stream_destroy(stream), "not a live stream");
  EXPECT_INVALID(gpurt_stream_synchronize(reinterpret_cast<gpurt_stream*>(static_cast<gpurt_event*>(event))),
                 "not a live");
}

TEST(Streams, AWrapperLeavesTheNativeStreamAlive) {
  const gpurt::Stream owner;
  EXPECT_EQ(gpurt::Stream::wrap(owner.native()).native(), owner.native());
  EXPECT_OK(gpurt_stream_synchronize(owner));
}

}  // namespace
