// A peer's own stream, which waits for no other, and the graphs that are captured from it.
#pragma once

#include <memory>

#include "cuda_peers.hpp"

namespace bench {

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

__device__ inline int threadX() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline int threadY() { return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); }

// One thread an index, with no bounds on its registers.
template <bool Overlaps, class F>
__global__ void indexKernel(F f, unsigned n) {
  awaitPredecessor<Overlaps>();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) f(i);
}

inline int multiprocessorCount() {
  int count = 0;
  ok(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

class PeerStream {
 public:
  struct Graph {
    std::shared_ptr<CUgraph_st> nodes;
    std::shared_ptr<CUgraphExec_st> executable;
  };

  PeerStream() { ok(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  ~PeerStream() { cudaStreamDestroy(stream_); }
  PeerStream(const PeerStream&) = delete;
  PeerStream& operator=(const PeerStream&) = delete;

  cudaStream_t native() const { return stream_; }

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

  template <bool Overlaps = false, class F>
  void forEach(std::size_t n, unsigned block, const F& f) const {
    const auto count = static_cast<unsigned>(n);
    launch<Overlaps>(indexKernel<Overlaps, F>, count, block, f, count);
  }

  template <class QueueWork>
  Graph capture(const QueueWork& queueWork) const {
    ok(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    queueWork();
    cudaGraph_t captured = nullptr;
    ok(cudaStreamEndCapture(stream_, &captured));
    Graph graph{{captured, cudaGraphDestroy}, nullptr};
    cudaGraphExec_t executable = nullptr;
    ok(cudaGraphInstantiate(&executable, captured, 0));
    graph.executable = {executable, cudaGraphExecDestroy};
    return graph;
  }

  void replay(const Graph& graph) const { ok(cudaGraphLaunch(graph.executable.get(), stream_)); }

  void synchronize() const { ok(cudaStreamSynchronize(stream_)); }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace bench
