// Sorts, binning and the scan of a functor, against CUB called directly with all its memory allocated beforehand.
#include <cub/thread/thread_search.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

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
  race.check([&] { randomize(keys, 1); }, [&] { return digestOfDevice(keys.data(), sizeof(Word) * N); }).resetEveryRun();
}

void raceKeys(Race& race) {
  gpurt::Buffer<Word> keys(N), spare(N);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    cub::DoubleBuffer<Word> pair(keys.data(), spare.data());
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, pair, N);
  });
  checkSortedInPlace(race, keys);
  raceAgainstCub(race, [&] { gpurt::sort(keys); }, cubSort);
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
  raceAgainstCub(race, [&] { gpurt::sort(keys, HasHigherTop{}); }, cubSort);
}

struct Number {
  Word* places;
  __device__ void operator()(std::size_t i) const { places[i] = static_cast<Word>(i); }
};

void raceIndices(Race& race) {
  const auto keys = randomBuffer<Word>(N);
  gpurt::Buffer<Word> order(N), places(N), sorted(N);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), sorted.data(), places.data(), order.data(), N);
  });
  // The peer may keep its numbers from one sort to the next.
  plainFor(N, Number{places.data()});
  checkOutput(race, order);
  raceAgainstCub(race, [&] { gpurt::sortIndices(keys, order); }, cubSort);
}

constexpr int CellBits = 18;

struct CellOf {
  const float* places;
  GPURT_HOST_DEVICE Word operator()(std::size_t i) const { return static_cast<Word>(places[i] * ((1 << CellBits) - 1)); }
};

struct NoteCell {
  CellOf cellOf;
  Word* cells;
  __device__ void operator()(std::size_t i) const { cells[i] = cellOf(i); }
};

struct FindStart {
  const Word* sorted;
  Word* starts;
  __device__ void operator()(std::size_t cell) const {
    starts[cell] = static_cast<Word>(cub::LowerBound(sorted, N, static_cast<Word>(cell)));
  }
};

void raceBins(Race& race) {
  const auto particles = randomBuffer<float>(N);
  const CellOf cellOf{particles.data()};
  gpurt::Buffer<Word> order(N), starts((1 << CellBits) + 1), cells(N), places(N), sorted(N);
  const auto cubSort = withScratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, cells.data(), sorted.data(), places.data(), order.data(), N, 0, CellBits);
  });
  plainFor(N, Number{places.data()});
  const auto reset = [&] {
    spoil(order);
    spoil(starts);
  };
  race.check(reset, [&] {
    return digestOfDevice(order.data(), sizeof(Word) * N) + digestOfDevice(starts.data(), sizeof(Word) * starts.size());
  });
  raceAgainstCub(race, [&] { gpurt::binByCell(cellOf, order, starts); }, [&] {
    queuePlain(N, NoteCell{cellOf, cells.data()});
    cubSort();
    queuePlain(starts.size(), FindStart{sorted.data(), starts.data()});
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

// CUB is spared the total.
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
  raceAgainstCub(race, [&] { gpurt::parallelScan<Total>(Count, countOf, StoreOffset<Total>{offsets.data()}); }, cubScan);
}

// Its sums are small enough to be exact, so that CUB's other order gives the same.
void raceScanOfDoubles(Race& race) { raceFunctorScan<double>(race); }

[[maybe_unused]] const bool registered =
    addRace("sort/keys", 15, raceKeys) && addRace("sort/comparator", 15, raceComparator) &&
    addRace("sort/indices", 15, raceIndices) && addRace("sort/bins", 15, raceBins) &&
    addRace("scan/functor-i32", 31, raceFunctorScan<std::int32_t>) &&
    addRace("scan/functor-i64", 31, raceFunctorScan<std::int64_t>) && addRace("scan/functor-f64", 15, raceScanOfDoubles);

}  // namespace
}  // namespace bench
