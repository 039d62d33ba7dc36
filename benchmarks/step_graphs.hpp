// Hand-made graphs of a time step whose kernels stay the same while all their arguments change. In both, a
// kernel is launched while its predecessor still runs.
#pragma once

#include <vector>

#include "peer_stream.hpp"
#include "steps.hpp"

namespace bench {

// A kernel's node, and what it takes to give that other arguments.
class KernelNode {
 public:
  KernelNode(const PeerStream::Graph& graph, cudaGraphNode_t node)
      : graph_(graph.executable.get()), node_(node) {
    ok(cudaGraphKernelNodeGetParams(node, &launch_));
  }

  template <class... Arguments>
  void setArguments(Arguments... arguments) const {
    void* addresses[] = {&arguments...};
    cudaKernelNodeParams launch = launch_;
    launch.kernelParams = addresses;
    ok(cudaGraphExecKernelNodeSetParams(graph_, node_, &launch));
  }

  // Of a graph that holds only kernels, in the order of their capture.
  static std::vector<KernelNode> allOf(const PeerStream::Graph& graph) {
    std::size_t count = 0;
    ok(cudaGraphGetNodes(graph.nodes.get(), nullptr, &count));
    std::vector<cudaGraphNode_t> handles(count);
    ok(cudaGraphGetNodes(graph.nodes.get(), handles.data(), &count));
    std::vector<KernelNode> nodes;
    nodes.reserve(count);
    for (cudaGraphNode_t handle : handles) nodes.emplace_back(graph, handle);
    return nodes;
  }

 private:
  cudaGraphExec_t graph_;
  cudaGraphNode_t node_;
  cudaKernelNodeParams launch_{};
};

// Sets the arguments of every node before each launch.
class UpdatedGraph {
 public:
  UpdatedGraph(Steps& steps, const PeerStream& stream, unsigned block) : steps_(steps), stream_(stream) {
    graph_ = stream.capture([&] {
      steps.launchStep(SamePattern, [&](std::size_t n, auto f) { stream.forEach<true>(n, block, f); });
    });
    nodes_ = KernelNode::allOf(graph_);
  }

  void queueStep() const {
    auto node = nodes_.begin();
    steps_.launchStep(SamePattern,
                      [&](std::size_t n, auto f) { node++->setArguments(f, static_cast<unsigned>(n)); });
    stream_.replay(graph_);
  }

 private:
  Steps& steps_;
  const PeerStream& stream_;
  PeerStream::Graph graph_;
  std::vector<KernelNode> nodes_;
};

struct ArgumentTable {
  Blend<0> ofLoop[Steps::LoopsInStep];
};

template <class Table>
__global__ void storeTable(const __grid_constant__ Table table, Table* stored) {
  stored->ofLoop[threadIdx.x] = table.ofLoop[threadIdx.x];
}

template <class F>
__global__ void blendFromTable(const Blend<0>* arguments, unsigned n) {
  const F f{arguments->fromLast, arguments->to, arguments->weight};
  awaitPredecessor<true>();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) f(i);
}

// Sets the arguments of one node, which stores those of all the others on the device.
class TableGraph {
 public:
  TableGraph(Steps& steps, const PeerStream& stream, unsigned block) : steps_(steps), stream_(stream) {
    graph_ = stream.capture([&] {
      stream.launch(storeTable<ArgumentTable>, Steps::LoopsInStep, Steps::LoopsInStep, ArgumentTable{},
                    stored_.data());
      const Blend<0>* const first = stored_.data()->ofLoop;
      const Blend<0>* arguments = first;
      steps.launchStep(SamePattern, [&](std::size_t n, auto f) {
        const auto count = static_cast<unsigned>(n);
        // The loops read the table before they wait, so the first may not start until that is complete.
        if (arguments == first) {
          stream.launch<false>(blendFromTable<decltype(f)>, count, block, arguments, count);
        } else {
          stream.launch<true>(blendFromTable<decltype(f)>, count, block, arguments, count);
        }
        ++arguments;
      });
    });
    nodes_ = KernelNode::allOf(graph_);
  }

  void queueStep() {
    ArgumentTable table{};
    Blend<0>* arguments = table.ofLoop;
    steps_.launchStep(SamePattern, [&](std::size_t, auto f) { *arguments++ = {f.fromLast, f.to, f.weight}; });
    nodes_.front().setArguments(table, stored_.data());
    stream_.replay(graph_);
  }

 private:
  Steps& steps_;
  const PeerStream& stream_;
  gpurt::Buffer<ArgumentTable> stored_{1};
  PeerStream::Graph graph_;
  std::vector<KernelNode> nodes_;
};

}  // namespace bench
