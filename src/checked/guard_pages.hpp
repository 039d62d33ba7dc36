// The emulated device's memory in checked mode. Each block lies between guard pages, with a canary in its
// slack; device blocks are closed except during loops and copies; and a fault in any of it is reported.
#pragma once

#include <cstddef>
#include <optional>

#include "backends/backend.hpp"
#include "memory/allocation_table.hpp"

namespace gpurt::core {

// Filled with a pattern that reads as NaN.
void* allocateBetweenGuards(MemoryKind kind, std::size_t bytes);
// The addresses stay reserved for a while, so that a later use is caught.
void releaseBetweenGuards(void* pointer);
void labelBetweenGuards(const void* pointer, const char* label);
// The block, live or freed, whose pages or guards hold the address.
std::optional<Allocation> allocationBetweenGuards(const void* address);

// Opens device memory, to all threads, while any of these exists.
class DeviceAccess {
 public:
  DeviceAccess();
  ~DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
};

// Needs a DeviceAccess.
void requireCanariesIntact();

}  // namespace gpurt::core
