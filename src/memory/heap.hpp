// The state that the files of this folder share. Nothing else reads it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "backends/choice.hpp"
#include "base/environment.hpp"
#include "base/process.hpp"
#include "memory/block_cache.hpp"

namespace gpurt::core {

// No machine has this much, and below it rounding up cannot overflow.
constexpr std::size_t ImpossibleBytes = SIZE_MAX / 4;

// Each device has an arena, named by its number, and page-locked memory has one.
constexpr int PinnedArena = -1;
constexpr int NoArena = -2;

struct Arena {
  BlockCache cache;
  std::size_t defaultLimit = 0;
  bool allowsCaching = true;
  std::size_t usedBytes = 0;
};

// Mutex::Memory protects it. Vendor calls are made without the lock, since they may wait.
struct Heap {
  Heap() {
    if (const auto mebibytes = environmentNumber("GPURT_MEM_CACHE_MIB", ImpossibleBytes / Mebibyte))
      chosenLimit = *mebibytes * Mebibyte;
  }

  std::size_t limitOf(const Arena& arena) const noexcept {
    return arena.allowsCaching ? chosenLimit.value_or(arena.defaultLimit) : 0;
  }
  // A block too large to be kept is not worth rounding up.
  std::size_t capacityFor(const Arena& arena, std::size_t bytes) const noexcept {
    return bytes <= limitOf(arena) ? BlockCache::sizeClass(bytes) : bytes;
  }
  bool isOverfull(const Arena& arena) const noexcept { return arena.cache.bytes() > limitOf(arena); }

  AllocationTable table;
  std::map<int, Arena> arenas;  // made by openArena
  std::optional<std::size_t> chosenLimit;
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
};

inline Heap& heap() { return immortal<Heap>(); }

inline bool isPageLocked(MemoryKind kind) noexcept {
  return kind == MemoryKind::Pinned || kind == MemoryKind::Mapped;
}
inline MemoryKind storageOf(MemoryKind kind) noexcept {
  return isPageLocked(kind) ? MemoryKind::Pinned : kind;
}

inline int arenaFor(MemoryKind kind, int device) noexcept {
  if (isPageLocked(kind)) return PinnedArena;
  return kind == MemoryKind::Device ? device : NoArena;
}
inline int arenaFor(const Allocation& allocation) noexcept {
  return arenaFor(allocation.kind, allocation.device);
}

// The host resource works without choosing a back end.
inline Backend& backendFor(MemoryKind kind) { return kind == MemoryKind::Host ? hostBackend() : backend(); }

// From cache.cpp.

void openArena(Backend& running, int arena);
// A kept block that `stream` may use, or null.
void* takeFromCache(int arena, MemoryKind kind, std::size_t bytes, StreamId stream);
// Needs the lock. Tells whether the arena is now overfull.
bool putIdle(Allocation& allocation);
// Needs the lock. Tells whether so much is now waiting that the free should be followed by a fence.
bool putPending(Allocation& allocation, const StreamIdentity& stream);
bool isOverfull(int arena);
// Returns a block to the vendor.
void giveBack(const Allocation& allocation);
// Frees idle blocks beyond the arena's limit, or all of them. One that the vendor will not take stays cached.
void evict(int arena, bool everything);

// From allocation.cpp.

void requirePossibleSize(MemoryKind kind, std::size_t bytes, std::size_t alignment);
// Gets a block from the vendor, and enters it in the table.
void* allocateAnew(Backend& owner, MemoryKind kind, int device, std::size_t bytes, std::size_t alignment);
// Checks a free, and marks the allocation so that a second one is refused. The lock must be held.
Allocation& claimForRelease(const void* pointer, std::initializer_list<MemoryKind> accepted);

}  // namespace gpurt::core
