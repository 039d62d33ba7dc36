#include "memory/stream_ordered.hpp"

#include "memory/allocation.hpp"
#include "memory/captured_blocks.hpp"
#include "memory/fences.hpp"
#include "memory/heap.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

// The functions here need the stream's device to be current.
using Capture = std::optional<std::uint64_t>;

void releaseInto(const Capture& capture, const Stream& stream, void* pointer) {
  Backend& running = backend();
  Allocation* block = nullptr;
  bool padded = false;
  {
    const Lock lock(Mutex::Memory);
    block = &claimForRelease(pointer, {MemoryKind::Device});
    padded = block->pointer != block->block;
    block->live = padded || block->device != stream.device;
    if (block->device != stream.device) {
      fail(GPURT_ERROR_INVALID_VALUE, "%s is on device %d and the stream on device %d",
           block->description().c_str(), block->device, stream.device);
    }
    if (!padded && !capture) {
      putPending(*block, stream.identity);
      if (!heap().isOverfull(heap().arenas[stream.device])) return;
    }
  }
  // A resource's block that was padded for its alignment cannot be kept.
  if (padded) return release(pointer, {MemoryKind::Device});
  if (capture) return keepForCapture(running, stream, *capture, *block);
  // The block is freed either way. Without the fence, it only stays in the cache for longer.
  attempt([&] { placeFence(running, stream); });
}

void releaseMindingCapture(const Stream& stream, void* pointer, bool /*unused*/) {
  releaseInto(backend().streams.captureOf(stream.native), stream, pointer);
}

void releasePlainly(const Stream& stream, void* pointer, bool unused) {
  unused ? releaseUnused(pointer) : releaseInto(std::nullopt, stream, pointer);
}

void* allocateFor(const Capture& capture, Backend& running, const Stream& stream, std::size_t bytes) {
  requirePossibleSize(MemoryKind::Device, bytes, BaseAlignment);
  const Allocation wanted{nullptr, bytes, nullptr, bytes, MemoryKind::Device, stream.device};
  if (capture) {
    if (void* reused = takeFromCapture(stream, *capture, bytes)) return reused;
  }
  // A graph can be launched anywhere, so it is not ordered after this stream's earlier work.
  const StreamId orderedAfter = capture ? ImmediateStream : stream.identity.id;
  if (void* cached = takeFromCache(wanted, orderedAfter)) return cached;

  const RelaxedCaptureScope relaxed(running.streams);
  if (!capture && isOverfull(stream.device)) {
    collectFences(running, stream.device);
    if (void* cached = takeFromCache(wanted, orderedAfter)) return cached;
    evict(stream.device, false);
  }
  return allocateAnew(running, wanted, BaseAlignment);
}

}  // namespace

void* allocateInOrder(const Stream& stream, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Backend& running = backend();
  const DeviceScope scope(running.devices, stream.device);
  return allocateFor(running.streams.captureOf(stream.native), running, stream, bytes);
}

void releaseInOrder(const Stream& stream, void* pointer) {
  if (pointer == nullptr) return;
  if (stream.identity.id == ImmediateStream || backendAbandoned())
    return release(pointer, {MemoryKind::Device});
  submit(backend(), stream, Free{pointer, releaseMindingCapture});
}

void* allocateScratch(Command& command, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Backend& running = backend();
  const Capture capture = running.streams.captureOf(command.stream.native);
  void* block = allocateFor(capture, running, command.stream, bytes);
  command.addScratch({block, capture ? releaseMindingCapture : releasePlainly});
  return block;
}

}  // namespace gpurt::core
