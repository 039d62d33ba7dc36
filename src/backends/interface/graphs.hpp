#pragma once

#include <gpurt/abi.h>

#include <cstddef>
#include <memory>
#include <variant>

#include "backends/interface/work.hpp"

namespace gpurt::core {

using KernelLaunch = gpurt_abi_kernel_call;

// Its copy is of one row, and like its fill stays in the device's own memory.
using GraphNode = std::variant<KernelLaunch, Rows, Fill>;

// Takes a loop's kernels in place of its stream.
class LaunchHolder {
 public:
  // `code` keeps the kernel loaded, and is null for the application's own.
  virtual void hold(const KernelLaunch& launch, const std::shared_ptr<const void>& code) = 0;
  // Queues all that it holds.
  virtual void letGo() = 0;

 protected:
  ~LaunchHolder() = default;
};

inline LaunchHolder& holderOf(const gpurt_abi_launch& launch) noexcept {
  return *static_cast<LaunchHolder*>(launch.holder);
}

// A row of nodes that run one after the other. Its device must be current for every call.
class Graph {
 public:
  virtual ~Graph() = default;
  virtual void append(const GraphNode& node) = 0;
  // After the last append.
  virtual void instantiate() = 0;
  // Gives a node other arguments or another grid, for the launches from now on.
  virtual void update(std::size_t index, const GraphNode& node) = 0;
  virtual void launch(void* stream) = 0;
};

// What a GPU can do with held work, on the current device.
class Graphs {
 public:
  virtual std::unique_ptr<Graph> create() = 0;
  // How many updates a batch's graphs may have taken between them, where each costs memory.
  virtual std::size_t mostUpdates() const noexcept = 0;
  virtual void launchAlone(const KernelLaunch& launch, void* stream) = 0;

 protected:
  ~Graphs() = default;
};

}  // namespace gpurt::core
