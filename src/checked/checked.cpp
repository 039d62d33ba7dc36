#include "checked/checked.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cinttypes>
#include <cstring>
#include <set>
#include <string>
#include <utility>

#include "backend_choice.hpp"
#include "checked/guarded_memory.hpp"
#include "environment.hpp"
#include "loop.hpp"
#include "memory.hpp"
#include "process.hpp"

namespace gpurt::core {
namespace {

pid_t checkedProcess = 0;

// A bijection on [0, count): mixes the bits of the enclosing power of two until the result is in range.
class Shuffle {
 public:
  explicit Shuffle(std::uint64_t count) : count_(count), bits_(64 - __builtin_clzll(count | 3)) {
    static const std::uint64_t chosen = environmentNumber("GPURT_CHECKED_SEED", UINT64_MAX).value_or(1);
    seed_ = (chosen + 1) * Odd >> 7;
  }

  std::uint64_t operator()(std::uint64_t index) const noexcept {
    do {
      for (int round = 0; round < 3; ++round) {
        index = (index + (seed_ >> 8 * round)) * Odd & ~std::uint64_t{0} >> (64 - bits_);
        index ^= index >> bits_ / 2;
      }
    } while (index >= count_);
    return index;
  }

 private:
  static constexpr std::uint64_t Odd = 0x9e3779b97f4a7c15;
  std::uint64_t count_;
  int bits_;
  std::uint64_t seed_;
};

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
  return mapped && !isGuarded(address) && !whyLoopsCannotReach(backend, address).empty() &&
         !whyLoopsCannotReach(backend, address - 1).empty();
}

// The priority puts it after the destructors of globals when the library is linked statically.
__attribute__((destructor(101))) void listLeaks() {
  if (checkedProcess != getpid()) return;
  attempt([] {
    for (const Allocation& leaked : liveAllocations())
      warn("leak: %s was never freed", leaked.description().c_str());
  });
}

}  // namespace

bool readCheckedSwitch() noexcept {
  attempt([] { checkedProcess = environmentNumber("GPURT_CHECKED", 1).value_or(0) != 0 ? getpid() : 0; });
  return checkedProcess != 0;
}

void checkReachable(Backend& backend, const gpurt_abi_loop& loop) {
  if (loop.in_element_bytes == 0 || (loop.flags & GPURT_ABI_LOOP_HOST_ARRAYS) != 0) return;
  checkArray(backend, "input", loop.in, loop.count * loop.in_element_bytes);
  checkArray(backend, "output", loop.out, loop.count * loop.out_element_bytes);
}

void runCheckedOnHost(const gpurt_abi_loop& loop) {
  struct Shuffled {
    const gpurt_abi_loop& original;
    Shuffle place;
  } shuffled{loop, Shuffle(loop.count)};
  gpurt_abi_loop outer = loop;
  outer.identity = loop.identity != nullptr ? loop.identity : reinterpret_cast<const void*>(loop.run_range);
  outer.context = &shuffled;
  outer.run_range = [](const gpurt_abi_loop* running, std::uint64_t begin, std::uint64_t end) {
    const Shuffled& own = *static_cast<const Shuffled*>(running->context);
    for (; begin < end; ++begin) {
      const std::uint64_t index = own.place(begin);
      if (own.original.run_range(&own.original, index, index + 1) != 0) return 1;
    }
    return 0;
  };
  const DeviceAccess access;
  runOnHost(outer);
  requireCanariesIntact();
}

void warnOfHostPointers(const void* functor, std::size_t bytes, const char* file, int line) {
  static const bool wanted = environmentNumber("GPURT_CHECKED_FUNCTORS", 1).value_or(1) != 0;
  for (std::size_t offset = 0; wanted && offset + sizeof(std::uintptr_t) <= bytes;
       offset += sizeof(std::uintptr_t)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(functor) + offset, sizeof word);
    if (!seemsHostPointer(backend(), word)) continue;
    const Lock lock(Guarded::Sites);
    if (!immortal<std::set<std::pair<std::string, int>>>().emplace(file, line).second) return;
    return warn(
        "the functor of the loop at %s:%d seems to point to host memory, at its byte %zu. Capture by value, "
        "and keep arrays in a Buffer. GPURT_CHECKED_FUNCTORS=0 silences this.",
        file, line, offset);
  }
}

}  // namespace gpurt::core
