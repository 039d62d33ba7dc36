#include "memory/block_cache.hpp"

#include <algorithm>
#include <iterator>

namespace gpurt::core {

std::size_t BlockCache::sizeClass(std::size_t bytes) noexcept {
  std::size_t step = BaseAlignment;
  if (bytes / 16 >= step) step = std::size_t{1} << (60 - __builtin_clzll(bytes));
  return alignedUp(bytes, step);
}

void BlockCache::putIdle(Allocation& block) {
  idle_[block.capacity].push_back({&block, ++idleArrivals_});
  bytes_ += block.capacity;
}

void BlockCache::putPending(Allocation& block, const StreamIdentity& stream, Ticket ticket) {
  const auto [entry, isFirst] = pending_.try_emplace(stream.id);
  Pending& pending = entry->second;
  if (isFirst) pending.oldest = ticket;
  pending.precedesDefault = stream.precedesDefault;
  pending.lines[block.capacity].push_back({&block, ticket});
  pendingBytes_ += block.capacity;
  bytes_ += block.capacity;
}

Allocation* BlockCache::take(std::size_t capacity, StreamId stream) noexcept {
  const auto own = pending_.find(stream);
  Allocation* block = own != pending_.end() ? takeNewest(own->second.lines, capacity) : nullptr;
  if (block == nullptr) return takeNewest(idle_, capacity);
  pendingBytes_ -= capacity;
  return block;
}

Allocation* BlockCache::takeNewest(Lines& lines, std::size_t capacity) noexcept {
  const auto line = lines.find(capacity);
  if (line == lines.end() || line->second.empty()) return nullptr;
  Allocation* block = line->second.back().block;
  line->second.pop_back();
  bytes_ -= capacity;
  return block;
}

void BlockCache::settle(StreamId stream, Ticket ticket) {
  for (auto entry = pending_.begin(); entry != pending_.end();) {
    Pending& pending = entry->second;
    const bool passed = stream == entry->first || stream == EveryStream ||
                        (stream == DefaultStream && pending.precedesDefault);
    if (passed && pending.oldest <= ticket) settleLines(pending, ticket);
    entry = pending.lines.empty() ? pending_.erase(entry) : std::next(entry);
  }
}

void BlockCache::settleLines(Pending& pending, Ticket ticket) {
  for (auto line = pending.lines.begin(); line != pending.lines.end();) {
    std::deque<Entry>& entries = line->second;
    for (; !entries.empty() && entries.front().age <= ticket; entries.pop_front()) {
      idle_[line->first].push_back({entries.front().block, ++idleArrivals_});
      pendingBytes_ -= line->first;
    }
    line = entries.empty() ? pending.lines.erase(line) : std::next(line);
  }
  pending.oldest = ticket + 1;
}

std::vector<Allocation*> BlockCache::shrinkTo(std::size_t limit) {
  std::vector<Allocation*> removed;
  if (bytes_ <= limit) return removed;
  std::vector<Entry> candidates;
  for (auto line = idle_.begin(); line != idle_.end();) {
    // No more than these of one capacity can be needed.
    const std::size_t enough = std::min(line->second.size(), (bytes_ - limit) / line->first + 1);
    std::copy_n(line->second.begin(), enough, std::back_inserter(candidates));
    line = line->second.empty() ? idle_.erase(line) : std::next(line);
  }
  std::sort(candidates.begin(), candidates.end(),
            [](const Entry& a, const Entry& b) { return a.age < b.age; });
  removed.reserve(candidates.size());
  for (auto oldest = candidates.begin(); oldest != candidates.end() && bytes_ > limit; ++oldest) {
    idle_[oldest->block->capacity].pop_front();
    bytes_ -= oldest->block->capacity;
    removed.push_back(oldest->block);
  }
  return removed;
}

}  // namespace gpurt::core
