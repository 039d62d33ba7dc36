// The freed blocks of one device, or of page-locked memory. Bookkeeping only; the caller locks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "allocation_table.hpp"

namespace gpurt::core {

// Frees are numbered, so that a wait vouches only for those that came before it.
using FreeTicket = std::uint64_t;
constexpr std::uintptr_t NoStream = 0;
constexpr std::uintptr_t EveryStream = ~std::uintptr_t{0};

// A block is idle, or pending on the stream that freed it: only that stream may have it until a wait has
// shown that the stream's earlier work is done. This needs no event, which would cost more than all the rest.
class BlockCache {
 public:
  // The capacity that serves a request: eight steps to each doubling, so at most an eighth is wasted.
  static std::size_t sizeClass(std::size_t bytes) noexcept;

  void put(Allocation& block, std::uintptr_t stream, FreeTicket ticket);
  Allocation* take(std::size_t capacity, std::uintptr_t stream) noexcept;
  // Makes idle what `stream` freed up to `ticket`.
  void settle(std::uintptr_t stream, FreeTicket ticket);
  // Removes idle blocks, oldest first, until at most `limit` bytes are held or none is idle.
  std::vector<Allocation*> shrinkTo(std::size_t limit);

  std::size_t bytes() const noexcept { return bytes_; }
  std::size_t pendingBlocks() const noexcept { return blocks_.size() - idleByAge_.size(); }

 private:
  using Key = std::tuple<std::uintptr_t, std::size_t, FreeTicket>;  // stream, capacity, ticket

  Allocation* takeNewest(std::size_t capacity, std::uintptr_t stream) noexcept;

  std::map<Key, Allocation*> blocks_;
  std::map<FreeTicket, std::size_t> idleByAge_;  // to capacity
  std::size_t bytes_ = 0;
};

}  // namespace gpurt::core
