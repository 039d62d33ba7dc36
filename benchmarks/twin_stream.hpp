// What a hand-written CUDA solver has: a stream of its own with reductions in one launch.
#pragma once

#include <algorithm>
#include <gpurt/operations.hpp>

#include "polled_value.hpp"

namespace bench {

constexpr int ReductionThreads = 256;

// Only thread 0 gets the result.
template <class Combine>
__device__ double reduceInBlock(double value, Combine combine) {
  constexpr int Warp = 32, Warps = ReductionThreads / Warp;
  __shared__ double ofWarp[Warps];
  for (int distance = Warp / 2; distance > 0; distance /= 2)
    value = combine(value, __shfl_down_sync(~0U, value, distance));
  if (threadIdx.x % Warp == 0) ofWarp[threadIdx.x / Warp] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < Warps; ++warp) value = combine(value, ofWarp[warp]);
  }
  return value;
}

// The block that finishes last combines the results of all. 0 must be the identity.
template <bool Overlaps, class Combine, class F>
__global__ void __launch_bounds__(ReductionThreads)
    reduceKernel(int n, Combine combine, F f, double* ofBlock, unsigned* finishedBlocks, double* result) {
  awaitPredecessor<Overlaps>();
  const int stride = static_cast<int>(gridDim.x) * ReductionThreads;
  double value = 0;
  for (int i = static_cast<int>(blockIdx.x * ReductionThreads + threadIdx.x); i < n; i += stride)
    value = combine(value, f(i));
  value = reduceInBlock(value, combine);

  __shared__ bool isLast;
  if (threadIdx.x == 0) {
    ofBlock[blockIdx.x] = value;
    __threadfence();
    isLast = atomicInc(finishedBlocks, gridDim.x - 1) == gridDim.x - 1;  // and wraps to 0 for the next launch
    __threadfence();
  }
  __syncthreads();
  if (!isLast) return;
  value = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += ReductionThreads)
    value = combine(value, __ldcg(ofBlock + block));
  value = reduceInBlock(value, combine);
  if (threadIdx.x == 0) *result = value;
}

class TwinStream : public PeerStream {
 public:
  template <bool Overlaps = false, class Combine, class F>
  void reduceInto(double* result, int n, Combine combine, const F& f) {
    // No more blocks than run at once, since a second wave would leave most multiprocessors idle.
    static const int blocksOnEach = residentBlocks(reduceKernel<Overlaps, Combine, F>);
    const int blocks =
        std::min((n + ReductionThreads - 1) / ReductionThreads, blocksOnEach * multiprocessors_);
    launch<Overlaps>(reduceKernel<Overlaps, Combine, F>, blocks * ReductionThreads, ReductionThreads, n,
                     combine, f, ofBlock_.data(), finishedBlocks_.data(), result);
  }

  // The kernel writes straight to the host, which saves a copy.
  template <bool Overlaps = false, class F>
  void queueSum(int n, const F& f) {
    reduceInto<Overlaps>(onHost_.address(), n, gpurt::Plus{}, f);
  }

  double awaitSum() { return onHost_.take(*this); }

  template <bool Overlaps = false, class F>
  double sum(int n, const F& f) {
    queueSum<Overlaps>(n, f);
    return awaitSum();
  }

 private:
  static constexpr int MostBlocksOnEach = 2048 / ReductionThreads;

  template <class Kernel>
  static int residentBlocks(Kernel kernel) {
    int blocks = 0;
    ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, ReductionThreads, 0));
    return std::min(blocks, MostBlocksOnEach);
  }

  int multiprocessors_ = multiprocessorCount();
  PolledValue<double> onHost_;
  gpurt::Buffer<double> ofBlock_{static_cast<std::size_t>(multiprocessors_) * MostBlocksOnEach};
  gpurt::Buffer<unsigned> finishedBlocks_{std::vector<unsigned>{0}};
};

}  // namespace bench
