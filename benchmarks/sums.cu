// Sums whose result the host needs. The peers write it straight to mapped memory, and have their scratch
// memory allocated beforehand.
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>
#include <gpurt/reduce.hpp>

#include "peer_stream.hpp"

namespace bench {
namespace {

constexpr int Threads = 256;

template <class T>
struct alignas(16) Quad {
  T a, b, c, d;
};

// One block needs no second stage. Of several, the one that finishes last adds up the results of all.
template <class T>
__global__ void __launch_bounds__(Threads)
    sumInOneLaunch(const T* __restrict__ values, int n, T* ofBlock, unsigned* finishedBlocks, T* result) {
  using BlockReduce = cub::BlockReduce<T, Threads>;
  __shared__ typename BlockReduce::TempStorage scratch;
  __shared__ bool isLast;
  T sum = threadX() < n % 4 ? values[n - 1 - threadX()] : 0;
#pragma unroll 4
  for (int i = threadX(); i < n / 4; i += static_cast<int>(gridDim.x) * Threads) {
    const Quad<T> quad = reinterpret_cast<const Quad<T>*>(values)[i];
    sum += (quad.a + quad.b) + (quad.c + quad.d);
  }
  sum = BlockReduce(scratch).Sum(sum);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) {
      ofBlock[blockIdx.x] = sum;
      __threadfence();
      isLast = atomicInc(finishedBlocks, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    __syncthreads();
    if (!isLast) return;
    sum = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += Threads) sum += __ldcg(ofBlock + block);
    sum = BlockReduce(scratch).Sum(sum);
  }
  if (threadIdx.x == 0) *result = sum;
}

template <class T>
void raceSum(Race& race, int n, double target) {
  const gpurt::Buffer<T> values = randomBuffer<T>(static_cast<std::size_t>(n));
  T sum = 0;
  race.add("gpurt", [&] { sum = gpurt::parallelSum(values.size(), Load<T>{values.data()}); });

  const PeerStream stream;
  gpurt::Buffer<T> mapped(1, gpurt::mappedMemoryResource()), onDevice(1);
  const auto collect = [&] {
    stream.synchronize();
    sum = *mapped.data();
  };
  const auto cubSumInto = [&](T* result, cudaStream_t queue) {
    return withScratch([&values, n, result, queue](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(scratch, bytes, values.data(), result, n, queue);
    });
  };
  race.add("cub", [&, queueSum = cubSumInto(mapped.data(), stream.native())] {
    queueSum();
    collect();
  });

  const int blocks = std::min((n + 4 * Threads - 1) / (4 * Threads), 4 * multiprocessorCount());
  gpurt::Buffer<T> ofBlock(static_cast<std::size_t>(blocks));
  gpurt::Buffer<unsigned> finishedBlocks(std::vector<unsigned>{0});
  race.add("own kernel", [&] {
    stream.launch(sumInOneLaunch<T>, blocks * Threads, Threads, values.data(), n, ofBlock.data(),
                  finishedBlocks.data(), mapped.data());
    collect();
  });

  race.add("obvious: cub and cudaMemcpy", [&, queueSum = cubSumInto(onDevice.data(), nullptr)] {
    queueSum();
    ok(cudaMemcpy(&sum, onDevice.data(), sizeof sum, cudaMemcpyDeviceToHost));
  });
  race.check([&] { sum = *mapped.data() = -1; }, [&] { return sum; }, 1e-5).batch(n <= 1 << 20 ? 100 : 1);
  race.target("gpurt", {"cub", "own kernel"}, target)
      .target("gpurt", {"obvious: cub and cudaMemcpy"}, 0)
      .run();
}

[[maybe_unused]] const bool registered =
    addRace("sum/f32-2^29", 31, [](Race& race) { raceSum<float>(race, 1 << 29, 0.98); }) &&
    addRace("sum/f64-2^28", 31, [](Race& race) { raceSum<double>(race, 1 << 28, 0.98); }) &&
    addRace("sum/f32-10^6", 31, [](Race& race) { raceSum<float>(race, 1000000, 0); }) &&
    addRace("sum/f32-1024", 31, [](Race& race) { raceSum<float>(race, 1024, 0); });

}  // namespace
}  // namespace bench
