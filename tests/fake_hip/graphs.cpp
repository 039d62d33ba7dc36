// The stand-in's graphs. Only a chain of nodes is supported, and a node's handle is its place, from 1.
#include <cstdint>
#include <utility>

#include "runtime.hpp"

namespace fake {
namespace {

struct Node {
  hipGraphNodeType type;
  Work work;
  // Of a fill.
  int device = 0;
  int packets = 0;
};

struct Graph {
  std::vector<Node> nodes;
  bool isInstance = false;
  Point lastLaunch{};
};

auto& graphs = *new std::map<const void*, Graph>;

Graph& graphOf(const void* handle) {
  require(graphs.count(handle) != 0);
  use(handle);
  return graphs.at(handle);
}

void* createGraph(Graph graph) {
  void* handle = create(Kind::Handle);
  graphs[handle] = std::move(graph);
  return handle;
}

// From HIP 6.4, a launch holds on to its graph.
void destroyGraph(void* handle) {
  const Point& launch = graphOf(handle).lastLaunch;
  if (version() < 604 && launch.queue != nullptr && launch.queue->finished < launch.count)
    state.fault = hipErrorIllegalAddress;
  graphs.erase(handle);
  destroy(handle);
}

Node kernelNode(const hipKernelNodeParams* kernel) { return {hipGraphNodeTypeKernel, running(*kernel)}; }

Node copyNode(void* dst, const void* src, size_t bytes) {
  require(bytes != 0 && dst != src);
  return {hipGraphNodeTypeMemcpy, copying(dst, src, bytes)};
}

// A fill is one launch for its whole words, and one for the bytes on either side of them.
int packetsOf(const hipMemsetParams& fill) {
  constexpr std::uintptr_t Word = 16;
  const auto start = reinterpret_cast<std::uintptr_t>(fill.dst);
  return 1 + (start % Word != 0 ? 1 : 0) + ((start + fill.width) % Word != 0 ? 1 : 0);
}

Node fillNode(const hipMemsetParams* fill) {
  require(fill->width != 0 && fill->height == 1 && fill->elementSize == 1);
  return {hipGraphNodeTypeMemset, filling(fill->dst, static_cast<int>(fill->value), fill->width),
          ownerOf(fill->dst), packetsOf(*fill)};
}

void addNode(hipGraphNode_t* handle, hipGraph_t graph, const hipGraphNode_t* after, size_t count, Node node) {
  std::vector<Node>& nodes = graphOf(graph).nodes;
  require((count != 0 ? reinterpret_cast<std::size_t>(*after) : 0) == nodes.size());
  nodes.push_back(std::move(node));
  *handle = reinterpret_cast<hipGraphNode_t>(nodes.size());
}

// Earlier launches keep the arguments that they were given.
void setNode(hipGraphExec_t instance, hipGraphNode_t handle, Node node) {
  Node& old = graphOf(instance).nodes.at(reinterpret_cast<std::size_t>(handle) - 1);
  require(node.type == old.type && node.device == old.device);
  // HIP 7.1 goes on with the old number of packets, and reports success.
  if (version() != 701 || node.packets == old.packets) old = std::move(node);
}

}  // namespace

std::size_t liveGraphNodes() {
  std::size_t count = 0;
  for (const auto& [handle, graph] : graphs) count += graph.isInstance ? graph.nodes.size() : 0;
  return count;
}

extern "C" {

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0);
    *graph = static_cast<hipGraph_t>(createGraph({}));
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return call(__func__, [&] { destroyGraph(graph); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t instance) {
  return call(__func__, [&] { destroyGraph(instance); });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* instance, hipGraph_t graph, unsigned long long) {
  return call(__func__,
              [&] { *instance = static_cast<hipGraphExec_t>(createGraph({graphOf(graph).nodes, true})); });
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                 size_t count, const hipKernelNodeParams* kernel) {
  return call(__func__, [&] { addNode(node, graph, after, count, kernelNode(kernel)); });
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                 size_t count, const hipMemsetParams* fill) {
  return call(__func__, [&] { addNode(node, graph, after, count, fillNode(fill)); });
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                   size_t count, void* dst, const void* src, size_t bytes, hipMemcpyKind) {
  return call(__func__, [&] { addNode(node, graph, after, count, copyNode(dst, src, bytes)); });
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                           const hipKernelNodeParams* kernel) {
  return call(__func__, [&] { setNode(instance, node, kernelNode(kernel)); });
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                           const hipMemsetParams* fill) {
  return call(__func__, [&] { setNode(instance, node, fillNode(fill)); });
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t instance, hipGraphNode_t node, void* dst,
                                             const void* src, size_t bytes, hipMemcpyKind) {
  return call(__func__, [&] { setNode(instance, node, copyNode(dst, src, bytes)); });
}

hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  return call(__func__, [&] {
    Graph& graph = graphOf(instance);
    for (const Node& node : graph.nodes) graph.lastLaunch = add(stream, node.work);
  });
}

}  // extern "C"
}  // namespace fake
