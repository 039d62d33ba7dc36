// What a hand-written CUDA solver has: a stream of its own, reductions in one launch, and graphs.
#pragma once

#include <algorithm>
#include <gpurt/operations.hpp>
#include <memory>

#include "cuda_peers.hpp"

namespace bench {

constexpr int ReductionThreads = 256;

// A kernel that `Overlaps` is launched while its predecessor still runs, and starts with this.
template <bool Overlaps>
__device__ void awaitPredecessor() {
#if __CUDA_ARCH__ >= 900
  if constexpr (Overlaps) {
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
  }
#endif
}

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

class TwinStream {
 public:
  using Graph = std::shared_ptr<CUgraphExec_st>;

  TwinStream() {
    ok(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, 0));
    ofBlock_ = gpurt::Buffer<double>(static_cast<std::size_t>(multiprocessors_) * MostBlocksOnEach);
    ok(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    ok(cudaMallocHost(&pinnedResult_, sizeof(double)));
  }
  ~TwinStream() {
    cudaStreamDestroy(stream_);
    cudaFreeHost(pinnedResult_);
  }
  TwinStream(const TwinStream&) = delete;
  TwinStream& operator=(const TwinStream&) = delete;

  // Starts at least a thread for each of `points`.
  template <bool Overlaps = false, class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), dim3 points, dim3 block, const Arguments&... arguments) const {
    const dim3 grid((points.x + block.x - 1) / block.x, (points.y + block.y - 1) / block.y);
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{grid, block, 0, stream_, &overlap, Overlaps ? 1U : 0U};
    ok(cudaLaunchKernelEx(&config, kernel, arguments...));
  }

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
  template <class F>
  double sum(int n, const F& f) {
    reduceInto(pinnedResult_, n, gpurt::Plus{}, f);
    synchronize();
    return *pinnedResult_;
  }

  template <class QueueWork>
  Graph capture(const QueueWork& queueWork) const {
    ok(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    queueWork();
    cudaGraph_t captured = nullptr;
    ok(cudaStreamEndCapture(stream_, &captured));
    cudaGraphExec_t graph = nullptr;
    const cudaError_t status = cudaGraphInstantiate(&graph, captured, 0);
    cudaGraphDestroy(captured);
    ok(status);
    return {graph, cudaGraphExecDestroy};
  }

  void replay(const Graph& graph) const { ok(cudaGraphLaunch(graph.get(), stream_)); }

  void synchronize() const { ok(cudaStreamSynchronize(stream_)); }

 private:
  static constexpr int MostBlocksOnEach = 2048 / ReductionThreads;

  template <class Kernel>
  static int residentBlocks(Kernel kernel) {
    int blocks = 0;
    ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, ReductionThreads, 0));
    return std::min(blocks, MostBlocksOnEach);
  }

  int multiprocessors_ = 0;
  cudaStream_t stream_ = nullptr;
  double* pinnedResult_ = nullptr;
  gpurt::Buffer<double> ofBlock_;
  gpurt::Buffer<unsigned> finishedBlocks_{std::vector<unsigned>{0}};
};

__device__ inline int threadX() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline int threadY() { return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); }

}  // namespace bench
