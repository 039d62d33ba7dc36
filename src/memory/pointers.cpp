#include "memory/pointers.hpp"

#include "memory/heap.hpp"

namespace gpurt::core {

void noteUseByOtherDevice(const void* address) {
  const Lock lock(Mutex::Memory);
  if (Allocation* allocation = heap().table.holding(address)) allocation->usedByOtherDevice = true;
}

std::optional<Allocation> findAllocation(const void* address) {
  const Lock lock(Mutex::Memory);
  const Allocation* allocation = heap().table.holding(address);
  return allocation != nullptr ? std::optional<Allocation>(*allocation) : std::nullopt;
}

std::vector<Allocation> liveAllocations() {
  std::vector<Allocation> live;
  const Lock lock(Mutex::Memory);
  heap().table.forEach([&](const Allocation& allocation) {
    if (allocation.live) live.push_back(allocation);
  });
  return live;
}

void labelAllocation(const void* address, const char* label) {
  if (address == nullptr) return;
  const Lock lock(Mutex::Memory);
  Allocation* allocation = heap().table.holding(address);
  if (allocation == nullptr || !allocation->live)
    fail(GPURT_ERROR_INVALID_VALUE, "%p is in no live allocation of gpurt's", address);
  allocation->setLabel(label);
  if (Backend* running = startedBackend()) running->memory.label(address, label);
}

void labelWholeAllocation(const void* pointer, std::size_t bytes, const char* label) {
  const std::optional<Allocation> holder = findAllocation(pointer);
  if (holder && holder->live && holder->pointer == pointer && holder->bytes == bytes)
    labelAllocation(pointer, std::string(label != nullptr ? label : "").c_str());
}

const char* labelAt(const void* address) noexcept {
  const Lock lock(Mutex::Memory);
  const Allocation* allocation = heap().table.holding(address);
  return allocation != nullptr && allocation->live ? allocation->label : "";
}

Pointee locate(Backend& backend, const void* address) {
  const std::optional<Allocation> holder = findAllocation(address);
  return {holder ? Location{holder->kind, holder->device} : backend.memory.locate(address), holder};
}

bool requireInside(const Allocation& holder, const char* name, const void* address, std::size_t bytes) {
  if (!holder.live)
    fail(GPURT_ERROR_INVALID_VALUE, "`%s` is in %s, which has been freed", name,
         holder.description().c_str());
  if (holder.holds(address, bytes)) return true;
  if (holder.kind == MemoryKind::Registered) return false;
  fail(GPURT_ERROR_INVALID_VALUE, "`%s` is in %s, and %zu bytes from offset %zu run past its end", name,
       holder.description().c_str(), bytes, holder.offsetOf(address));
}

std::string whyLoopsCannotReach(Backend& backend, const void* address) {
  const Pointee pointee = locate(backend, address);
  const std::optional<Allocation>& holder = pointee.allocation;
  if (!holder) {
    const bool reached = pointee.kind == MemoryKind::Unknown ? backend.memory.loopsMayReachUnknown()
                                                             : loopsReach(pointee.kind);
    if (reached) return "";
    if (pointee.kind == MemoryKind::Registered)
      return format("registered host memory (%p) that the device knows by another address", address);
    const std::string freed = backend.memory.describeFreed(address);
    return freed.empty() ? format("ordinary host memory (%p)", address)
                         : "in " + freed + ", which has been freed";
  }
  if (!holder->live) return "in " + holder->description() + ", which has been freed";
  return loopsReach(holder->kind) ? "" : "in " + holder->description();
}

bool endsReachableArray(Backend& backend, const void* address) {
  const Pointee last = locate(backend, static_cast<const char*>(address) - 1);
  const std::optional<Allocation>& holder = last.allocation;
  return loopsReach(last.kind) && (!holder || (holder->live && holder->offsetOf(address) == holder->bytes));
}

}  // namespace gpurt::core
