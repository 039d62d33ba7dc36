#include "block_cache.hpp"

#include <limits>
#include <utility>

namespace gpurt::core {

std::size_t BlockCache::sizeClass(std::size_t bytes) noexcept {
  std::size_t step = BaseAlignment;
  if (bytes / 16 >= step) step = std::size_t{1} << (60 - __builtin_clzll(bytes));
  return alignedUp(bytes, step);
}

void BlockCache::put(Allocation& block, std::uintptr_t stream, FreeTicket ticket) {
  blocks_.emplace(Key{stream, block.capacity, ticket}, &block);
  if (stream == NoStream) idleByAge_.emplace(ticket, block.capacity);
  bytes_ += block.capacity;
}

Allocation* BlockCache::take(std::size_t capacity, std::uintptr_t stream) noexcept {
  Allocation* pending = stream != NoStream ? takeNewest(capacity, stream) : nullptr;
  return pending != nullptr ? pending : takeNewest(capacity, NoStream);
}

Allocation* BlockCache::takeNewest(std::size_t capacity, std::uintptr_t stream) noexcept {
  auto found = blocks_.upper_bound(Key{stream, capacity, std::numeric_limits<FreeTicket>::max()});
  if (found == blocks_.begin()) return nullptr;
  --found;
  const auto [foundStream, foundCapacity, ticket] = found->first;
  if (foundStream != stream || foundCapacity != capacity) return nullptr;
  Allocation* block = found->second;
  blocks_.erase(found);
  if (stream == NoStream) idleByAge_.erase(ticket);
  bytes_ -= capacity;
  return block;
}

void BlockCache::settle(std::uintptr_t stream, FreeTicket ticket) {
  auto next = blocks_.lower_bound(Key{stream == EveryStream ? NoStream + 1 : stream, 0, 0});
  while (next != blocks_.end() && std::get<0>(next->first) <= stream) {
    const auto current = next++;
    const auto [pendingOn, capacity, freedAt] = current->first;
    if (freedAt > ticket) continue;
    idleByAge_.emplace(freedAt, capacity);
    auto node = blocks_.extract(current);
    node.key() = Key{NoStream, capacity, freedAt};
    blocks_.insert(std::move(node));
  }
}

std::vector<Allocation*> BlockCache::shrinkTo(std::size_t limit) {
  std::vector<Allocation*> removed;
  while (bytes_ > limit && !idleByAge_.empty()) {
    const auto [ticket, capacity] = *idleByAge_.begin();
    const auto oldest = blocks_.find(Key{NoStream, capacity, ticket});
    removed.push_back(oldest->second);
    blocks_.erase(oldest);
    idleByAge_.erase(idleByAge_.begin());
    bytes_ -= capacity;
  }
  return removed;
}

}  // namespace gpurt::core
