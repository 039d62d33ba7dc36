// What the cache of freed blocks keeps, and when it gives blocks back.
#include <algorithm>
#include <atomic>
#include <vector>

#include "devices.hpp"
#include "environment.hpp"
#include "heap.hpp"
#include "memory.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t Mebibyte = std::size_t{1} << 20;
constexpr std::size_t HostSideCacheLimit = 256 * Mebibyte;
constexpr std::size_t DeviceCacheLimit = 1024 * Mebibyte;
constexpr std::size_t DeviceCacheShare = 32;

std::atomic<FreeTicket> lastTicket{0};
// Lets a wait skip the lock when there is nothing to settle.
std::atomic<bool> anyPending{false};

}  // namespace

std::optional<std::size_t> limitFromEnvironment() {
  const std::optional<std::uint64_t> mebibytes =
      environmentNumber("GPURT_MEM_CACHE_MIB", ImpossibleBytes / Mebibyte);
  return mebibytes ? std::optional<std::size_t>(*mebibytes * Mebibyte) : std::nullopt;
}

std::size_t defaultLimitFor(Backend& running, int arena) {
  if (arena < 0 || !running.isGpu()) return HostSideCacheLimit;
  return std::min<std::size_t>(DeviceCacheLimit,
                               describeDevice(running, arena).total_bytes / DeviceCacheShare);
}

void putInCache(Allocation& allocation, std::uintptr_t stream) {
  Arena& arena = heap().arenas[arenaFor(allocation)];
  arena.cache.put(allocation, stream, ++lastTicket);
  arena.usedBytes -= allocation.capacity;
  if (stream != NoStream) anyPending.store(true, std::memory_order_relaxed);
}

void giveBack(const Allocation& allocation) {
  Backend& owner = backendFor(allocation.kind);
  const DeviceScope scope(owner, allocation.device);
  if (allocation.kind == MemoryKind::Registered) return owner.unpin(allocation.pointer);
  owner.release(storageOf(allocation.kind), allocation.block);
}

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

bool cacheExceedsLimit(int device) {
  const Lock lock(Guarded::Memory);
  const Arena& arena = heap().arenas[device];
  return arena.cache.bytes() > heap().limitOf(arena);
}

void setCacheLimit(std::size_t bytes) {
  // What can fail comes before what changes.
  if (startedBackend() != nullptr) waitForAllDevices(backend());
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
