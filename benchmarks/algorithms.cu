// Scan, sort and select against CUB called directly, with its scratch memory allocated
// beforehand.
#include <gpurt/algorithm.hpp>

#include "cuda_peers.hpp"

namespace bench {
namespace {

void raceScan(Race& race) {
  constexpr int N = 1 << 28;
  const auto in = randomBuffer<std::uint32_t>(N);
  gpurt::Buffer<std::uint32_t> out(N);
  const auto cubScan = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.data(), out.data(), N);
  });
  race.add("gpurt", [&] { gpurt::inclusiveScan(in, out); }).add("cub", [&] {
    cubScan();
    wait();
  });
  checkOutput(race, out);
  race.target("gpurt", {"cub"}, 0.97).run();
}

struct Xor {
  GPURT_HOST_DEVICE std::uint32_t operator()(std::uint32_t a, std::uint32_t b) const { return a ^ b; }
};

// gpurt's own kernels serve this one, since CUB would show the operation values that are not in the input.
void raceScanWithOperation(Race& race) {
  constexpr int N = 1 << 28;
  const auto in = randomBuffer<std::uint32_t>(N);
  gpurt::Buffer<std::uint32_t> out(N);
  const auto cubScan = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveScan(scratch, bytes, in.data(), out.data(), Xor{}, N);
  });
  race.add("gpurt", [&] { gpurt::inclusiveScan(in, out, Xor{}); }).add("cub", [&] {
    cubScan();
    wait();
  });
  checkOutput(race, out);
  race.target("gpurt", {"cub"}, 0).run();
}

void raceSort(Race& race) {
  constexpr int N = 1 << 26;
  gpurt::Buffer<std::uint32_t> keys(N), values(N), spareKeys(N), spareValues(N);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    cub::DoubleBuffer<std::uint32_t> keyPair(keys.data(), spareKeys.data()),
        valuePair(values.data(), spareValues.data());
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keyPair, valuePair, N);
  });
  race.add("gpurt", [&] { gpurt::sortByKey(keys, values); }).add("cub", [&] {
    cubSort();
    wait();
  });
  const auto reset = [&] {
    randomize(keys, 1);
    randomize(values, 2);
  };
  race.check(reset,
             [&] { return digestOfDevice(keys.data(), 4 * N) + digestOfDevice(values.data(), 4 * N); });
  race.resetEveryRun().target("gpurt", {"cub"}, 0.97).run();
}

struct IsOdd {
  GPURT_HOST_DEVICE bool operator()(std::uint32_t value) const { return value % 2 != 0; }
};

void raceSelect(Race& race) {
  constexpr int N = 1 << 28;
  const auto in = randomBuffer<std::uint32_t>(N);
  gpurt::Buffer<std::uint32_t> out(N);
  gpurt::Buffer<std::size_t> mapped(1, gpurt::mappedMemoryResource());
  std::size_t kept = 0;
  const auto cubSelect = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, in.data(), out.data(), mapped.data(), N, IsOdd{});
  });
  race.add("gpurt", [&] { kept = gpurt::selectIf(IsOdd{}, in, out); }).add("cub", [&] {
    cubSelect();
    wait();
    kept = *mapped.data();
  });
  const auto reset = [&] {
    spoil(out);
    kept = *mapped.data() = 1;
  };
  race.check(reset, [&] { return digestOfDevice(out.data(), 4 * kept); })
      .target("gpurt", {"cub"}, 0.97)
      .run();
}

[[maybe_unused]] const bool registered = addRace("scan", 31, raceScan) &&
                                         addRace("scan/own-operation", 31, raceScanWithOperation) &&
                                         addRace("sort", 15, raceSort) && addRace("select", 31, raceSelect);

}  // namespace
}  // namespace bench
