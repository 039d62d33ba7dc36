// Moves pageable memory through pinned buffers on several threads. One thread cannot fill the bus.
#pragma once

#include <cstddef>

#include "backends/backend.hpp"
#include "base/function_ref.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

bool stagingPays(Backend& backend, std::size_t bytes);

// All of these run on `device`, after the work queued on its default stream, and wait for the result.

void stagedUpload(Backend& backend, int device, const Rows& rows);
void stagedDownload(Backend& backend, int device, const Rows& rows);

struct HostArrays {
  const void* in;
  std::size_t inElementBytes;
  void* out;
  std::size_t outElementBytes;
  std::size_t count;
};

// Submits the loop for `count` elements that the device can reach. Called from several threads.
using SubmitChunk = FunctionRef<void(const void* in, void* out, std::size_t count, const Stream& stream)>;
void stagedTransform(Backend& backend, int device, const HostArrays& arrays, SubmitChunk submitChunk);

void destroyIdleStagingStreams(Backend& backend);

}  // namespace gpurt::core
