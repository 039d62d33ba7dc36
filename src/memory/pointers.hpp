// What is known of an address.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "memory/allocation_table.hpp"

namespace gpurt::core {

// The allocation that holds `address`, also if it is freed and cached.
std::optional<Allocation> findAllocation(const void* address);
std::vector<Allocation> liveAllocations();

struct Pointee : Location {
  std::optional<Allocation> allocation;  // if it is gpurt's
};
// From gpurt's table, or else from the vendor.
Pointee locate(Backend& backend, const void* address);

// Refuses a range, called `name`, in a freed allocation or running past its end. False if it leaves memory
// that was pinned in place, which may be only a part of the application's array.
bool requireInside(const Allocation& holder, const char* name, const void* address, std::size_t bytes);

// On every back end.
constexpr bool loopsReach(MemoryKind kind) noexcept {
  return kind == MemoryKind::Device || kind == MemoryKind::Managed || kind == MemoryKind::Mapped;
}
// What `address` is, if a loop is known not to reach it; otherwise "".
std::string whyLoopsCannotReach(Backend& backend, const void* address);
// Whether it is one past the last byte of memory that loops reach.
bool endsReachableArray(Backend& backend, const void* address);

void labelAllocation(const void* address, const char* label);
// Does nothing unless these bytes are the whole of a live allocation. `label` may be null.
void labelWholeAllocation(const void* pointer, std::size_t bytes, const char* label);
// That of the live allocation which holds `address`, or "". It lasts until that is freed or labelled again.
const char* labelAt(const void* address) noexcept;
// Makes a plain free of that memory wait for every device, and not only for its own.
void noteUseByOtherDevice(const void* address);

}  // namespace gpurt::core
