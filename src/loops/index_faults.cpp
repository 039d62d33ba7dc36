#include "loops/index_faults.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <gpurt/detail/portable/box_points.hpp>
#include <gpurt/detail/portable/index_check.hpp>
#include <new>

#include "backends/call_sites.hpp"
#include "backends/host/loop.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {
namespace {

std::atomic<gpurt_abi_index_fault*> mailbox{nullptr};

// Such as "(5, -1)", or for one index "5". `change` is added to each.
std::string pointOf(const std::int64_t* indices, std::int64_t rank, std::int64_t change = 0) {
  std::string text;
  for (std::int64_t axis = 0; axis < rank && axis < GPURT_MAX_RANK; ++axis)
    text += (axis != 0 ? ", " : "") +
            std::to_string(detail::indexAt(indices[axis], static_cast<std::uint64_t>(change)));
  return rank != 1 ? '(' + text + ')' : text;
}

[[noreturn]] void abortWith(const std::string& message) {
  static std::atomic<bool> told{false};
  // The first thread's abort ends the others.
  while (told.exchange(true)) pause();
  std::fflush(stdout);
  warn("%s", message.c_str());
  std::abort();
}

}  // namespace

std::string describeIndexFault(const gpurt_abi_index_fault& fault, const gpurt_abi_loop* loop) {
  if (fault.rank == detail::WrongAxis) {
    return "an array of rank " + std::to_string(fault.end[0]) + " has no axis " +
           std::to_string(fault.index[0]) + (loop != nullptr ? ", in " + describeLoop(*loop) : "") +
           "; axes count from 0";
  }
  bool empty = false;
  for (std::int64_t axis = 0; axis < fault.rank && axis < GPURT_MAX_RANK; ++axis)
    empty = empty || fault.begin[axis] >= fault.end[axis];
  const char* label = labelAt(fault.data);
  return "index " + pointOf(fault.index, fault.rank) + " is outside the array " +
         (*label != '\0' ? format("\"%s\"", label) : format("at %p", fault.data)) +
         (empty ? ", which is empty here"
                : ", whose indices here run from " + pointOf(fault.begin, fault.rank) + " to " +
                      pointOf(fault.end, fault.rank, -1)) +
         (loop != nullptr ? ", in " + describeLoop(*loop) + "; check the loop's range against those bounds"
                          : "");
}

gpurt_abi_index_fault* indexMailbox(Backend& backend) {
  if (gpurt_abi_index_fault* known = mailbox) return known;
  const RelaxedCaptureScope relaxed(backend.streams);
  // Not through the allocation table, in which it would count as a leak.
  auto* const fresh = new (backend.memory.allocate(MemoryKind::Pinned, sizeof(gpurt_abi_index_fault)))
      gpurt_abi_index_fault{};
  gpurt_abi_index_fault* other = nullptr;
  if (mailbox.compare_exchange_strong(other, fresh)) return fresh;
  backend.memory.release(MemoryKind::Pinned, fresh);
  return other;
}

const gpurt_abi_index_fault* faultInMailbox() noexcept {
  const gpurt_abi_index_fault* fault = mailbox;
  return fault != nullptr && __atomic_load_n(&fault->rank, __ATOMIC_ACQUIRE) != 0 ? fault : nullptr;
}

void abortAtIndexFault(const gpurt_abi_index_fault& fault) {
  abortWith(describeIndexFault(fault, loopOnThisThread()));
}

void abortAtFortranFault(const char* place, const char* problem) {
  const gpurt_abi_loop* loop = loopOnThisThread();
  abortWith(
      format("%s%s. %s", problem, loop != nullptr ? (", in " + describeLoop(*loop)).c_str() : "", place));
}

}  // namespace gpurt::core
