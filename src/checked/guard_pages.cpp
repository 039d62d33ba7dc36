#include "checked/guard_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <iterator>
#include <map>
#include <utility>

#include "base/process.hpp"
#include "checked/findings.hpp"
#include "checked/signals.hpp"
#include "checked/work_names.hpp"

namespace gpurt::core {
namespace {

// A multiple of every page size, and wide enough to catch a stencil that is a row out.
constexpr std::size_t GuardBytes = 1 << 16;
constexpr std::size_t MostFreedBlocks = 4096;
// A large block opens in pieces. Each takes a mapping of its own.
constexpr std::size_t SmallestPiece = Mebibyte;
constexpr std::size_t MostPieces = 1024;
constexpr int Open = PROT_READ | PROT_WRITE;

// Pairs of its bytes read as NaN too.
char canaryAt(std::uintptr_t address) noexcept { return address % 2 == 0 ? '\xfe' : '\xff'; }

struct Block : GuardedBlock {
  bool onDevice() const noexcept { return allocation.kind == MemoryKind::Device; }
  // Up to an alignment's worth on either side.
  Span slackAfter() const noexcept { return {bytes().end, pages().end}; }
  Span slackBefore() const noexcept {
    return {std::max(pages().begin, bytes().begin - BaseAlignment), bytes().begin};
  }

  void open(const Span& memory) {
    isUsed = true;
    const Span opened{std::max(memory.begin, pages().begin), std::min(memory.end, pages().end)};
    if (opened.begin >= opened.end) return;
    if (onDevice() && !protect(pagesAround(opened), Open))
      stopWith("the system refused checked mode one more mapping. Raise vm.max_map_count.");
    startIsOpen = startIsOpen || pagesAround(opened).begin == pages().begin;
    endIsOpen = endIsOpen || pagesAround(opened).end == pages().end;
  }

  // Mends the canaries, so that an overrun is reported once.
  std::string findOverrun() const {
    std::uintptr_t found = 0;
    const auto check = [&](std::uintptr_t at) {
      if (std::exchange(*reinterpret_cast<char*>(at), canaryAt(at)) != canaryAt(at) && found == 0) found = at;
    };
    for (std::uintptr_t at = slackAfter().begin; endIsOpen && at < slackAfter().end; ++at) check(at);
    for (std::uintptr_t at = slackBefore().end; startIsOpen && at > slackBefore().begin; --at) check(at - 1);
    return found != 0 ? describe(found) : "";
  }

  // By work, since the last moment at which none was running.
  bool isUsed = false;
  bool startIsOpen = false;
  bool endIsOpen = false;
  bool isReleased = false;
  bool hasFreeQueued = false;
};

// Under Mutex::GuardPages.
struct Blocks {
  std::map<std::uintptr_t, Block> byStart;  // of the first guard
  std::deque<std::uintptr_t> freed;
  std::vector<Block*> used;
  int openers = 0;
  bool opensEverything = false;

  Block* around(std::uintptr_t address) noexcept {
    const auto after = byStart.upper_bound(address);
    if (after == byStart.begin()) return nullptr;
    Block& block = std::prev(after)->second;
    return address < block.pages().end + GuardBytes ? &block : nullptr;
  }
  Block* around(const void* address) noexcept { return around(reinterpret_cast<std::uintptr_t>(address)); }

  void use(Block* block, const Span& memory) {
    if (block == nullptr || !block->allocation.live) return;
    if (!block->isUsed) used.push_back(block);
    block->open(memory);
  }

  void kill(Block& block) {
    // Work may have reached it by a way that nothing showed, and the host may have too.
    block.startIsOpen = block.endIsOpen = !block.onDevice();
    if (const std::string place = block.findOverrun(); !place.empty())
      stopWith("write out of bounds, found when the memory was freed: " + place + ".");
    block.allocation.live = false;
    if (block.isUsed) used.erase(std::find(used.begin(), used.end(), &block));
    // Fresh pages merge with the guards, so a freed block takes no mapping of its own.
    if (mmap(block.allocation.block, block.allocation.capacity, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
      protect(block.pages(), PROT_NONE);
    }
  }

  void retire(const Block& block) {
    freed.push_back(block.pages().begin - GuardBytes);
    if (freed.size() <= MostFreedBlocks) return;
    const std::uintptr_t oldest = freed.front();
    freed.pop_front();
    munmap(reinterpret_cast<void*>(oldest), byStart.extract(oldest).mapped().pages().size() + 2 * GuardBytes);
  }
};

Blocks& blocks() { return immortal<Blocks>(); }

[[noreturn]] void report(const char* mistake, const Block& block, std::uintptr_t address,
                         const char* remedy) {
  const gpurt_abi_loop* loop = runningWork();
  const std::string where = loop != nullptr ? ", in " + describeLoop(*loop) : "";
  stopWith(format("%s: %s%s. %s", mistake, block.describe(address).c_str(), where.c_str(), remedy));
}

}  // namespace

std::string GuardedBlock::describe(std::uintptr_t address) const {
  const auto offset = static_cast<std::ptrdiff_t>(address - bytes().begin);
  const std::string element = shape.elementAt(offset);
  return format("offset %td of %s%s%s", offset, allocation.description().c_str(), element.empty() ? "" : ", ",
                element.c_str());
}

void* allocateBetweenGuards(MemoryKind kind, std::size_t bytes) {
  const std::size_t capacity = alignedUp(bytes, pageBytes());
  void* start = mmap(nullptr, capacity + 2 * GuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail(GPURT_ERROR_OUT_OF_MEMORY, "the system refused the memory");
  char* pages = static_cast<char*>(start) + GuardBytes;
  Block block;
  block.allocation = {pages + capacity - alignedUp(bytes), bytes, pages, capacity, kind};
  if (!protect(block.pages(), Open)) {
    munmap(start, capacity + 2 * GuardBytes);
    fail(GPURT_ERROR_OUT_OF_MEMORY,
         "the system refused the memory, or in checked mode one more mapping (vm.max_map_count)");
  }
  std::memset(block.allocation.pointer, 0xff, bytes);
  for (const Span& slack : {block.slackBefore(), block.slackAfter()}) {
    for (std::uintptr_t at = slack.begin; at < slack.end; ++at) *reinterpret_cast<char*>(at) = canaryAt(at);
  }
  if (block.onDevice()) protect(block.pages(), PROT_NONE);

  watchFaults();
  const Lock lock(Mutex::GuardPages);
  Blocks& all = blocks();
  Block& added = all.byStart.emplace(reinterpret_cast<std::uintptr_t>(start), block).first->second;
  if (all.opensEverything) all.use(&added, added.pages());
  return added.allocation.pointer;
}

void releaseBetweenGuards(void* pointer) {
  const Lock lock(Mutex::GuardPages);
  Block& block = *blocks().around(pointer);
  block.isReleased = true;
  if (block.hasFreeQueued) return;
  if (block.allocation.live) blocks().kill(block);
  blocks().retire(block);
}

void noteFreeQueued(const void* pointer) {
  const Lock lock(Mutex::GuardPages);
  blocks().around(pointer)->hasFreeQueued = true;
}

void runQueuedFree(const void* pointer) {
  const Lock lock(Mutex::GuardPages);
  Block& block = *blocks().around(pointer);
  block.hasFreeQueued = false;
  blocks().kill(block);
  if (block.isReleased) blocks().retire(block);
}

void labelBetweenGuards(const void* pointer, const char* label) {
  const std::string text = label;  // it may lie in watched memory
  const Lock lock(Mutex::GuardPages);
  if (Block* block = blocks().around(pointer)) block->allocation.setLabel(text.c_str());
}

void shapeBetweenGuards(const void* pointer, ArrayShape shape) {
  const Lock lock(Mutex::GuardPages);
  Block* block = blocks().around(pointer);
  if (block != nullptr && block->allocation.pointer == pointer) block->shape = std::move(shape);
}

std::optional<GuardedBlock> blockAround(std::uintptr_t address) {
  const Lock lock(Mutex::GuardPages);
  const Block* block = blocks().around(address);
  return block != nullptr ? std::optional<GuardedBlock>(*block) : std::nullopt;
}

DeviceAccess::DeviceAccess() {
  const bool opensOnTouch = canResumeFaults();
  const Lock lock(Mutex::GuardPages);
  Blocks& all = blocks();
  ++all.openers;
  if (opensOnTouch || std::exchange(all.opensEverything, true)) return;
  for (auto& [start, block] : all.byStart) all.use(&block, block.pages());
}

DeviceAccess::~DeviceAccess() {
  const Lock lock(Mutex::GuardPages);
  Blocks& all = blocks();
  if (--all.openers != 0) return;
  for (Block* block : all.used) {
    if (block->onDevice()) protect(block->pages(), PROT_NONE);
    block->isUsed = block->startIsOpen = block->endIsOpen = false;
  }
  all.used.clear();
  all.opensEverything = false;
}

void DeviceAccess::open(const Span& memory) const {
  const Lock lock(Mutex::GuardPages);
  blocks().use(blocks().around(memory.begin), memory);
}

void DeviceAccess::expectUseOf(const Span& block) const {
  const Lock lock(Mutex::GuardPages);
  Block* found = blocks().around(block.begin);
  if (found != nullptr && (!found->onDevice() || block.size() <= SmallestPiece))
    blocks().use(found, found->pages());
}

std::string DeviceAccess::findOverrun() const {
  const Lock lock(Mutex::GuardPages);
  for (const Block* block : blocks().used) {
    if (std::string place = block->findOverrun(); !place.empty()) return place;
  }
  return "";
}

bool resolveGuardFault(std::uintptr_t address) {
  const Lock lock(Mutex::GuardPages);
  Blocks& all = blocks();
  Block* block = all.around(address);
  if (block == nullptr) return false;
  if (!block->allocation.live)
    report("use after free", *block, address, "Keep its owner alive until the last use.");
  // The canaries find a stray write to the slack.
  const bool isAllowed = !block->onDevice() || all.openers != 0;
  if (!(isAllowed ? block->pages() : block->bytes()).holds(address))
    report("access out of bounds", *block, address, "Check the loop's range against the allocation's size.");
  if (!isAllowed) {
    report("host access to device memory", *block, address,
           "Copy it with download or gpurt_memcpy, or use managed memory.");
  }
  // Otherwise a watch has closed it, and has ended since the fault.
  if (!block->onDevice()) return protect(pagesAround({address, address + 1}), Open);
  const std::size_t piece =
      std::max(SmallestPiece, alignedUp(block->pages().size() / MostPieces, pageBytes()));
  const std::uintptr_t first = address - (address - block->pages().begin) % piece;
  all.use(block, {first, first + piece});
  return true;
}

}  // namespace gpurt::core
