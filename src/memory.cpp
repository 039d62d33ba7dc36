#include "memory.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <vector>

#include "backend_choice.hpp"
#include "checked/checked.hpp"
#include "checked/guarded_memory.hpp"
#include "devices.hpp"
#include "environment.hpp"
#include "process.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t Mebibyte = std::size_t{1} << 20;
constexpr std::size_t HostSideCacheLimit = 256 * Mebibyte;
constexpr std::size_t DeviceCacheLimit = 1024 * Mebibyte;
constexpr std::size_t DeviceCacheShare = 32;
// No machine has this much, and below it rounding up cannot overflow.
constexpr std::size_t ImpossibleBytes = SIZE_MAX / 4;

// Each device has an arena, named by its number, and page-locked memory has one.
constexpr int PinnedArena = -1;
constexpr int NoArena = -2;

struct Arena {
  BlockCache cache;
  std::size_t defaultLimit = 0;
  std::size_t usedBytes = 0;
};

std::optional<std::size_t> limitFromEnvironment() {
  const std::optional<std::uint64_t> mebibytes =
      environmentNumber("GPURT_MEM_CACHE_MIB", ImpossibleBytes / Mebibyte);
  return mebibytes ? std::optional<std::size_t>(*mebibytes * Mebibyte) : std::nullopt;
}

// Guarded::Memory protects it. Vendor calls are made without the lock, since they may wait.
struct Heap {
  AllocationTable table;
  std::map<int, Arena> arenas;
  std::optional<std::size_t> chosenLimit = limitFromEnvironment();
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;

  // In checked mode the emulated device keeps nothing, so that every block has guards of its own.
  std::size_t limitOr(std::size_t usual) const noexcept {
    const bool guarded = checked() && startedBackend() != nullptr && !startedBackend()->isGpu();
    return guarded ? 0 : chosenLimit.value_or(usual);
  }
  std::size_t limitOf(const Arena& arena) const noexcept { return limitOr(arena.defaultLimit); }
};

Heap& heap() { return immortal<Heap>(); }

std::atomic<FreeTicket> lastTicket{0};
// Lets a wait skip the lock when there is nothing to settle.
std::atomic<bool> anyPending{false};

bool isPageLocked(MemoryKind kind) noexcept {
  return kind == MemoryKind::Pinned || kind == MemoryKind::Mapped;
}
MemoryKind storageOf(MemoryKind kind) noexcept { return isPageLocked(kind) ? MemoryKind::Pinned : kind; }

int arenaFor(MemoryKind kind, int device) noexcept {
  if (isPageLocked(kind)) return PinnedArena;
  return kind == MemoryKind::Device ? device : NoArena;
}

int arenaFor(const Allocation& allocation) noexcept { return arenaFor(allocation.kind, allocation.device); }

std::size_t defaultLimitFor(Backend& running, int arena) {
  if (arena < 0 || !running.isGpu()) return HostSideCacheLimit;
  return std::min<std::size_t>(DeviceCacheLimit,
                               describeDevice(running, arena).total_bytes / DeviceCacheShare);
}

// The host resource works without choosing a back end.
Backend& backendFor(MemoryKind kind) { return kind == MemoryKind::Host ? hostBackend() : backend(); }

const char* releasingCall(MemoryKind kind) noexcept {
  if (kind == MemoryKind::Device || kind == MemoryKind::Managed) return "gpurt_mem_free";
  if (isPageLocked(kind)) return "gpurt_mem_free_host";
  return kind == MemoryKind::Registered ? "gpurt_mem_unpin" : "the host memory resource";
}

void giveBack(const Allocation& allocation) {
  Backend& owner = backendFor(allocation.kind);
  const DeviceScope scope(owner, allocation.device);
  if (allocation.kind == MemoryKind::Registered) return owner.unpin(allocation.pointer);
  owner.release(storageOf(allocation.kind), allocation.block, allocation.capacity);
}

// Frees idle blocks beyond the arena's limit, or all of them. One that the vendor will not take stays cached.
void evict(int arena, bool everything) {
  std::vector<Allocation> evicted;
  {
    const Lock lock(Guarded::Memory);
    Arena& from = heap().arenas[arena];
    for (const Allocation* block : from.cache.shrinkTo(everything ? 0 : heap().limitOf(from))) {
      evicted.push_back(*block);
      heap().table.erase(evicted.back().pointer);
    }
  }
  for (; !evicted.empty(); evicted.pop_back()) {
    try {
      giveBack(evicted.back());
    } catch (const Failure&) {
      const Lock lock(Guarded::Memory);
      for (const Allocation& kept : evicted) {
        heap().arenas[arena].cache.put(heap().table.insert(kept), NoStream, ++lastTicket);
      }
      if (everything) throw;
      return;
    }
  }
}

void waitForAllDevices(Backend& running) {
  for (const int device : devicesInUse(running)) {
    const DeviceScope scope(running, device);
    waitForDevice(running, device);
  }
}

void evictFromAllArenas(Backend& running, bool everything) {
  waitForAllDevices(running);
  for (const int device : devicesInUse(running)) evict(device, everything);
  evict(PinnedArena, everything);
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

// The lock must be held.
void putInCache(Allocation& allocation, std::uintptr_t stream) {
  Arena& arena = heap().arenas[arenaFor(allocation)];
  arena.cache.put(allocation, stream, ++lastTicket);
  arena.usedBytes -= allocation.capacity;
  if (stream != NoStream) anyPending.store(true, std::memory_order_relaxed);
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

void noteUseByOtherDevice(const void* address) {
  const Lock lock(Guarded::Memory);
  if (Allocation* allocation = heap().table.holding(address)) allocation->usedByOtherDevice = true;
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
  const Lock lock(Guarded::Memory);
  Allocation& allocation = claimForRelease(pointer, {MemoryKind::Device});
  if (allocation.device != stream.device) {
    allocation.live = true;
    fail(GPURT_ERROR_INVALID_VALUE, "%s is on device %d and the stream on device %d",
         allocation.description().c_str(), allocation.device, stream.device);
  }
  if (allocation.pointer != allocation.block) {
    allocation.live = true;
    fail(GPURT_ERROR_INVALID_VALUE, "%s came from a memory resource; return it there",
         allocation.description().c_str());
  }
  putInCache(allocation, stream.id);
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

std::optional<Allocation> findAllocation(const void* address) {
  const Lock lock(Guarded::Memory);
  const Allocation* allocation = heap().table.holding(address);
  return allocation != nullptr ? std::optional<Allocation>(*allocation) : std::nullopt;
}

std::vector<Allocation> liveAllocations() {
  std::vector<Allocation> live;
  const Lock lock(Guarded::Memory);
  heap().table.forEach([&](const Allocation& allocation) {
    if (allocation.live) live.push_back(allocation);
  });
  return live;
}

void labelAllocation(const void* address, const char* label) {
  if (address == nullptr) return;
  const Lock lock(Guarded::Memory);
  Allocation* allocation = heap().table.holding(address);
  if (allocation == nullptr || !allocation->live)
    fail(GPURT_ERROR_INVALID_VALUE, "%p is in no live allocation of gpurt's", address);
  allocation->setLabel(label);
  if (checked()) labelGuarded(address, label);
}

std::string whyLoopsCannotReach(Backend& backend, const void* address) {
  const std::optional<Allocation> holder = findAllocation(address);
  if (!holder) {
    const bool onHost = backend.isGpu() ? backend.locate(address).kind == MemoryKind::Host : checked();
    return onHost ? format("ordinary host memory (%p)", address) : "";
  }
  if (!holder->live) return "in " + holder->description() + ", which has been freed";
  const MemoryKind kind = holder->kind;
  return kind == MemoryKind::Device || kind == MemoryKind::Managed || kind == MemoryKind::Mapped
             ? ""
             : "in " + holder->description();
}

FreeTicket lastFreeTicket() noexcept { return lastTicket.load(); }

void settleFrees(int device, std::uintptr_t stream, FreeTicket ticket) {
  if (!anyPending.load(std::memory_order_relaxed)) return;
  {
    const Lock lock(Guarded::Memory);
    std::map<int, Arena>& arenas = heap().arenas;
    arenas[device].cache.settle(stream, ticket);
    anyPending = std::any_of(arenas.begin(), arenas.end(),
                             [](const auto& arena) { return arena.second.cache.pendingBlocks() != 0; });
  }
  evict(device, false);
}

gpurt_mem_cache_stats cacheStats() {
  Backend& running = backend();
  const int device = useCurrentDevice(running);
  const std::size_t deviceLimit = defaultLimitFor(running, device);
  const Lock lock(Guarded::Memory);
  Heap& state = heap();
  const Arena& onDevice = state.arenas[device];
  const Arena& pinned = state.arenas[PinnedArena];
  return {sizeof(gpurt_mem_cache_stats),
          0,
          onDevice.usedBytes,
          onDevice.cache.bytes(),
          state.limitOr(deviceLimit),
          pinned.usedBytes,
          pinned.cache.bytes(),
          state.limitOr(HostSideCacheLimit),
          state.hits,
          state.misses};
}

std::size_t pinnedCacheLimit() {
  const Lock lock(Guarded::Memory);
  return heap().limitOr(HostSideCacheLimit);
}

void setCacheLimit(std::size_t bytes) {
  {
    const Lock lock(Guarded::Memory);
    heap().chosenLimit = bytes;
  }
  if (startedBackend() != nullptr) evictFromAllArenas(backend(), false);
}

void trimCache() {
  if (startedBackend() != nullptr) evictFromAllArenas(backend(), true);
}

}  // namespace gpurt::core
