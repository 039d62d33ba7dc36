// What is known of an address.
#include "checked/guarded_memory.hpp"
#include "heap.hpp"
#include "memory.hpp"

namespace gpurt::core {

void noteUseByOtherDevice(const void* address) {
  const Lock lock(Guarded::Memory);
  if (Allocation* allocation = heap().table.holding(address)) allocation->usedByOtherDevice = true;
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

}  // namespace gpurt::core
