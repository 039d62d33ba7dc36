// How a scatter-add shares its values among threads and blocks.
#pragma once

#include <gpurt/detail/portable/scatter_adder.hpp>

namespace gpurt::detail {

constexpr unsigned ScatterThreads = 256;
// On a GPU, the room before the sums.
constexpr size_t FindingsWords = 16;

#ifndef GPURT_DETAIL_AT_RUN_TIME

// Sets the copies of the sums, and tells whether the pass that adds is ScatterPass::Nearby.
template <class Sums>
bool chooseCopiesOnCpu(Sums& sums, size_t count, size_t threads) noexcept {
  // With more cells, a copy for each thread would not stay in its cache.
  constexpr size_t MostNearbyCells = size_t{1} << 20;
  // It keeps copies off each other's cache lines and cache sets.
  constexpr size_t Padding = 24;
  const size_t cells = sums.target.size();
  // A copy pays if it gets about a value for each cell.
  const size_t paying = count / (cells + Padding);
  const bool isNearby = threads == 1 || (paying >= threads && cells <= MostNearbyCells);
  sums.copies = !isNearby || threads == 1 ? 1 : paying < 2 * threads ? paying : 2 * threads;
  sums.stride = sums.copies > 1 ? cells + Padding : cells;
  return isNearby;
}

// A block's own sums pay if it gets about a value for each cell, and there are still many blocks.
constexpr bool addsNearbyOnGpu(size_t count, size_t cells) noexcept {
  // Two words for each fill the shared memory that every GPU gives a block.
  constexpr size_t MostNearbyCells = 6144;
  return cells <= MostNearbyCells && count >= 64 * cells;
}

struct ScatterGrid {
  unsigned blocks;
  unsigned sharedBytes;
};

constexpr ScatterGrid scatterGridOf(ScatterPass pass, size_t count, size_t cells) noexcept {
  // About this many fill a large GPU once.
  constexpr size_t Wave = 1024;
  const bool isNearby = pass == ScatterPass::Nearby;
  const bool measures = pass == ScatterPass::Measure;
  const size_t most = isNearby ? Wave : measures ? 8 * Wave : 64 * Wave;
  const size_t wanted = (count - 1) / (isNearby && cells > ScatterThreads ? cells : ScatterThreads) + 1;
  const size_t sharedBytes = isNearby ? cells * sizeof(int64_t) : measures ? sizeof(unsigned) : 0;
  return {static_cast<unsigned>(wanted < most ? wanted : most), static_cast<unsigned>(sharedBytes)};
}

#endif

#ifdef GPURT_DEVICE_PASS
inline namespace GPURT_DETAIL_COMPILER {

// The body of a pass's kernel. `source(number, adder)` adds one index's values. `await()` comes before any
// use of device memory.
template <ScatterPass Pass, class T, int Rank, class Source, class Await>
__device__ __forceinline__ void scatterOnDevice(const ScatterSums<T, Rank>& sums, size_t count,
                                                const Source& source, const Await& await) {
  extern __shared__ unsigned sharedByScatter[];
  const auto cells = static_cast<unsigned>(sums.target.size());
  if constexpr (Pass != ScatterPass::Direct) {
    const unsigned words = Pass == ScatterPass::Nearby ? 2 * cells : 1;
    for (unsigned word = threadIdx.x; word < words; word += ScatterThreads) sharedByScatter[word] = 0;
    __syncthreads();
  }
  await();

  ScatterAdder<T, Rank> adder(sums, Pass, Depositor(sharedByScatter, cells));
  const size_t stride = size_t{gridDim.x} * ScatterThreads;
  for (size_t number = size_t{blockIdx.x} * ScatterThreads + threadIdx.x; number < count; number += stride)
    source(number, adder);

  if constexpr (Pass == ScatterPass::Measure) {
    ::atomicMax(sharedByScatter, adder.largestExponent);
    __syncthreads();
    if (threadIdx.x == 0) ::atomicMax(&sums.findings->largestExponent, *sharedByScatter);
  } else if constexpr (Pass == ScatterPass::Nearby) {
    __syncthreads();
    for (unsigned cell = threadIdx.x; cell < cells; cell += ScatterThreads) {
      if (const int64_t sum = adder.depositor.nearbySum(cell)) sums.addAtomically(cell, sum);
    }
  }
}

}  // namespace GPURT_DETAIL_COMPILER
#endif

}  // namespace gpurt::detail
