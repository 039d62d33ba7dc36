#include "checked/loop_checks.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cinttypes>
#include <cstring>
#include <set>
#include <string>
#include <utility>

#include "backends/choice.hpp"
#include "base/environment.hpp"
#include "base/process.hpp"
#include "checked/guard_pages.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {
namespace {

void checkArray(Backend& backend, const char* role, const void* array, std::uint64_t bytes) {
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

bool seemsHostPointer(Backend& backend, std::uintptr_t word) {
  // Below 4 GiB it is far more likely a count.
  if (word >> 32 == 0 || word >> 48 != 0) return false;
  const auto* address = reinterpret_cast<const char*>(word);
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const bool mapped = msync(reinterpret_cast<void*>(word / page * page), 1, MS_ASYNC) == 0;
  // The end of an array is one past its last byte.
  return mapped && !liesBetweenGuards(address) && !whyLoopsCannotReach(backend, address).empty() &&
         !whyLoopsCannotReach(backend, address - 1).empty();
}

}  // namespace

void LoopChecker::beforeSubmit(Command& command) {
  const Loop* action = std::get_if<Loop>(&command.action);
  if (action == nullptr) return;
  command.waits = true;
  const gpurt_abi_loop& loop = *action->described;
  if (loop.in_element_bytes == 0 || (loop.flags & GPURT_ABI_LOOP_HOST_ARRAYS) != 0) return;
  checkArray(backend(), "input", loop.in, loop.count * loop.in_element_bytes);
  checkArray(backend(), "output", loop.out, loop.count * loop.out_element_bytes);
}

void warnOfHostPointers(const void* functor, std::size_t bytes, const char* file, int line) {
  static const bool wanted = environmentNumber("GPURT_CHECKED_FUNCTORS", 1).value_or(1) != 0;
  for (std::size_t offset = 0; wanted && offset + sizeof(std::uintptr_t) <= bytes;
       offset += sizeof(std::uintptr_t)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(functor) + offset, sizeof word);
    if (!seemsHostPointer(backend(), word)) continue;
    const Lock lock(Mutex::Sites);
    if (!immortal<std::set<std::pair<std::string, int>>>().emplace(file, line).second) return;
    return warn(
        "the functor of the loop at %s:%d seems to point to host memory, at its byte %zu. Capture by value, "
        "and keep arrays in a Buffer. GPURT_CHECKED_FUNCTORS=0 silences this.",
        file, line, offset);
  }
}

}  // namespace gpurt::core
