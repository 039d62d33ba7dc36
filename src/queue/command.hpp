// Queued work as a value.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <variant>
#include <vector>

#include "backends/backend.hpp"
#include "base/function_ref.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

struct RecordEvent {
  void* event;
};

struct WaitForEvent {
  void* event;
};

// Gives a block back to its allocator. Unless `unused` is set, the stream's earlier work may still need it.
struct Free {
  void* block;
  void (*release)(Backend& backend, const Stream& stream, void* block, bool unused);
};

// One piece of work for one stream. At first it borrows a loop from its caller, which costs no allocation.
// Whoever wants to run it after that call has returned must make it own its arguments.
class Command {
 public:
  using Action = std::variant<Loop, Rows, Fill, Prefetch, RecordEvent, WaitForEvent, Free>;

  template <class Kind>
  Command(const Stream& where, const Kind& what) : stream(where), action(what), waits(where.isImplied()) {}
  Command(Command&&) noexcept = default;
  Command& operator=(Command&&) noexcept = default;

  // False for a loop that gives its caller a result, works on host arrays, or does not say how to copy its
  // functor. One from the headers of release 1.0 does not.
  bool canOwnArguments() const noexcept;
  // Copies a loop's description, functor, variants and names. The memory that it works on is not copied.
  void ownArguments();

  // Takes over the block that `allocate` gives, for the work to use. It is released after each run.
  void* addScratch(FunctionRef<Free()> allocate);
  void releaseScratch(Backend& backend, bool unused) noexcept {
    if (scratchCount_ != 0) releaseEachScratch(backend, unused);
  }
  // Passes that duty on, for work that has not been queued yet.
  void moveScratchTo(std::vector<Free>& blocks);

  Stream stream;
  Action action;
  // Whether submitting it waits for the stream. A Free never does.
  bool waits;
  // Whether it only waits for order's sake, and leaves the host nothing to read or to keep alive. A batch
  // then skips the wait.
  bool staysOnDevice = false;
  bool skipsWait = false;
  // Keeps the stream's workspace from being freed before the work has been queued.
  std::shared_ptr<const void> workspace;

 private:
  // A reduction takes the most: one block for each pass.
  static constexpr unsigned MostScratch = 16;

  void releaseEachScratch(Backend& backend, bool unused) noexcept;

  unsigned scratchCount_ = 0;
  std::shared_ptr<const void> ownedArguments_;
  std::array<Free, MostScratch> scratch_;
};

}  // namespace gpurt::core
