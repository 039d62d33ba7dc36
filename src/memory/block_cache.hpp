// The freed blocks of one device, or of page-locked memory. Bookkeeping only; the caller locks.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <vector>

#include "memory/allocation_table.hpp"
#include "queue/progress.hpp"

namespace gpurt::core {

// A block is idle, or pending on the stream that freed it: only that stream may have it until a wait has
// shown that the stream's earlier work is done. This needs no event, which would cost more than all the rest.
class BlockCache {
 public:
  // The capacity that serves a request: eight steps to each doubling, so at most an eighth is wasted.
  static std::size_t sizeClass(std::size_t bytes) noexcept;

  void putIdle(Allocation& block);
  // Tickets must rise from call to call.
  void putPending(Allocation& block, const StreamIdentity& stream, Ticket ticket);
  // The newest block of this capacity that is pending on `stream`, or else idle; or null.
  Allocation* take(std::size_t capacity, StreamId stream) noexcept;
  // Makes idle what was freed up to `ticket` on `stream`, on EveryStream, or before the DefaultStream.
  void settle(StreamId stream, Ticket ticket);
  // Removes idle blocks, oldest first, until at most `limit` bytes are held or none is idle.
  std::vector<Allocation*> shrinkTo(std::size_t limit);

  std::size_t bytes() const noexcept { return bytes_; }
  std::size_t pendingBytes() const noexcept { return pendingBytes_; }

 private:
  struct Entry {
    Allocation* block;
    std::uint64_t age;  // a pending block's ticket, or an idle one's place in line
  };
  // By capacity, each oldest first. An empty line stays for a while, since the next free will want it again.
  using Lines = std::map<std::size_t, std::deque<Entry>>;

  struct Pending {
    Lines lines;
    Ticket oldest;  // no entry is older, so that polling need not look at any
    bool precedesDefault;
  };

  Allocation* takeNewest(Lines& lines, std::size_t capacity) noexcept;
  void settleLines(Pending& pending, Ticket ticket);

  Lines idle_;
  std::map<StreamId, Pending> pending_;
  std::uint64_t idleArrivals_ = 0;
  std::size_t pendingBytes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace gpurt::core
