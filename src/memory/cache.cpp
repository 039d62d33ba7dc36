// What the cache of freed blocks keeps, and when it gives blocks back.
#include "memory/cache.hpp"

#include <algorithm>
#include <vector>

#include "backends/devices.hpp"
#include "memory/heap.hpp"

namespace gpurt::core {
namespace {

// The queue calls this only while some block is pending.
void settleFrees(int device, StreamId stream, Ticket ticket) {
  {
    const Lock lock(Mutex::Memory);
    std::map<int, Arena>& arenas = heap().arenas;
    const auto arena = arenas.find(device);
    if (arena == arenas.end()) return;
    arena->second.cache.settle(stream, ticket);
    const auto hasPending = [](const auto& any) { return any.second.cache.pendingBytes() != 0; };
    if (std::none_of(arenas.begin(), arenas.end(), hasPending)) listenToProgress(nullptr);
    if (!heap().isOverfull(arena->second)) return;
  }
  evict(device, false);
}

void evictFromAllArenas(Backend& running, bool everything) {
  for (const int device : devicesInUse(running.devices)) evict(device, everything);
  evict(PinnedArena, everything);
}

}  // namespace

void openArena(Backend& running, int arena) {
  const std::size_t limit =
      arena == PinnedArena ? HostSideCacheBytes : running.memory.defaultCacheBytes(arena);
  const Lock lock(Mutex::Memory);
  Arena& opened = heap().arenas[arena];
  opened.defaultLimit = limit;
  opened.allowsCaching = running.memory.allowsCaching();
}

void* takeFromCache(int index, MemoryKind kind, std::size_t bytes, StreamId stream) {
  const Lock lock(Mutex::Memory);
  Heap& state = heap();
  const auto found = state.arenas.find(index);
  if (found == state.arenas.end() || !found->second.allowsCaching) return nullptr;
  Arena& arena = found->second;
  Allocation* block = arena.cache.take(state.capacityFor(arena, bytes), stream);
  if (block == nullptr) return nullptr;
  block->reuseFor(bytes, kind);
  arena.usedBytes += block->capacity;
  ++state.hits;
  return block->pointer;
}

bool putIdle(Allocation& allocation) {
  Arena& arena = heap().arenas[arenaFor(allocation)];
  arena.cache.putIdle(allocation);
  arena.usedBytes -= allocation.capacity;
  return heap().isOverfull(arena);
}

bool putPending(Allocation& allocation, const StreamIdentity& stream) {
  Arena& arena = heap().arenas[arenaFor(allocation)];
  listenToProgress(settleFrees);
  arena.cache.putPending(allocation, stream, nextTicket());
  arena.usedBytes -= allocation.capacity;
  if (!arena.allowsCaching) return false;
  // Half, so that streams which nobody waits for again cannot fill the cache for good.
  return heap().isOverfull(arena) || arena.cache.pendingBytes() > heap().limitOf(arena) / 2;
}

bool isOverfull(int arena) {
  const Lock lock(Mutex::Memory);
  const auto found = heap().arenas.find(arena);
  return found != heap().arenas.end() && heap().isOverfull(found->second);
}

void giveBack(const Allocation& allocation) {
  Backend& owner = backendFor(allocation.kind);
  const DeviceScope scope(owner.devices, allocation.device);
  if (allocation.kind == MemoryKind::Registered) return owner.memory.unpin(allocation.pointer);
  owner.memory.release(storageOf(allocation.kind), allocation.block);
}

void evict(int arena, bool everything) {
  std::vector<Allocation> evicted;
  {
    const Lock lock(Mutex::Memory);
    const auto found = heap().arenas.find(arena);
    if (found == heap().arenas.end()) return;
    Arena& from = found->second;
    for (const Allocation* block : from.cache.shrinkTo(everything ? 0 : heap().limitOf(from))) {
      evicted.push_back(*block);
      heap().table.erase(evicted.back().pointer);
    }
  }
  for (; !evicted.empty(); evicted.pop_back()) {
    try {
      giveBack(evicted.back());
    } catch (const Failure&) {
      const Lock lock(Mutex::Memory);
      for (const Allocation& kept : evicted) heap().arenas[arena].cache.putIdle(heap().table.insert(kept));
      if (everything) throw;
      return;
    }
  }
}

gpurt_mem_cache_stats cacheStats() {
  Backend& running = backend();
  const int device = useCurrentDevice(running.devices);
  openArena(running, device);
  openArena(running, PinnedArena);
  const Lock lock(Mutex::Memory);
  Heap& state = heap();
  const Arena& onDevice = state.arenas[device];
  const Arena& pinned = state.arenas[PinnedArena];
  gpurt_mem_cache_stats stats{};
  stats.device_used_bytes = onDevice.usedBytes;
  stats.device_cached_bytes = onDevice.cache.bytes();
  stats.device_limit_bytes = state.limitOf(onDevice);
  stats.pinned_used_bytes = pinned.usedBytes;
  stats.pinned_cached_bytes = pinned.cache.bytes();
  stats.pinned_limit_bytes = state.limitOf(pinned);
  stats.hits = state.hits;
  stats.misses = state.misses;
  return stats;
}

std::size_t pinnedCacheLimit(Backend& running) {
  openArena(running, PinnedArena);
  const Lock lock(Mutex::Memory);
  return heap().limitOf(heap().arenas[PinnedArena]);
}

void setCacheLimit(std::size_t bytes) {
  // What can fail comes before what changes.
  Backend* running = startedBackend() != nullptr ? &backend() : nullptr;
  if (running != nullptr) waitForAllDevices(*running);
  {
    const Lock lock(Mutex::Memory);
    heap().chosenLimit = bytes;
  }
  if (running != nullptr) evictFromAllArenas(*running, false);
}

void trimCache(Backend& running) {
  waitForAllDevices(running);
  evictFromAllArenas(running, true);
}

}  // namespace gpurt::core
