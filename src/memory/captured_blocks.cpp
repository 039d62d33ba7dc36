#include "memory/captured_blocks.hpp"

#include <map>
#include <tuple>

#include "memory/heap.hpp"

namespace gpurt::core {
namespace {

// A capture can span several streams, whose work is not ordered.
using Key = std::tuple<Capture, int, StreamId, bool>;
// Each capture's blocks by capacity. Under Mutex::Memory.
using Captures = std::map<Key, std::multimap<std::size_t, Allocation*>>;

Key keyOf(const Stream& stream, Capture capture) {
  return {capture, stream.device, stream.identity.id, stream.identity.precedesDefault};
}

// On a thread of the vendor's, which must not be called back.
void returnToCache(void* entry) {
  attempt([&] {
    const Lock lock(Mutex::Memory);
    const auto ended = immortal<Captures>().extract(static_cast<Captures::value_type*>(entry)->first);
    // Work from before the capture may still be using them.
    const auto [capture, device, stream, precedesDefault] = ended.key();
    for (const auto& [capacity, block] : ended.mapped()) putPending(*block, {stream, precedesDefault, false});
  });
}

}  // namespace

void keepForCapture(Backend& backend, const Stream& stream, Capture capture, Allocation& block) {
  Captures::value_type* entry = nullptr;
  {
    const Lock lock(Mutex::Memory);
    const auto [found, isNew] = immortal<Captures>().try_emplace(keyOf(stream, capture));
    found->second.emplace(block.capacity, &block);
    if (!isNew) return;
    entry = &*found;
  }
  backend.streams.afterCapturedGraph(stream.native, returnToCache, entry);
}

void* takeFromCapture(const Stream& stream, Capture capture, std::size_t bytes) {
  const Lock lock(Mutex::Memory);
  const auto found = immortal<Captures>().find(keyOf(stream, capture));
  if (found == immortal<Captures>().end()) return nullptr;
  const auto fitting = found->second.lower_bound(bytes);
  if (fitting == found->second.end()) return nullptr;
  Allocation* block = found->second.extract(fitting).mapped();
  block->reuseFor(bytes, MemoryKind::Device);
  ++heap().hits;
  return block->pointer;
}

}  // namespace gpurt::core
