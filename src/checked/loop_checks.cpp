#include "checked/loop_checks.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>
#include <cstring>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "backends/choice.hpp"
#include "base/environment.hpp"
#include "base/process.hpp"
#include "checked/guard_pages.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {
namespace {

// The emulated device remembers a freed block for longer than the allocation table does.
std::optional<Allocation> lastAllocationAt(const void* address) {
  if (const std::optional<Allocation> holder = findAllocation(address)) return holder;
  const std::optional<GuardedBlock> block = blockAround(reinterpret_cast<std::uintptr_t>(address));
  return block ? std::optional<Allocation>(block->allocation) : std::nullopt;
}

void checkArray(Backend& backend, const char* role, const void* array, std::uint64_t bytes) {
  const std::optional<Allocation> last = lastAllocationAt(array);
  if (last && !last->live) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the %s is in %s, which has been freed; keep its owner alive until the last use", role,
         last->description().c_str());
  }
  const std::string problem = whyLoopsCannotReach(backend, array);
  if (!problem.empty()) {
    fail(GPURT_ERROR_INVALID_VALUE, "the %s is %s, which a GPU cannot reach; put it in a Buffer", role,
         problem.c_str());
  }
  const std::optional<Allocation> holder = findAllocation(array);
  if (holder && !holder->holds(array, bytes)) {
    fail(GPURT_ERROR_INVALID_VALUE, "the %s, %" PRIu64 " bytes from offset %zu, runs past the end of %s",
         role, bytes, holder->offsetOf(array), holder->description().c_str());
  }
}

// A GPU's driver also maps ranges that the host cannot read.
bool hostCanRead(std::uintptr_t address) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  if (msync(reinterpret_cast<void*>(address / page * page), 1, MS_ASYNC) != 0) return false;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return true;
  // Not through write(), whose bytes a sanitizer would check.
  const bool read = syscall(SYS_write, ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return read;
}

// What the word points to and what to do about that, if it seems to be a pointer that a GPU cannot follow.
// Otherwise "".
std::string objectionTo(Backend& backend, std::uintptr_t word) {
  // Below 4 GiB it is far more likely a count.
  if (word >> 32 == 0 || word >> 48 != 0) return "";
  const auto* address = reinterpret_cast<const char*>(word);
  const std::optional<Allocation> last = lastAllocationAt(address);
  if ((!last && !hostCanRead(word)) || whyLoopsCannotReach(backend, address).empty()) return "";
  // One past an array's last byte, unless that is only the vendor's slack before a block of gpurt's.
  if (endsReachableArray(backend, address) && (!last || findAllocation(address - 1))) return "";
  if (last && !last->live)
    return "freed memory, " + last->description() + ". Keep its owner alive until the last use";
  if (!last || last->kind == MemoryKind::Host)
    return "host memory. Capture by value, keep arrays in a Buffer, and take no function's address";
  if (last->kind == MemoryKind::Pinned || last->kind == MemoryKind::Registered) {
    return "pinned host memory, " + last->description() +
           ". That is only for copies, and loops reach mappedMemoryResource()";
  }
  // Just outside an array, as the origin of one whose indices do not start at 0 may be.
  return "";
}

enum class Subject { Functor, LowAddress, Box };

// Under Mutex::Sites.
auto& mentions() { return immortal<std::set<std::tuple<Subject, std::string, int>>>(); }

// True once for each subject and call site.
bool isFirstMention(Subject subject, const char* file, int line) {
  const Lock lock(Mutex::Sites);
  return mentions().emplace(subject, file, line).second;
}

}  // namespace

void LoopChecker::beforeSubmit(Command& command) {
  const Loop* action = std::get_if<Loop>(&command.action);
  if (action == nullptr) return;
  const gpurt_abi_loop& loop = *action->described;
  if (loop.value_bytes != 0 && loop.result_bytes == 0)
    checkArray(backend(), "result", loop.out, loop.value_bytes);
  if (loop.in_element_bytes == 0 || (loop.flags & GPURT_ABI_LOOP_HOST_ARRAYS) != 0) return;
  checkArray(backend(), "input", loop.in, loop.count * loop.in_element_bytes);
  checkArray(backend(), "output", loop.out, loop.count * loop.out_element_bytes);
}

void LoopChecker::examineStruct(const void* value, std::size_t bytes, const char* kernel) {
  warnOfHostPointers(value, bytes, kernel, 0);
}

void warnOfHostPointers(const void* functor, std::size_t bytes, const char* file, int line) {
  static const bool wanted = environmentNumber("GPURT_CHECKED_FUNCTORS", 1).value_or(1) != 0;
  for (std::size_t offset = 0; offset + sizeof(std::uintptr_t) <= bytes; offset += sizeof(std::uintptr_t)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(functor) + offset, sizeof word);
    // A program that is not position-independent has its data here. It is too like a count for a warning.
    if (word >> 32 == 0 && word >> 16 != 0 && hostCanRead(word))
      isFirstMention(Subject::LowAddress, file, line);
    const std::string objection = objectionTo(backend(), word);
    if (objection.empty()) continue;
    if (!isFirstMention(Subject::Functor, file, line) || !wanted) return;
    const std::string holder = line != 0 ? format("the functor of the loop at %s:%d", file, line)
                                         : format("a struct argument of the kernel \"%s\"", file);
    return warn(
        "%s seems to point to %s. The pointer is at its byte %zu. GPURT_CHECKED_FUNCTORS=0 silences this.",
        holder.c_str(), objection.c_str(), offset);
  }
}

bool hasShownHostPointer(const gpurt_abi_loop& loop) {
  if (loop.file == nullptr) return false;
  const Lock lock(Mutex::Sites);
  return mentions().count({Subject::Functor, loop.file, loop.line}) != 0 ||
         mentions().count({Subject::LowAddress, loop.file, loop.line}) != 0;
}

void warnOfCorners(int rank, const std::int64_t* begin, const std::int64_t* end, const char* file, int line) {
  // Only a Box2 compiles when it is given corners.
  if (rank != 2) return;
  const bool empty = begin[0] >= end[0] || begin[1] >= end[1];
  const bool fullAsCorners = begin[0] < begin[1] && end[0] < end[1];
  // A lower corner, such as {1, 1} or {0, 1}, makes at most one index of a range.
  const bool startsWithCorner = begin[0] >= end[0] || begin[0] + 1 == end[0];
  if (empty && !(fullAsCorners && startsWithCorner)) return;
  // A call site that has run indices knows the form, and stays silent from then on.
  if (!isFirstMention(Subject::Box, file, line) || !empty) return;
  warn("the loop at %s:%d runs no index, since Box2{{%" PRId64 ", %" PRId64 "}, {%" PRId64 ", %" PRId64
       "}} is empty. A box takes {begin, end} for each index. If those are corners, write Box2{{%" PRId64
       ", %" PRId64 "}, {%" PRId64 ", %" PRId64 "}}.",
       file, line, begin[0], end[0], begin[1], end[1], begin[0], begin[1], end[0], end[1]);
}

}  // namespace gpurt::core
