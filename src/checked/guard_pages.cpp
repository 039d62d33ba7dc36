#include "checked/guard_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <iterator>
#include <map>

#include "base/process.hpp"
#include "memory/allocation_table.hpp"

namespace gpurt::core {
namespace {

// A multiple of every page size, and wide enough to catch a stencil that is a row out.
constexpr std::size_t GuardBytes = 1 << 16;
constexpr std::size_t MostFreedBlocks = 4096;

struct Block {
  Allocation allocation;  // its block and capacity are the pages between the guards

  char* pages() const noexcept { return static_cast<char*>(allocation.block); }
  bool protect(int access) const noexcept { return mprotect(pages(), allocation.capacity, access) == 0; }

  // Up to an alignment's worth on either side. Pairs of its bytes read as NaN too.
  template <class Visit>
  void forEachCanaryByte(const Visit& visit) const {
    const auto canary = [](const char* at) {
      return reinterpret_cast<std::uintptr_t>(at) % 2 == 0 ? '\xfe' : '\xff';
    };
    for (char* at = allocation.pointer + allocation.bytes; at < pages() + allocation.capacity; ++at)
      visit(at, canary(at));
    for (char* at = allocation.pointer; at > pages() && at > allocation.pointer - BaseAlignment; --at)
      visit(at - 1, canary(at - 1));
  }
};

// Under Mutex::GuardPages.
struct Blocks {
  std::map<const char*, Block> byStart;  // of the first guard
  std::deque<const char*> freed;
  int openers = 0;
  bool watching = false;
  struct sigaction earlierHandler{};

  Block* around(const void* address) noexcept {
    const auto* at = static_cast<const char*>(address);
    const auto after = byStart.upper_bound(at);
    if (after == byStart.begin()) return nullptr;
    Block& block = std::prev(after)->second;
    return at < block.pages() + block.allocation.capacity + GuardBytes ? &block : nullptr;
  }

  void protectDevice(int access) const noexcept {
    for (const auto& [start, block] : byStart) {
      if (block.allocation.live && block.allocation.kind == MemoryKind::Device) block.protect(access);
    }
  }
};

Blocks& blocks() { return immortal<Blocks>(); }

void passOn(int signal, siginfo_t* fault, void* context) {
  const struct sigaction& earlier = blocks().earlierHandler;
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) {
    return (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, fault, context)
                                                : earlier.sa_handler(signal);
  }
  sigaction(signal, &earlier, nullptr);
  raise(signal);
}

// A fault in our pages ends the process, so what is called after that need not be safe to return from.
void onFault(int signal, siginfo_t* fault, void* context) {
  std::mutex& mutex = mutexFor(Mutex::GuardPages);
  bool locked = false;
  for (int tries = 0; tries < 1000 && !(locked = mutex.try_lock()); ++tries) usleep(1000);
  const Block* block = fault->si_code > 0 ? blocks().around(fault->si_addr) : nullptr;
  if (block == nullptr) {
    if (locked) mutex.unlock();
    return passOn(signal, fault, context);
  }
  const Allocation& allocation = block->allocation;
  const std::ptrdiff_t offset = static_cast<char*>(fault->si_addr) - allocation.pointer;
  const char* mistake = "host access to device memory";
  const char* remedy = "Copy it with download or gpurt_memcpy, or use managed memory.";
  if (!allocation.live) {
    mistake = "use after free";
    remedy = "Keep its owner alive until the last use.";
  } else if (offset < 0 || static_cast<std::size_t>(offset) >= allocation.bytes) {
    mistake = "access out of bounds";
    remedy = "Check the loop's range against the allocation's size.";
  }
  warn("%s: offset %td of %s. %s", mistake, offset, allocation.description().c_str(), remedy);
  std::abort();
}

void watchFaults(Blocks& all) {
  if (std::exchange(all.watching, true)) return;
  struct sigaction ours{};
  ours.sa_sigaction = onFault;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &ours, &all.earlierHandler);
}

}  // namespace

void* allocateBetweenGuards(MemoryKind kind, std::size_t bytes) {
  const std::size_t capacity = alignedUp(bytes, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)));
  void* start = mmap(nullptr, capacity + 2 * GuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail(GPURT_ERROR_OUT_OF_MEMORY, "the system refused the memory");
  char* pages = static_cast<char*>(start) + GuardBytes;
  const Block block{{pages + capacity - alignedUp(bytes), bytes, pages, capacity, kind}};
  if (!block.protect(PROT_READ | PROT_WRITE)) {
    munmap(start, capacity + 2 * GuardBytes);
    fail(GPURT_ERROR_OUT_OF_MEMORY,
         "the system refused the memory, or in checked mode one more mapping (vm.max_map_count)");
  }
  std::memset(block.allocation.pointer, 0xff, bytes);
  block.forEachCanaryByte([](char* at, char canary) { *at = canary; });

  const Lock lock(Mutex::GuardPages);
  Blocks& all = blocks();
  watchFaults(all);
  all.byStart.emplace(static_cast<char*>(start), block);
  if (kind == MemoryKind::Device && all.openers == 0) block.protect(PROT_NONE);
  return block.allocation.pointer;
}

void releaseBetweenGuards(void* pointer) {
  const Lock lock(Mutex::GuardPages);
  Blocks& all = blocks();
  Block& block = *all.around(pointer);
  block.allocation.live = false;
  block.protect(PROT_NONE);
  madvise(block.pages(), block.allocation.capacity, MADV_DONTNEED);
  all.freed.push_back(block.pages() - GuardBytes);
  if (all.freed.size() <= MostFreedBlocks) return;
  const Block oldest = all.byStart.extract(all.freed.front()).mapped();
  all.freed.pop_front();
  munmap(oldest.pages() - GuardBytes, oldest.allocation.capacity + 2 * GuardBytes);
}

void labelBetweenGuards(const void* pointer, const char* label) {
  const Lock lock(Mutex::GuardPages);
  if (Block* block = blocks().around(pointer)) block->allocation.setLabel(label);
}

std::optional<Allocation> allocationBetweenGuards(const void* address) {
  const Lock lock(Mutex::GuardPages);
  const Block* block = blocks().around(address);
  return block != nullptr ? std::optional<Allocation>(block->allocation) : std::nullopt;
}

DeviceAccess::DeviceAccess() {
  const Lock lock(Mutex::GuardPages);
  if (blocks().openers++ == 0) blocks().protectDevice(PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
  const Lock lock(Mutex::GuardPages);
  if (--blocks().openers == 0) blocks().protectDevice(PROT_NONE);
}

void requireCanariesIntact() {
  const Lock lock(Mutex::GuardPages);
  for (const auto& entry : blocks().byStart) {
    const Allocation& allocation = entry.second.allocation;
    if (!allocation.live) continue;
    const char* first = nullptr;
    entry.second.forEachCanaryByte([&](char* at, char canary) {
      if (*at == canary) return;
      if (first == nullptr) first = at;
      *at = canary;
    });
    if (first == nullptr) continue;
    fail(GPURT_ERROR_INVALID_VALUE,
         "write out of bounds: offset %td of %s; check the loop's range against its size",
         first - allocation.pointer, allocation.description().c_str());
  }
}

}  // namespace gpurt::core
