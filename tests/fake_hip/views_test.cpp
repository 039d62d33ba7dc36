// What views do on a GPU without running one of the library's kernels.
#include <gpurt/array.hpp>
#include <numeric>

#include "scripted_loop.hpp"

namespace {

TEST(ViewsOnAnotherDevice, AreCopiedAndFilledRowByRow) {
  const gpurt::Box3 inner{{0, 5}, {0, 4}, {0, 3}};
  ASSERT_OK(gpurt::setDevice(1));
  gpurt::Array<int, 3> there(grow(inner, 1));
  ASSERT_OK(gpurt::setDevice(0));
  std::vector<int> values(pointCount(inner));
  std::iota(values.begin(), values.end(), 0);
  const gpurt::View<const int, 3> backwards(&values[2], inner, {12, 3, -1});

  const gpurt::Stream stream;
  there.fill(-7, stream);
  gpurt::copy(there.part(inner), backwards, stream);
  stream.synchronize();
  gpurt::fill(there.part(face(inner, 0, gpurt::Side::High)), 99);
  const gpurt::Array<int, 3> result = there.mirror();
  for (std::size_t number = 0; number < result.size(); ++number) {
    const auto at = pointAt(result.box(), number);
    const bool inside = contains(inner, at);
    ASSERT_EQ(result(at[0], at[1], at[2]), !inside      ? -7
                                           : at[0] == 4 ? 99
                                                        : backwards(at[0], at[1], at[2]))
        << number;
  }
}

TEST(ViewsWithGapsInPinnedMemory, AreCopiedOnAStreamWithoutAWait) {
  const gpurt::Box3 inner{{0, 5}, {0, 4}, {0, 3}};
  gpurt::Array<int, 3> onDevice(inner), onHost(grow(inner, 1), gpurt::pinnedMemoryResource());
  onDevice.upload(std::vector<int>(onDevice.size(), 3));
  onHost.fill(0);
  const gpurt::Stream stream;
  gpurt::copy(onHost.part(inner), onDevice, stream);
  EXPECT_NE(fake::heldWork(), 0U);
  stream.synchronize();
  EXPECT_EQ(std::accumulate(onHost.data(), onHost.data() + onHost.size(), 0), 3 * 60);
}

TEST(BoundsCheckDeathTest, NamesTheQueuedLoopThatLeftAnIndexInTheMailbox) {
  const auto run = [] {
    constexpr int Trap = 719;
    gpurt::Buffer<int> counts(4, "counts");
    const gpurt::Stream stream;
    gpurt_abi_loop loop = gpurt::detail::loopOver(1, GPURT_ABI_LOOP_CHECKS_BOUNDS);
    loop.label = "deposit";
    GPURT_CHECK(test::runScripted(loop, stream, [&](const gpurt_abi_launch& part) {
      gpurt_abi_index_fault* mailbox = nullptr;
      const gpurt_error error = gpurt_abi_index_mailbox(&mailbox);
      fake::launch(part.native_stream, [&, mailbox] { *mailbox = {counts.data(), 1, {4}, {0}, {4}}; });
      fake::launchFault(part.native_stream, Trap);
      return error;
    }));
  };
  EXPECT_ABORTS(
      run(),
      "index 4 is outside the array \"counts\", whose indices here run from 0 to 3, in the loop \"deposit\"");
}

}  // namespace
