// Sorts, binning and the scan of a functor, against CUB called directly with its memory allocated beforehand.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_transform.cuh>
#include <cub/thread/thread_search.cuh>
#include <gpurt/algorithm.hpp>

#include "cuda_peers.hpp"

namespace bench {
namespace {

using Word = std::uint32_t;
constexpr int N = 1 << 26;

void raceAgainstCub(Race& race, Race::Action ours, const Race::Action& queueCubs) {
  race.add("gpurt", std::move(ours)).add("cub", [&] {
    queueCubs();
    wait();
  });
  race.target("gpurt", {"cub"}, 0.97).run();
}

void checkSortedInPlace(Race& race, gpurt::Buffer<Word>& keys) {
  race.check([&] { randomize(keys, 1); }, [&] { return digestOfDevice(keys.data(), sizeof(Word) * N); })
      .resetEveryRun();
}

void raceKeys(Race& race) {
  gpurt::Buffer<Word> keys(N), spare(N);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    cub::DoubleBuffer<Word> pair(keys.data(), spare.data());
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, pair, N);
  });
  checkSortedInPlace(race, keys);
  raceAgainstCub(race, [&] { gpurt::sortKeys(keys); }, cubSort);
}

struct HasHigherTop {
  GPURT_HOST_DEVICE bool operator()(Word a, Word b) const { return a >> 8 > b >> 8; }
};

void raceComparator(Race& race) {
  gpurt::Buffer<Word> keys(N);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys.data(), N, HasHigherTop{});
  });
  checkSortedInPlace(race, keys);
  raceAgainstCub(race, [&] { gpurt::sortKeys(keys, HasHigherTop{}); }, cubSort);
}

struct Same {
  __device__ Word operator()(std::size_t i) const { return static_cast<Word>(i); }
};

template <class F>
void queueTable(Word* table, int n, const F& f) {
  ok(cub::DeviceTransform::Transform(thrust::counting_iterator<std::size_t>(0), table, n, f));
}

void raceIndices(Race& race, int n) {
  const auto count = static_cast<std::size_t>(n);
  const auto keys = randomBuffer<Word>(count);
  gpurt::Buffer<Word> order(count), places(count), sorted(count);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), sorted.data(), places.data(),
                                           order.data(), n);
  });
  checkOutput(race, order);
  raceAgainstCub(
      race, [&] { gpurt::sortIndices(keys, order); },
      [&] {
        queueTable(places.data(), n, Same{});
        cubSort();
      });
}

constexpr int CellBits = 18;

struct CellOf {
  const float* places;
  GPURT_HOST_DEVICE Word operator()(std::size_t i) const {
    return static_cast<Word>(places[i] * ((1 << CellBits) - 1));
  }
};

// One pass writes both of the sort's inputs, four particles a thread.
struct ListParticles {
  CellOf cellOf;
  uint4 *cells, *places;
  __device__ void operator()(std::size_t quad) const {
    const auto i = static_cast<Word>(4 * quad);
    cells[quad] = {cellOf(i), cellOf(i + 1), cellOf(i + 2), cellOf(i + 3)};
    places[quad] = {i, i + 1, i + 2, i + 3};
  }
};

struct FindStart {
  const Word* sorted;
  int n;
  Word* starts;
  __device__ void operator()(std::size_t cell) const {
    starts[cell] = static_cast<Word>(cub::LowerBound(sorted, n, static_cast<Word>(cell)));
  }
};

void raceBins(Race& race) {
  const std::size_t count = N;
  const auto particles = randomBuffer<float>(count);
  const CellOf cellOf{particles.data()};
  gpurt::Buffer<Word> order(count), starts((1 << CellBits) + 1), cells(count), places(count), sorted(count);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, cells.data(), sorted.data(), places.data(),
                                           order.data(), N, 0, CellBits);
  });
  const auto reset = [&] {
    spoil(order);
    spoil(starts);
  };
  race.check(reset, [&] {
    return digestOfDevice(order.data(), sizeof(Word) * count) +
           digestOfDevice(starts.data(), sizeof(Word) * starts.size());
  });
  raceAgainstCub(
      race, [&] { gpurt::binByCell(cellOf, order, starts); },
      [&] {
        queuePlain(count / 4, ListParticles{cellOf, reinterpret_cast<uint4*>(cells.data()),
                                            reinterpret_cast<uint4*>(places.data())});
        cubSort();
        queuePlain(starts.size(), FindStart{sorted.data(), N, starts.data()});
      });
}

template <class Total>
struct CountOf {
  const Word* values;
  GPURT_HOST_DEVICE Total operator()(std::size_t i) const { return values[i] % 8; }
};

template <class Total>
struct StoreOffset {
  Total* offsets;
  GPURT_HOST_DEVICE void operator()(std::size_t i, Total offset) const { offsets[i] = offset; }
};

// CUB is spared the total. The sums are exact in doubles too, so that its other order gives the same.
template <class Total>
void raceFunctorScan(Race& race) {
  constexpr int Count = 1 << 28;
  const auto in = randomBuffer<Word>(Count);
  gpurt::Buffer<Total> offsets(Count);
  const CountOf<Total> countOf{in.data()};
  const auto cubScan = withScratch([&](void* scratch, std::size_t& bytes) {
    const auto counts = thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0), countOf);
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, offsets.data(), Count);
  });
  checkOutput(race, offsets);
  raceAgainstCub(
      race, [&] { gpurt::parallelScan<Total>(Count, countOf, StoreOffset<Total>{offsets.data()}); }, cubScan);
}

[[maybe_unused]] const bool registered =
    addRace("sort/keys", 15, raceKeys) && addRace("sort/comparator", 15, raceComparator) &&
    // At the larger size its temporary arrays exceed the cache's default bound.
    addRace("sort/indices-2^25", 15, [](Race& race) { raceIndices(race, N / 2); }) &&
    addRace("sort/indices-2^26", 15, [](Race& race) { raceIndices(race, N); }) &&
    addRace("sort/bins", 15, raceBins) && addRace("scan/functor-i32", 31, raceFunctorScan<std::int32_t>) &&
    addRace("scan/functor-i64", 31, raceFunctorScan<std::int64_t>) &&
    addRace("scan/functor-f64", 15, raceFunctorScan<double>);

}  // namespace
}  // namespace bench
