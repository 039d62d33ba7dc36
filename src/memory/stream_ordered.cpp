#include "memory/stream_ordered.hpp"

#include "memory/allocation.hpp"
#include "memory/captured_blocks.hpp"
#include "memory/fences.hpp"
#include "memory/heap.hpp"
#include "queue/streams.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

void releaseInto(Capture capture, Backend& backend, const Stream& stream, void* pointer) {
  Allocation* block = nullptr;
  {
    const Lock lock(Mutex::Memory);
    Allocation& claimed = claimForRelease(pointer, {MemoryKind::Device});
    if (claimed.device != stream.device) {
      claimed.live = true;
      fail(GPURT_ERROR_INVALID_VALUE, "%s is on device %d and the stream on device %d",
           claimed.description().c_str(), claimed.device, stream.device);
    }
    if (claimed.pointer == claimed.block) {
      block = &claimed;
      if (capture == NoCapture && !putPending(claimed, stream.identity)) return;
    } else {
      claimed.live = true;
    }
  }
  // A resource's block that was padded for its alignment cannot be kept.
  if (block == nullptr) return release(pointer, {MemoryKind::Device});
  const DeviceScope scope(backend.devices, stream.device);
  if (capture != NoCapture) return keepForCapture(backend, stream, capture, *block);
  // The block is freed either way. Without the fence, it only stays in the cache for longer.
  attempt([&] { placeFence(backend, stream); });
}

void releaseMindingCapture(Backend& backend, const Stream& stream, void* pointer, bool /*unused*/) {
  releaseInto(captureOf(backend, stream), backend, stream, pointer);
}

void releasePlainly(Backend& backend, const Stream& stream, void* pointer, bool unused) {
  unused ? releaseUnused(pointer) : releaseInto(NoCapture, backend, stream, pointer);
}

void* allocateFor(Capture capture, Backend& backend, const Stream& stream, std::size_t bytes) {
  requirePossibleSize(MemoryKind::Device, bytes, BaseAlignment);
  // A graph can be launched anywhere, so it is not ordered after this stream's earlier work.
  const StreamId orderedAfter = capture != NoCapture ? ImmediateStream : stream.identity.id;
  const auto takeCached = [&] {
    return takeFromCache(stream.device, MemoryKind::Device, bytes, orderedAfter);
  };
  if (void* cached = takeCached()) return cached;

  const RelaxedCaptureScope relaxed(backend.streams);
  if (capture == NoCapture) {
    collectFences(backend, stream.device);
    if (void* cached = takeCached()) return cached;
    evict(stream.device, false);
  }
  return allocateAnew(backend, MemoryKind::Device, stream.device, bytes, BaseAlignment);
}

}  // namespace

void* allocateInOrder(const Stream& stream, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Backend& running = backend();
  return allocateFor(captureOf(running, stream), running, stream, bytes);
}

void releaseInOrder(const Stream& stream, void* pointer) {
  if (pointer == nullptr) return;
  if (stream.identity.id == ImmediateStream || backendAbandoned())
    return release(pointer, {MemoryKind::Device});
  submit(backend(), stream, Free{pointer, releaseMindingCapture});
}

bool hasPendingBlocks(int device) {
  const Lock lock(Mutex::Memory);
  const auto arena = heap().arenas.find(device);
  return arena != heap().arenas.end() && arena->second.cache.pendingBytes() != 0;
}

std::size_t retireBlock(void* pointer) {
  const Lock lock(Mutex::Memory);
  return claimForRelease(pointer, {MemoryKind::Device}).capacity;
}

bool reviveBlock(void* pointer, std::size_t bytes) {
  const Lock lock(Mutex::Memory);
  Allocation& block = *heap().table.holding(pointer);
  if (block.capacity != heap().capacityFor(heap().arenas[block.device], bytes)) return false;
  block.reuseFor(bytes, MemoryKind::Device);
  ++heap().hits;
  return true;
}

void releaseRetired(const Stream& stream, void* pointer) {
  {
    const Lock lock(Mutex::Memory);
    heap().table.holding(pointer)->live = true;
  }
  releaseInOrder(stream, pointer);
}

void* allocateScratch(Command& command, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Backend& running = backend();
  const Capture capture = captureOf(running, command.stream);
  return command.addScratch([&] {
    if (capture == NoCapture)
      return Free{allocateFor(capture, running, command.stream, bytes), releasePlainly};
    // Only scratch may reuse what the graph writes to. The application could keep a block beyond the capture.
    void* reused = takeFromCapture(command.stream, capture, bytes);
    return Free{reused != nullptr ? reused : allocateFor(capture, running, command.stream, bytes),
                releaseMindingCapture};
  });
}

}  // namespace gpurt::core
