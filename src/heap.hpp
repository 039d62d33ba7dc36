// The state that memory.cpp, memory_cache.cpp and pointers.cpp share. Nothing else reads it.
#pragma once

#include <map>
#include <optional>

#include "backend_choice.hpp"
#include "block_cache.hpp"
#include "checked/checked.hpp"
#include "process.hpp"

namespace gpurt::core {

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

std::optional<std::size_t> limitFromEnvironment();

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

std::size_t defaultLimitFor(Backend& running, int arena);
// The lock must be held.
void putInCache(Allocation& allocation, std::uintptr_t stream);
// Returns a block to the vendor.
void giveBack(const Allocation& allocation);
// Frees idle blocks beyond the arena's limit, or all of them. One that the vendor will not take stays cached.
void evict(int arena, bool everything);
void evictFromAllArenas(Backend& running, bool everything);
void waitForAllDevices(Backend& running);

}  // namespace gpurt::core
