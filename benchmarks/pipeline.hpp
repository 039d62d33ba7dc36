// How an expert moves pageable memory: several threads pass it in chunks through pinned buffers, all
// allocated beforehand. Each thread has two, and works on one while the device has the other.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <vector>

#include "host_threads.hpp"
#include "peer_stream.hpp"

namespace bench {

struct PipelineShape {
  int threads;
  std::size_t chunkBytes;
  bool bypassesCache;

  void copy(void* to, const void* from, std::size_t bytes) const {
    if (bypassesCache) return copyPastCache(to, from, bytes);
    std::memcpy(to, from, bytes);
  }

  std::string name() const {
    return "pipeline " + std::to_string(threads) + "x" + std::to_string(chunkBytes >> 10) + "K" +
           (bypassesCache ? " past the cache" : "");
  }
};

class Pipeline {
 public:
  static constexpr std::size_t SmallestChunk = 128 << 10, LargestChunk = 4 << 20;

  struct Slot {
    PeerStream stream;
    gpurt::Buffer<char> pinned{LargestChunk, gpurt::mappedMemoryResource()};
    gpurt::Buffer<char> onDevice{LargestChunk};
    std::size_t first = 0, count = 0;  // the elements in flight
  };

  // The shapes that are worth trying for a job of this size.
  static std::vector<PipelineShape> shapesFor(std::size_t bytes) {
    if (bytes <= SmallestChunk) return {{1, SmallestChunk, false}};
    std::vector<PipelineShape> shapes;
    const std::size_t large = std::clamp(bytes / 16, 2 * SmallestChunk, LargestChunk);
    const int threads = hostThreadCount();
    for (const std::size_t chunk : {std::max(large / 4, SmallestChunk), large})
      shapes.insert(shapes.end(),
                    {{threads, chunk, false}, {threads, chunk, true}, {(threads + 1) / 2, chunk, true}});
    return shapes;
  }

  // For each chunk, start(slot) queues its work, and finish(slot) follows when that is done. An error of
  // CUDA's on one of the threads ends the program.
  template <class Start, class Finish>
  void run(const PipelineShape& shape, std::size_t count, std::size_t elementBytes, const Start& start,
           const Finish& finish) {
    const std::size_t chunk = shape.chunkBytes / elementBytes;
    std::atomic<std::size_t> next{0};
    runOnHostThreads(shape.threads, [&](int thread) {
      Slot *slot = &slots_[2 * static_cast<std::size_t>(thread)], *other = slot + 1;
      do {
        std::swap(slot, other);
        if (slot->count != 0) {
          slot->stream.synchronize();
          finish(*slot);
        }
        slot->first = std::min(next.fetch_add(chunk), count);
        slot->count = std::min(chunk, count - slot->first);
        if (slot->count != 0) start(*slot);
      } while (slot->count != 0 || other->count != 0);
    });
  }

  // So that no contender passes its check with what the one before it left.
  void spoilBuffers() {
    for (Slot& slot : slots_) {
      spoilOnHost(slot.pinned.data(), slot.pinned.size());
      spoil(slot.onDevice);
    }
  }

 private:
  std::vector<Slot> slots_{2 * static_cast<std::size_t>(hostThreadCount())};
};

// Page-locks an array for the length of a call.
class Registered {
 public:
  Registered(void* data, std::size_t bytes) : data_(data) {
    ok(cudaHostRegister(data, bytes, cudaHostRegisterMapped));
  }
  ~Registered() { cudaHostUnregister(data_); }
  Registered(const Registered&) = delete;
  Registered& operator=(const Registered&) = delete;

 private:
  void* data_;
};

}  // namespace bench
