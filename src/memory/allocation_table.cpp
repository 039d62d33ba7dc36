#include "memory/allocation_table.hpp"

#include <cstdio>
#include <iterator>

namespace gpurt::core {
namespace {

std::uintptr_t key(const void* address) noexcept { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

const char* kindName(MemoryKind kind) noexcept {
  switch (kind) {
    case MemoryKind::Device:
      return "device";
    case MemoryKind::Managed:
      return "managed";
    case MemoryKind::Pinned:
      return "pinned";
    case MemoryKind::Mapped:
      return "mapped";
    case MemoryKind::Registered:
      return "pinned-in-place";
    case MemoryKind::Host:
    case MemoryKind::Unknown:
      break;
  }
  return "host";
}

void Allocation::setLabel(const char* text) noexcept { std::snprintf(label, sizeof label, "%s", text); }

std::string Allocation::description() const {
  const std::string named = label[0] != 0 ? format(" \"%s\"", label) : "";
  return format("the %zu-byte %s allocation%s at %p", bytes, kindName(kind), named.c_str(),
                static_cast<void*>(pointer));
}

Allocation& AllocationTable::insert(const Allocation& allocation) {
  return byAddress_.insert_or_assign(key(allocation.pointer), allocation).first->second;
}

void AllocationTable::erase(const void* pointer) { byAddress_.erase(key(pointer)); }

Allocation* AllocationTable::holding(const void* address) noexcept {
  const auto after = byAddress_.upper_bound(key(address));
  if (after == byAddress_.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return allocation.offsetOf(address) < allocation.reach() ? &allocation : nullptr;
}

Allocation* AllocationTable::overlapping(const void* address, std::size_t bytes) noexcept {
  if (Allocation* allocation = holding(address)) return allocation;
  const auto after = byAddress_.upper_bound(key(address));
  return after != byAddress_.end() && after->first - key(address) < bytes ? &after->second : nullptr;
}

}  // namespace gpurt::core
