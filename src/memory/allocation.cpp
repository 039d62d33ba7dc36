#include "memory/allocation.hpp"

#include <algorithm>

#include "backends/devices.hpp"
#include "memory/cache.hpp"
#include "memory/heap.hpp"
#include "queue/open_batch.hpp"

namespace gpurt::core {
namespace {

const char* releasingCall(MemoryKind kind) noexcept {
  if (kind == MemoryKind::Device || kind == MemoryKind::Managed) return "gpurt_mem_free";
  if (isPageLocked(kind)) return "gpurt_mem_free_host";
  return kind == MemoryKind::Registered ? "gpurt_mem_unpin" : "the host memory resource";
}

void* obtainBlock(Backend& owner, const Allocation& wanted) {
  const DeviceScope scope(owner.devices, wanted.device);
  for (bool retried = false;; retried = true) {
    try {
      return owner.memory.allocate(storageOf(wanted.kind), wanted.capacity);
    } catch (const Failure& failure) {
      if (failure.code() != GPURT_ERROR_OUT_OF_MEMORY) throw;
      const Backend* running = startedBackend();
      if (retried || running == nullptr || running->id != owner.id) {
        fail(failure.code(), "could not allocate %zu bytes of %s memory: %s", wanted.bytes,
             kindName(wanted.kind), failure.what());
      }
    }
    trimCache(backend());
  }
}

void* allocateFrom(Backend& owner, MemoryKind kind, int device, std::size_t bytes, std::size_t alignment) {
  requirePossibleSize(kind, bytes, alignment);
  if (const int arena = arenaFor(kind, device); alignment <= BaseAlignment && arena != NoArena) {
    if (void* cached = takeFromCache(arena, kind, bytes, ImmediateStream)) return cached;
    if (isOverfull(arena) && owner.memory.allowsCaching()) {
      waitForAllDevices(owner);
      evict(arena, false);
    }
  }
  return allocateAnew(owner, kind, device, bytes, alignment);
}

void waitForUsers(const Allocation& allocation) {
  if (allocation.kind == MemoryKind::Host) return;
  finishOpenBatchQuietly();
  const BatchPause finished;
  Backend& running = backend();
  if (allocation.kind != MemoryKind::Device || allocation.usedByOtherDevice)
    return waitForAllDevices(running);
  waitForDevice(running, allocation.device);
}

void releaseAfter(void* pointer, std::initializer_list<MemoryKind> accepted,
                  void (*wait)(const Allocation&)) {
  if (pointer == nullptr) return;
  Allocation* entry = nullptr;
  {
    const Lock lock(Mutex::Memory);
    entry = &claimForRelease(pointer, accepted);
  }
  Allocation allocation = *entry;
  if (allocation.kind != MemoryKind::Host && backendAbandoned()) return;
  const int arena = arenaFor(allocation);
  try {
    wait(allocation);
    bool kept = false;
    bool overfull = false;
    {
      const Lock lock(Mutex::Memory);
      kept = arena != NoArena && allocation.pointer == allocation.block &&
             allocation.capacity <= heap().limitOf(heap().arenas[arena]);
      // The entry goes first, because the vendor may hand the address to another thread at once.
      if (!kept) heap().table.erase(pointer);
      overfull = kept && putIdle(*entry);
    }
    if (overfull) evict(arena, false);
    if (kept) return;
    giveBack(allocation);
  } catch (const Failure&) {
    const Lock lock(Mutex::Memory);
    allocation.live = true;
    heap().table.insert(allocation);
    throw;
  }
  const Lock lock(Mutex::Memory);
  if (arena != NoArena) heap().arenas[arena].usedBytes -= allocation.capacity;
}

}  // namespace

void requirePossibleSize(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  if (bytes <= ImpossibleBytes && alignment <= ImpossibleBytes) return;
  fail(GPURT_ERROR_OUT_OF_MEMORY, "could not allocate %zu bytes of %s memory: no machine has that much",
       bytes, kindName(kind));
}

void* allocateAnew(Backend& owner, MemoryKind kind, int device, std::size_t bytes, std::size_t alignment) {
  Allocation wanted{nullptr, bytes, nullptr, bytes, kind, device};
  const int arena = arenaFor(wanted);
  if (arena != NoArena) openArena(owner, arena);
  if (alignment > BaseAlignment) {
    wanted.capacity += alignment - BaseAlignment;
  } else if (arena != NoArena) {
    const Lock lock(Mutex::Memory);
    wanted.capacity = heap().capacityFor(heap().arenas[arena], wanted.bytes);
  }
  wanted.block = obtainBlock(owner, wanted);
  const std::size_t padding =
      (alignment - reinterpret_cast<std::uintptr_t>(wanted.block) % alignment) % alignment;
  wanted.pointer = static_cast<char*>(wanted.block) + padding;
  const Lock lock(Mutex::Memory);
  heap().table.insert(wanted);
  if (arena != NoArena) {
    heap().arenas[arena].usedBytes += wanted.capacity;
    ++heap().misses;
  }
  return wanted.pointer;
}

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

void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment) {
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
    fail(GPURT_ERROR_INVALID_VALUE, "the alignment is %zu; it must be a power of two", alignment);
  }
  if (bytes == 0) return nullptr;
  Backend& owner = backendFor(kind);
  const int device = kind == MemoryKind::Host ? 0 : useCurrentDevice(owner.devices);
  OpenBatch* batch = kind == MemoryKind::Device && alignment <= BaseAlignment ? openBatch() : nullptr;
  if (batch != nullptr && batch->stream().device == device) return batch->allocate(bytes);
  return allocateFrom(owner, kind, device, bytes, alignment);
}

void release(void* pointer, std::initializer_list<MemoryKind> accepted) {
  OpenBatch* batch = openBatch();
  const bool mayBeTemporary =
      batch != nullptr && std::count(accepted.begin(), accepted.end(), MemoryKind::Device) != 0;
  if (!mayBeTemporary || !batch->release(pointer)) releaseAfter(pointer, accepted, waitForUsers);
}

void* allocateMapped(int device, std::size_t bytes) {
  return bytes != 0 ? allocateFrom(backend(), MemoryKind::Mapped, device, bytes, BaseAlignment) : nullptr;
}

void releaseUnused(void* pointer) {
  releaseAfter(pointer, {MemoryKind::Device, MemoryKind::Mapped}, [](const Allocation&) {});
}

void pinInPlace(void* pointer, std::size_t bytes) {
  if (bytes == 0) return;
  char* array = &required(static_cast<char*>(pointer), "pointer");
  if (bytes > ImpossibleBytes) fail(GPURT_ERROR_INVALID_VALUE, "no array has %zu bytes", bytes);
  Backend& running = backend();
  const int device = useCurrentDevice(running.devices);
  {
    const Lock lock(Mutex::Memory);
    if (const Allocation* other = heap().table.overlapping(array, bytes)) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "the array overlaps %s; only the application's own memory can be pinned, once",
           other->description().c_str());
    }
    heap().table.insert({array, bytes, array, bytes, MemoryKind::Registered, device});
  }
  try {
    running.memory.pin(array, bytes);
  } catch (const Failure&) {
    const Lock lock(Mutex::Memory);
    heap().table.erase(array);
    throw;
  }
}

}  // namespace gpurt::core
