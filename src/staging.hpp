// Moves pageable memory through pinned buffers on several threads. One thread cannot fill the bus.
#pragma once

#include <cstddef>
#include <functional>

#include "backends/backend.hpp"

namespace gpurt::core {

// All of these run on `device`, after the work queued on its default stream, and wait for the result.

bool stagingPays(std::size_t bytes);
void stagedUpload(Backend& backend, int device, void* dst, const void* src, std::size_t bytes);
void stagedDownload(Backend& backend, int device, void* dst, const void* src, std::size_t bytes);

struct HostArrays {
  const void* in;
  std::size_t inElementBytes;
  void* out;
  std::size_t outElementBytes;
  std::size_t count;
};

// Queues the kernel for `count` elements that the device can reach. Called from several threads.
using QueueKernel = std::function<void(const void* in, void* out, std::size_t count, void* nativeStream)>;
void stagedTransform(Backend& backend, int device, const HostArrays& arrays, const QueueKernel& queueKernel);

void destroyIdleStagingStreams(Backend& backend);

}  // namespace gpurt::core
