#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "backends/gpu/devices.hpp"
#include "backends/interface/graphs.hpp"

namespace gpurt::core {

// It is built node by node, since a capture would make other threads' waits for the device fail.
template <class Vendor>
class GpuGraph final : public Graph {
  using Node = typename Vendor::Node;

 public:
  explicit GpuGraph(GpuDevices<Vendor>& runtime) : runtime_(runtime) {
    GPURT_VENDOR_CALL(GraphCreate, &plan_, 0);
  }

  ~GpuGraph() override {
    if (gpuAbandoned()) return;
    if (instance_ != nullptr) {
      // If the wait fails, as in a capture, the instance may be running and so has to stay.
      attempt([&] {
        if (!runtime_.vendor.keepsLaunchedGraphs) runtime_.synchronize();
        GPURT_VENDOR_CALL(GraphExecDestroy, instance_);
      });
    }
    attempt([&] { GPURT_VENDOR_CALL(GraphDestroy, plan_); });
  }
  GpuGraph(const GpuGraph&) = delete;
  GpuGraph& operator=(const GpuGraph&) = delete;

  void append(const GraphNode& node) override {
    const std::size_t earlier = nodes_.empty() ? 0 : 1;
    const Node* last = earlier != 0 ? &nodes_.back() : nullptr;
    Node added{};
    if (const auto* launch = std::get_if<KernelLaunch>(&node)) {
      GPURT_VENDOR_CALL(addKernel, &added, plan_, last, endsInKernel_ && launch->overlap != 0, *launch);
    } else if (const auto* rows = std::get_if<Rows>(&node)) {
      GPURT_VENDOR_CALL(GraphAddMemcpyNode1D, &added, plan_, last, earlier, rows->dst, rows->src, rows->width,
                        Vendor::InferDirection);
    } else {
      const auto fill = parametersOf(std::get<Fill>(node));
      GPURT_VENDOR_CALL(GraphAddMemsetNode, &added, plan_, last, earlier, &fill);
      fills_.emplace(nodes_.size(), shapeOf(std::get<Fill>(node)));
    }
    nodes_.push_back(added);
    endsInKernel_ = std::holds_alternative<KernelLaunch>(node);
  }

  void instantiate() override { GPURT_VENDOR_CALL(GraphInstantiateWithFlags, &instance_, plan_, 0); }

  void update(std::size_t index, const GraphNode& node) override {
    if (const auto* launch = std::get_if<KernelLaunch>(&node)) {
      GPURT_VENDOR_CALL(updateKernel, instance_, nodes_[index], *launch);
    } else if (const auto* rows = std::get_if<Rows>(&node)) {
      GPURT_VENDOR_CALL(GraphExecMemcpyNodeSetParams1D, instance_, nodes_[index], rows->dst, rows->src,
                        rows->width, Vendor::InferDirection);
    } else {
      if (!runtime_.vendor.reshapesFills && shapeOf(std::get<Fill>(node)) != fills_.at(index))
        fail(GPURT_ERROR_NOT_SUPPORTED, "this runtime cannot change the length of a graph's fill");
      const auto fill = parametersOf(std::get<Fill>(node));
      GPURT_VENDOR_CALL(GraphExecMemsetNodeSetParams, instance_, nodes_[index], &fill);
    }
  }

  void launch(void* stream) override {
    GPURT_VENDOR_CALL(GraphLaunch, instance_, static_cast<typename Vendor::Stream>(stream));
  }

 private:
  // Its offset from an aligned address, and its length.
  using FillShape = std::pair<std::uintptr_t, std::size_t>;

  static FillShape shapeOf(const Fill& fill) noexcept {
    return {reinterpret_cast<std::uintptr_t>(fill.dst) % BaseAlignment, fill.bytes};
  }

  static auto parametersOf(const Fill& fill) noexcept {
    typename Vendor::FillParameters parameters{};
    parameters.dst = fill.dst;
    parameters.value = fill.value;
    parameters.elementSize = 1;
    parameters.width = parameters.pitch = fill.bytes;
    parameters.height = 1;
    return parameters;
  }

  GpuDevices<Vendor>& runtime_;
  typename Vendor::GraphPlan plan_{};
  typename Vendor::GraphInstance instance_{};
  std::vector<Node> nodes_;
  std::map<std::size_t, FillShape> fills_;  // by node
  bool endsInKernel_ = false;
};

template <class Vendor>
class GpuGraphs final : public Graphs {
 public:
  explicit GpuGraphs(GpuDevices<Vendor>& runtime) : runtime_(runtime) {}

  std::unique_ptr<Graph> create() override {
    if (!runtime_.vendor.hasGraphs) fail(GPURT_ERROR_NOT_SUPPORTED, "this runtime has no graphs");
    return std::make_unique<GpuGraph<Vendor>>(runtime_);
  }

  std::size_t mostUpdates() const noexcept override { return Vendor::MostGraphUpdates; }

  void launchAlone(const KernelLaunch& launch, void* stream) override {
    runtime_.check(runtime_.vendor.launch(launch, static_cast<typename Vendor::Stream>(stream)),
                   "the launch");
  }

 private:
  GpuDevices<Vendor>& runtime_;
};

}  // namespace gpurt::core
