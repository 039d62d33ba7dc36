// The scatter-add against atomic additions of doubles, whose bits vary from run to run.
#include "peer_stream.hpp"
#include "team_workloads.hpp"

namespace bench {
namespace {

struct AddAtomically {
  Deposits::Add source;
  double* sums;
  __device__ void operator()(std::size_t i) const { atomicAdd(sums + source.cellOf[i], source.values[i]); }
};

constexpr unsigned Threads = 1024, BlocksOnEach = 2, SharedBytes = 64 << 10;

// Each block sums in shared memory first. It keeps several copies of each cell, for different lanes of a
// warp.
__global__ void __launch_bounds__(Threads, BlocksOnEach)
    sharedHistogram(const uint2* __restrict__ cellPairs, const double2* __restrict__ valuePairs,
                    unsigned pairs, unsigned cells, unsigned copies, double* sums) {
  extern __shared__ double ofBlock[];
  for (unsigned i = threadIdx.x; i < cells * copies; i += Threads) ofBlock[i] = 0;
  __syncthreads();
  double* const own = ofBlock + threadIdx.x % copies;
#pragma unroll 2
  for (unsigned pair = blockIdx.x * Threads + threadIdx.x; pair < pairs; pair += gridDim.x * Threads) {
    const uint2 cell = cellPairs[pair];
    const double2 value = valuePairs[pair];
    atomicAdd(own + cell.x * copies, value.x);
    atomicAdd(own + cell.y * copies, value.y);
  }
  __syncthreads();
  for (unsigned cell = threadIdx.x; cell < cells; cell += Threads) {
    double sum = 0;
    for (unsigned copy = 0; copy < copies; ++copy) sum += ofBlock[cell * copies + (copy + cell) % copies];
    atomicAdd(sums + cell, sum);
  }
}

// One contender for each number of copies that fits, which for many cells is none.
std::vector<std::string> addSharedHistograms(Race& race, Deposits& deposits) {
  ok(cudaFuncSetAttribute(sharedHistogram, cudaFuncAttributeMaxDynamicSharedMemorySize, SharedBytes));
  const auto cells = static_cast<unsigned>(deposits.sums.size());
  const unsigned blocks = BlocksOnEach * static_cast<unsigned>(multiprocessorCount());
  std::vector<std::string> names;
  for (const unsigned copies : {1U, 4U, 16U, 32U}) {
    const std::size_t bytes = sizeof(double) * cells * copies;
    if (bytes > SharedBytes) break;
    race.add(names.emplace_back("shared histogram x" + std::to_string(copies)), [=, &deposits] {
      sharedHistogram<<<blocks, Threads, bytes>>>(reinterpret_cast<const uint2*>(deposits.cellOf.data()),
                                                  reinterpret_cast<const double2*>(deposits.values.data()),
                                                  Deposits::Count / 2, cells, copies, deposits.sums.data());
      wait();
    });
  }
  return names;
}

void raceScatter(Race& race, std::size_t cells, double targetOverObvious) {
  Deposits deposits(cells);
  deposits.addTo(race);
  std::vector<std::string> peers = addSharedHistograms(race, deposits);
  const AddAtomically add{{deposits.cellOf.data(), deposits.values.data()}, deposits.sums.data()};
  race.add(peers.emplace_back("obvious: atomics"), [&] { plainFor(Deposits::Count, add); });
  for (const char* ours : {"bound", "no bound"}) {
    if (peers.size() > 1) race.target(ours, peers, 0);
    race.target(ours, {"obvious: atomics"}, targetOverObvious);
  }
  race.run();
}

[[maybe_unused]] const bool registered =
    addRace("scatter/256", 15, [](Race& race) { raceScatter(race, 256, 12); }) &&
    addRace("scatter/2048", 15, [](Race& race) { raceScatter(race, 2048, 4); }) &&
    addRace("scatter/2^18", 15, [](Race& race) { raceScatter(race, 1 << 18, 0.5); }) &&
    addRace("scatter/2^24", 15, [](Race& race) { raceScatter(race, 1 << 24, 0.5); });

}  // namespace
}  // namespace bench
