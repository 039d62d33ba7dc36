// Runs all the steps of an algorithm as one loop, so that streams, batches, the profile and checked mode see
// one piece of work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpurt/detail/functor_copies.hpp>

#include "algorithms/gpu_code.hpp"
#include "backends/choice.hpp"
#include "base/function_ref.hpp"
#include "kernels/launch.hpp"
#include "loops/loop.hpp"
#include "queue/streams.hpp"

namespace gpurt::core {

// What an algorithm queues its kernels through.
class GpuSteps {
 public:
  GpuSteps(const GpuCode& code, const gpurt_abi_launch& launch) : code_(code), launch_(launch) {}

  // Every kernel takes the launch's trail after `values`, whose types must be those of its parameters.
  template <class... Values>
  void queue(const char* kernel, const Grid& grid, Values... values) const {
    std::uint64_t trail = launch_.trail;
    void* addresses[] = {static_cast<void*>(&values)..., &trail};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some are pointers
    const std::uint32_t bytes[] = {sizeof(Values)..., sizeof trail};
    launchOrHold(backend(), {code_.kernel(kernel), grid, sizeof...(Values) + 1, addresses, bytes}, launch_,
                 {});
  }

  void* scratch(std::size_t bytes) const { return allocateLaunchScratch(launch_, bytes); }
  // Scratch whose first `count` words are zero.
  std::uint64_t* zeros(std::size_t count) const;
  // Mapped memory for the result, if one was asked for.
  void* result() const noexcept { return launch_.result; }

 private:
  const GpuCode& code_;
  const gpurt_abi_launch& launch_;
};

// For the kernels that take any number of elements with any number of blocks.
Grid plainGrid(std::size_t count) noexcept;
Grid gridOfTiles(std::size_t count, std::size_t tile, unsigned threads) noexcept;

// Pieces of an array for the CPU's threads. They depend on the count alone, so results do not vary with the
// threads.
class CpuPieces {
 public:
  explicit CpuPieces(std::size_t elements) noexcept
      : elements_(elements), size_(std::max<std::size_t>(8192, elements / 128 + 1)) {}
  std::size_t count() const noexcept { return (elements_ + size_ - 1) / size_; }
  void forEach(FunctionRef<void(std::size_t piece, std::size_t begin, std::size_t end)> work) const;

 private:
  std::size_t elements_;
  std::size_t size_;
};

struct AlgorithmCall {
  const char* name;
  std::size_t count;
  gpurt_stream* stream;
  // If it is not null the call waits, and it receives what the steps have left as their result.
  void* result = nullptr;
  std::size_t resultBytes = 0;
};

// `loop` has its functor. On a GPU, `code` is not null.
void runAlgorithmLoop(gpurt_abi_loop loop, const AlgorithmCall& call, const GpuCode* code,
                      decltype(gpurt_abi_variant::launch) launch);

// `Steps` is copied. It has variant(), onGpu(const GpuSteps&), and onCpu(void* result).
template <class Steps>
void runSteps(const Steps& steps, const AlgorithmCall& call) {
  struct Functor {
    Steps steps;
    const GpuCode* code;
  };
  Backend& running = backend();
  const int device = streamOrDefault(running, call.stream).device;
  const bool needsCode = running.id != GPURT_ABI_HOST && call.count != 0;
  const Functor functor{steps, needsCode ? &GpuCode::of(steps.variant(), running, device) : nullptr};
  gpurt_abi_loop loop{};
  loop.run_range = [](const gpurt_abi_loop* described, std::uint64_t /*begin*/, std::uint64_t /*end*/) {
    static_cast<const Functor*>(described->functor)->steps.onCpu(described->result);
    return 0;
  };
  detail::lendFunctor(loop, functor);
  runAlgorithmLoop(loop, call, functor.code,
                   [](const gpurt_abi_loop* described, const gpurt_abi_launch* launch) {
                     const Functor& held = *static_cast<const Functor*>(described->functor);
                     held.steps.onGpu(GpuSteps(*held.code, *launch));
                     return gpurt_error{GPURT_SUCCESS};
                   });
}

}  // namespace gpurt::core
