// The emulated device's memory in checked mode. Each block lies between guard pages, with a canary in its
// slack; a device block is closed except while work uses it; and a fault in any of it is reported.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "checked/array_shape.hpp"
#include "checked/spans.hpp"
#include "memory/allocation_table.hpp"

namespace gpurt::core {

struct GuardedBlock {
  Span bytes() const noexcept { return Span::of(allocation.pointer, allocation.bytes); }
  Span pages() const noexcept { return Span::of(allocation.block, allocation.capacity); }
  // Such as: offset 12 of the 400-byte device allocation at 0x7f00, element 3.
  std::string describe(std::uintptr_t address) const;

  Allocation allocation;  // its block and capacity are the pages between the guards
  ArrayShape shape;
};

// Filled with a pattern that reads as NaN.
void* allocateBetweenGuards(MemoryKind kind, std::size_t bytes);
// The addresses stay reserved for a while, so that a later use is caught.
void releaseBetweenGuards(void* pointer);
// For a free that a stream holds. The block lives until that has run, even if it is released before.
void noteFreeQueued(const void* pointer);
void runQueuedFree(const void* pointer);

void labelBetweenGuards(const void* pointer, const char* label);
// Ignored unless the array is a whole block.
void shapeBetweenGuards(const void* pointer, ArrayShape shape);
// The block, live or freed, whose pages or guards hold the address.
std::optional<GuardedBlock> blockAround(std::uintptr_t address);

// While any of these exists, device memory opens to whichever thread touches it. That takes a fault, which
// `open` saves.
class DeviceAccess {
 public:
  DeviceAccess();
  ~DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;

  void open(const Span& memory) const;
  // Only if the block is small, so that a short loop over a large one stays cheap.
  void expectUseOf(const Span& block) const;
  // Where work has written beside a block that it used, as describe gives it; or "".
  std::string findOverrun() const;
};

// For the signal handler. Stops at a mistake, and otherwise tells whether the access can now be made.
bool resolveGuardFault(std::uintptr_t address);

}  // namespace gpurt::core
