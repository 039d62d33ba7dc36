#include "memory.hpp"

#include <algorithm>

#include "devices.hpp"
#include "heap.hpp"

namespace gpurt::core {
namespace {

const char* releasingCall(MemoryKind kind) noexcept {
  if (kind == MemoryKind::Device || kind == MemoryKind::Managed) return "gpurt_mem_free";
  if (isPageLocked(kind)) return "gpurt_mem_free_host";
  return kind == MemoryKind::Registered ? "gpurt_mem_unpin" : "the host memory resource";
}

void* obtainBlock(Backend& owner, const Allocation& wanted) {
  const DeviceScope scope(owner, wanted.device);
  for (bool retried = false;; retried = true) {
    try {
      return owner.allocate(storageOf(wanted.kind), wanted.capacity);
    } catch (const Failure& failure) {
      if (failure.code() != GPURT_ERROR_OUT_OF_MEMORY) throw;
      if (retried || startedBackend() != &owner) {
        fail(failure.code(), "could not allocate %zu bytes of %s memory: %s", wanted.bytes,
             kindName(wanted.kind), failure.what());
      }
    }
    evictFromAllArenas(owner, true);
  }
}

void* allocateFrom(Backend& owner, MemoryKind kind, int device, std::size_t bytes, std::size_t alignment,
                   std::uintptr_t stream) {
  if (bytes > ImpossibleBytes || alignment > ImpossibleBytes) {
    fail(GPURT_ERROR_OUT_OF_MEMORY, "could not allocate %zu bytes of %s memory: no machine has that much",
         bytes, kindName(kind));
  }
  Allocation fresh{nullptr, bytes, nullptr, bytes, kind, device};
  const int arena = arenaFor(fresh);
  const std::size_t defaultLimit = defaultLimitFor(owner, arena);
  bool overLimit = false;
  if (alignment > BaseAlignment) {
    fresh.capacity += alignment - BaseAlignment;
  } else if (arena != NoArena) {
    const Lock lock(Guarded::Memory);
    Arena& from = heap().arenas[arena];
    from.defaultLimit = defaultLimit;
    // A block too large to be kept is not worth rounding up.
    if (bytes <= heap().limitOf(from)) fresh.capacity = BlockCache::sizeClass(bytes);
    if (Allocation* reused = from.cache.take(fresh.capacity, stream)) {
      *reused = {reused->pointer, bytes, reused->block, reused->capacity, kind, reused->device};
      from.usedBytes += reused->capacity;
      ++heap().hits;
      return reused->pointer;
    }
    overLimit = from.cache.bytes() > heap().limitOf(from);
  }
  if (overLimit && stream == NoStream) waitForAllDevices(owner);

  fresh.block = obtainBlock(owner, fresh);
  const std::size_t padding =
      (alignment - reinterpret_cast<std::uintptr_t>(fresh.block) % alignment) % alignment;
  fresh.pointer = static_cast<char*>(fresh.block) + padding;
  const Lock lock(Guarded::Memory);
  heap().table.insert(fresh);
  if (arena != NoArena) {
    heap().arenas[arena].usedBytes += fresh.capacity;
    ++heap().misses;
  }
  return fresh.pointer;
}

// Checks a free, and marks the allocation so that a second one is refused. The lock must be held.
Allocation& claimForRelease(const void* pointer, std::initializer_list<MemoryKind> accepted) {
  Allocation* allocation = heap().table.holding(pointer);
  if (allocation == nullptr) {
    fail(GPURT_ERROR_INVALID_VALUE, "%p was not allocated by gpurt, or is already freed", pointer);
  }
  if (!allocation->live) {
    fail(GPURT_ERROR_INVALID_VALUE, "%s is already freed", allocation->description().c_str());
  }
  if (allocation->pointer != pointer) {
    fail(GPURT_ERROR_INVALID_VALUE, "%p lies %zu bytes inside %s; pass its start", pointer,
         allocation->offsetOf(pointer), allocation->description().c_str());
  }
  if (std::find(accepted.begin(), accepted.end(), allocation->kind) == accepted.end()) {
    fail(GPURT_ERROR_INVALID_VALUE, "%s is of another kind; release it with %s",
         allocation->description().c_str(), releasingCall(allocation->kind));
  }
  allocation->live = false;
  return *allocation;
}

void waitForUsers(const Allocation& allocation) {
  if (allocation.kind == MemoryKind::Host) return;
  Backend& running = backend();
  if (allocation.kind != MemoryKind::Device || allocation.usedByOtherDevice)
    return waitForAllDevices(running);
  const DeviceScope scope(running, allocation.device);
  waitForDevice(running, allocation.device);
}

void releaseAfter(void* pointer, std::initializer_list<MemoryKind> accepted,
                  void (*wait)(const Allocation&)) {
  if (pointer == nullptr) return;
  Allocation* entry = nullptr;
  {
    const Lock lock(Guarded::Memory);
    entry = &claimForRelease(pointer, accepted);
  }
  Allocation allocation = *entry;
  if (allocation.kind != MemoryKind::Host && backendAbandoned()) return;
  const int arena = arenaFor(allocation);
  try {
    wait(allocation);
    bool kept = false;
    {
      const Lock lock(Guarded::Memory);
      kept = arena != NoArena && allocation.pointer == allocation.block &&
             allocation.capacity <= heap().limitOf(heap().arenas[arena]);
      // The entry goes first, because the vendor may hand the address to another thread at once.
      kept ? putInCache(*entry, NoStream) : heap().table.erase(pointer);
    }
    if (kept) return evict(arena, false);
    giveBack(allocation);
  } catch (const Failure&) {
    const Lock lock(Guarded::Memory);
    allocation.live = true;
    heap().table.insert(allocation);
    throw;
  }
  const Lock lock(Guarded::Memory);
  if (arena != NoArena) heap().arenas[arena].usedBytes -= allocation.capacity;
}

}  // namespace

void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
    fail(GPURT_ERROR_INVALID_VALUE, "the alignment is %zu; it must be a power of two", alignment);
  }
  if (bytes == 0) return nullptr;
  Backend& owner = backendFor(kind);
  const int device = kind == MemoryKind::Host ? 0 : useCurrentDevice(owner);
  return allocateFrom(owner, kind, device, bytes, alignment, NoStream);
}

void release(void* pointer, std::initializer_list<MemoryKind> accepted) {
  releaseAfter(pointer, accepted, waitForUsers);
}

void* allocateMapped(int device, std::size_t bytes) {
  return bytes != 0 ? allocateFrom(backend(), MemoryKind::Mapped, device, bytes, BaseAlignment, NoStream)
                    : nullptr;
}

void releaseIdle(void* pointer) {
  releaseAfter(pointer, {MemoryKind::Pinned, MemoryKind::Mapped}, [](const Allocation&) {});
}

void* allocateInOrder(const Stream& stream, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Backend& running = backend();
  return allocateFrom(running, MemoryKind::Device, stream.device, bytes, BaseAlignment, stream.id);
}

void releaseInOrder(const Stream& stream, void* pointer) {
  if (pointer == nullptr) return;
  // The host back end's streams have always finished their work.
  if (backendAbandoned() || !backend().isGpu()) return release(pointer, {MemoryKind::Device});
  {
    const Lock lock(Guarded::Memory);
    Allocation& allocation = claimForRelease(pointer, {MemoryKind::Device});
    if (allocation.device == stream.device && allocation.pointer == allocation.block) {
      return putInCache(allocation, stream.id);
    }
    allocation.live = true;
    if (allocation.device != stream.device) {
      fail(GPURT_ERROR_INVALID_VALUE, "%s is on device %d and the stream on device %d",
           allocation.description().c_str(), allocation.device, stream.device);
    }
  }
  // A resource's block that was padded for its alignment cannot be kept.
  release(pointer, {MemoryKind::Device});
}

void pinInPlace(void* pointer, std::size_t bytes) {
  if (bytes == 0) return;
  char* array = &required(static_cast<char*>(pointer), "pointer");
  if (bytes > ImpossibleBytes) fail(GPURT_ERROR_INVALID_VALUE, "no array has %zu bytes", bytes);
  Backend& running = backend();
  const int device = useCurrentDevice(running);
  {
    const Lock lock(Guarded::Memory);
    if (const Allocation* other = heap().table.overlapping(array, bytes)) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "the array overlaps %s; only the application's own memory can be pinned, once",
           other->description().c_str());
    }
    heap().table.insert({array, bytes, array, bytes, MemoryKind::Registered, device});
  }
  try {
    running.pin(array, bytes);
  } catch (const Failure&) {
    const Lock lock(Guarded::Memory);
    heap().table.erase(array);
    throw;
  }
}

}  // namespace gpurt::core
