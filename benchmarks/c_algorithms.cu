// The algorithms of the C interface, which are gpurt's own kernels. CUB has its memory allocated beforehand.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "close_results.hpp"
#include "cuda_peers.hpp"

namespace bench {
namespace {

void raceAgainstCub(Race& race, Race::Action ours, const Race::Action& queueCubs, double target) {
  race.add("c", std::move(ours)).add("cub", [&] {
    queueCubs();
    wait();
  });
  race.target("c", {"cub"}, target).run();
}

template <class T, gpurt_type Type, int N>
void raceScan(Race& race) {
  const auto in = randomBuffer<T>(N);
  gpurt::Buffer<T> out(N);
  const auto cubScan = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.data(), out.data(), N);
  });
  if constexpr (std::is_integral_v<T>) {
    checkOutput(race, out);
  } else {
    race.check([&] { randomize(out); }, [&] { return weightedSquares(out); }, RoundingTolerance);
  }
  raceAgainstCub(
      race,
      [&] {
        GPURT_CHECK(gpurt_array_inclusive_scan(out.data(), in.data(), Type, N, GPURT_REDUCE_SUM, nullptr));
      },
      cubScan, 0.8);
}

template <class Key, gpurt_type Type, int N, bool WithValues>
void raceSort(Race& race) {
  using Value = std::uint32_t;
  gpurt::Buffer<Key> keys(N), spareKeys(N);
  gpurt::Buffer<Value> values(N), spareValues(N);
  // With an even number of passes, the result is in the first of each pair.
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    cub::DoubleBuffer<Key> keyPair(keys.data(), spareKeys.data());
    cub::DoubleBuffer<Value> valuePair(values.data(), spareValues.data());
    if constexpr (WithValues) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keyPair, valuePair, N);
    } else {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, keyPair, N);
    }
  });
  const auto reset = [&] {
    randomize(keys, 1);
    randomize(values, 2);
  };
  const auto digest = [&] {
    return digestOfDevice(keys.data(), sizeof(Key) * N) + digestOfDevice(values.data(), sizeof(Value) * N);
  };
  race.check(reset, digest).resetEveryRun();
  const auto sort = [&] {
    GPURT_CHECK(gpurt_array_sort_by_key(keys.data(), Type, WithValues ? values.data() : nullptr,
                                        WithValues ? sizeof(Value) : 0, N, nullptr));
  };
  raceAgainstCub(race, sort, cubSort, 0.5);
}

struct HalfSet {
  bool* flags;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { flags[i] = scramble(i) % 2 != 0; }
};

void raceSelect(Race& race) {
  constexpr int N = 1 << 27;
  const auto in = randomBuffer<double>(N);
  gpurt::Buffer<double> out(N);
  gpurt::Buffer<bool> flags(N);
  gpurt::parallelFor(N, HalfSet{flags.data()});
  gpurt::Buffer<std::size_t> mapped(1, gpurt::mappedMemoryResource());
  std::size_t& count = *mapped.data();
  const auto cubSelect = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(scratch, bytes, in.data(), flags.data(), out.data(), &count, N);
  });
  const auto reset = [&] {
    spoil(out);
    count = 0;
  };
  race.check(reset,
             [&] { return digestOfDevice(out.data(), sizeof(double) * N) + static_cast<double>(count); });
  const auto select = [&] {
    GPURT_CHECK(gpurt_array_select(out.data(), &count, in.data(), sizeof(double), flags.data(),
                                   GPURT_TYPE_BOOL, N, nullptr));
  };
  raceAgainstCub(race, select, cubSelect, 0);
}

[[maybe_unused]] const bool registered =
    addRace("from-c/scan/u32", 21, raceScan<std::uint32_t, GPURT_TYPE_U32, 1 << 28>) &&
    addRace("from-c/scan/u32-small", 51, raceScan<std::uint32_t, GPURT_TYPE_U32, 1 << 20>) &&
    addRace("from-c/scan/f64", 21, raceScan<double, GPURT_TYPE_F64, 1 << 27>) &&
    addRace("from-c/sort/u32-keys", 11, raceSort<std::uint32_t, GPURT_TYPE_U32, 1 << 26, false>) &&
    addRace("from-c/sort/u32-pairs", 11, raceSort<std::uint32_t, GPURT_TYPE_U32, 1 << 26, true>) &&
    addRace("from-c/sort/u32-pairs-small", 31, raceSort<std::uint32_t, GPURT_TYPE_U32, 1 << 20, true>) &&
    addRace("from-c/sort/f64-pairs", 11, raceSort<double, GPURT_TYPE_F64, 1 << 25, true>) &&
    addRace("from-c/select", 21, raceSelect);

}  // namespace
}  // namespace bench
