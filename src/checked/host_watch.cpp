#include "checked/host_watch.hpp"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/process.hpp"
#include "checked/findings.hpp"
#include "checked/guard_pages.hpp"
#include "checked/shared_pages.hpp"
#include "checked/signals.hpp"

namespace gpurt::core {
namespace {

constexpr int Open = PROT_READ | PROT_WRITE;
// Closing a span's own pages takes a mapping, so the spans after the first are watched as parts of pages.
constexpr std::size_t MostSpansWithOwnPages = 256;
constexpr std::size_t MostSpans = 8192;
// For the whole process, so that a time loop that sets its ghost cells is slow only in its first steps.
constexpr int MostPagesSplit = 256;
// A vectorized loop over what lies between shorter spans may load those too.
constexpr std::size_t ShortestRow = 64;

struct Entry {
  HostWatch watch;
  Spans wholePages;
  Spans partsOfPages;
  Spans onSplitPages;
  Spans readOnlyPages;
};

// Under Mutex::Watches.
struct Watches {
  std::map<std::uint64_t, Entry> byNumber;
  // Those that a fault has opened for reading, so that the next one is a write.
  std::set<std::uintptr_t> readablePages;
  int pauses = 0;
  int pagesSplit = 0;
  bool isOpen = false;

  void setAccess(int access) const {
    Spans pages;
    for (const auto& [number, entry] : byNumber) {
      for (const Span& span : entry.readOnlyPages) protect(span, access == Open ? Open : PROT_READ);
      if (!entry.watch.runNow) pages.insert(pages.end(), entry.wholePages.begin(), entry.wholePages.end());
    }
    for (const Span& span : joined(std::move(pages))) protect(span, access);
  }
};

Watches& watches() { return immortal<Watches>(); }

// Its pages would not be executable once opened again.
bool stackIsExecutable() {
  const auto asksForIt = [](dl_phdr_info* file, std::size_t, void*) -> int {
    return std::any_of(file->dlpi_phdr, file->dlpi_phdr + file->dlpi_phnum, [](const ElfW(Phdr) & part) {
      return part.p_type == PT_GNU_STACK && (part.p_flags & PF_X) != 0;
    });
  };
  static const bool executable = dl_iterate_phdr(asksForIt, nullptr) != 0;
  return executable;
}

enum class Closing { OwnPages, WithNeighbours };

void addPages(Entry& entry, Span span, Closing closing) {
  if (const std::optional<GuardedBlock> block = blockAround(span.begin)) {
    if (span.begin <= block->bytes().begin) span.begin = block->pages().begin;
    if (span.end >= block->bytes().end) span.end = block->pages().end;
  } else if (stackIsExecutable()) {
    return;
  }
  if (closing == Closing::WithNeighbours) return entry.partsOfPages.push_back(span);
  const Span whole = pagesWithin(span);
  if (whole.size() != 0) entry.wholePages.push_back(whole);
  if (span.begin < whole.begin) entry.partsOfPages.push_back({span.begin, std::min(span.end, whole.begin)});
  if (whole.end < span.end) entry.partsOfPages.push_back({whole.end, span.end});
}

// Parts that follow each other in a block of gpurt's share a stretch, as the rows of a grid do. It ends
// before the next of the sorted `wholePages`, since a step over an access there would hide it.
Spans stretchesAround(const Spans& parts, const Spans& wholePages) {
  Spans stretches;
  std::uintptr_t furthestEnd = 0;
  for (const Span& part : parts) {
    if (!stretches.empty() && part.begin >= stretches.back().begin && part.end <= furthestEnd) {
      stretches.back().end = std::max(stretches.back().end, pagesAround(part).end);
      continue;
    }
    if (stretches.size() == MostStretches) break;
    stretches.push_back(pagesAround(part));
    furthestEnd = blockAround(part.begin).value_or(GuardedBlock{}).pages().end;
    const auto next = std::partition_point(wholePages.begin(), wholePages.end(),
                                           [&](const Span& pages) { return pages.end <= part.begin; });
    if (next != wholePages.end()) furthestEnd = std::min(furthestEnd, next->begin);
  }
  return stretches;
}

// What is written on the page, or nothing unless all of that belongs to rows.
Spans rowsOn(const Span& page, const Spans& written) {
  Spans rows;
  for (const Span& span : written) {
    if (!span.meets(page)) continue;
    if (span.size() < ShortestRow) return {};
    rows.push_back({std::max(span.begin, page.begin), std::min(span.end, page.end)});
  }
  return rows;
}

Span pageOf(std::uintptr_t address) { return pagesAround({address, address + 1}); }

bool canSplitPage(const Entry& entry, std::uintptr_t address) {
  return watches().pagesSplit < MostPagesSplit && !rowsOn(pageOf(address), entry.watch.written).empty() &&
         hasStepsToSpare() && canWatchSharedPages();
}

// For when the host has a use for what lies between rows. To open their page would hide them.
void splitPage(std::uint64_t number, std::uintptr_t address) {
  const WatchPause pause(WatchPause::OfEverything);
  const Lock lock(Mutex::Watches);
  ++watches().pagesSplit;
  Entry& entry = watches().byNumber.at(number);
  const Span page = pageOf(address);
  entry.wholePages = without(entry.wholePages, page);
  entry.partsOfPages = without(entry.partsOfPages, page);
  const Spans rows = rowsOn(page, entry.watch.written);
  entry.onSplitPages.insert(entry.onSplitPages.end(), rows.begin(), rows.end());
}

[[noreturn]] void reportTouch(const HostWatch& watch, std::uintptr_t address) {
  const std::optional<GuardedBlock> block = blockAround(address);
  const std::string place = block ? block->describe(address)
                                  : format("offset %zu of the array at %p", address - watch.origin,
                                           reinterpret_cast<void*>(watch.origin));
  stopWith(format(
      "missing wait: the host touched %s, which %s has yet to write. Synchronize its stream first, or "
      "an event recorded after it. Inside a batch, call deviceSynchronize() or gpurt_device_synchronize().",
      place.c_str(), watch.work.c_str()));
}

[[noreturn]] void reportWrite(const HostWatch& watch, std::uintptr_t address) {
  stopWith(
      format("missing wait: the host wrote to %s, which %s may yet read. First call deviceSynchronize() or "
             "gpurt_device_synchronize(), or else pass the value by copy.",
             blockAround(address).value_or(GuardedBlock{}).describe(address).c_str(), watch.work.c_str()));
}

}  // namespace

void watchForHost(std::uint64_t number, HostWatch watch) {
  watchFaults();
  provideSignalStack();
  Entry entry;
  // The late ones go first, since one stretch watches them all.
  for (std::size_t late = MostSpansWithOwnPages; late < std::min(watch.closed.size(), MostSpans); ++late)
    addPages(entry, watch.closed[late], Closing::WithNeighbours);
  watch.closed.resize(std::min(watch.closed.size(), MostSpansWithOwnPages));
  for (const Span& span : watch.closed) addPages(entry, span, Closing::OwnPages);
  for (const Span& span : watch.readOnly) {
    const std::optional<GuardedBlock> block = blockAround(span.begin);
    if (block && block->allocation.live) entry.readOnlyPages.push_back(block->pages());
  }
  entry.watch = std::move(watch);
  const Lock lock(Mutex::Watches);
  watches().byNumber[number] = std::move(entry);
}

void stopWatching(std::uint64_t number) {
  const Lock lock(Mutex::Watches);
  watches().byNumber.erase(number);
}

WatchPause::WatchPause(Extent extent) {
  stopWatchingSharedPages();
  const Lock lock(Mutex::Watches);
  stopWatchingSharedPages();  // another thread's pause may just have ended
  ++watches().pauses;
  if (extent == OfEverything && !std::exchange(watches().isOpen, true)) watches().setAccess(Open);
}

WatchPause::~WatchPause() {
  attempt([&] {
    const Lock lock(Mutex::Watches);
    Watches& all = watches();
    if (--all.pauses != 0) return;
    all.isOpen = false;
    all.readablePages.clear();
    all.setAccess(PROT_NONE);
    Spans parts;
    Spans onSplitPages;
    Spans wholePages;
    Spans doubtful;
    for (auto newest = all.byNumber.rbegin(); newest != all.byNumber.rend(); ++newest) {
      const Entry& entry = newest->second;
      if (parts.size() < MostParts)
        parts.insert(parts.end(), entry.partsOfPages.begin(), entry.partsOfPages.end());
      onSplitPages.insert(onSplitPages.end(), entry.onSplitPages.begin(), entry.onSplitPages.end());
      wholePages.insert(wholePages.end(), entry.wholePages.begin(), entry.wholePages.end());
      if (entry.watch.runNow)
        doubtful.insert(doubtful.end(), entry.wholePages.begin(), entry.wholePages.end());
    }
    // These come last, so that they take no other part's place.
    for (const Span& rows : joined(std::move(onSplitPages))) parts.push_back(rows);
    watchSharedPages(parts, stretchesAround(parts, joined(std::move(wholePages))),
                     joined(std::move(doubtful)));
  });
}

bool resolveWatchFault(std::uintptr_t address) {
  std::function<void()> watchBetter;
  {
    const Lock lock(Mutex::Watches);
    bool isClosed = false;
    for (auto& [number, entry] : watches().byNumber) {
      if (anyHolds(entry.watch.written, address)) reportTouch(entry.watch, address);
      if (!anyHolds(entry.wholePages, address) && !anyHolds(entry.partsOfPages, address)) continue;
      isClosed = true;
      if (!watchBetter) watchBetter = std::exchange(entry.watch.runNow, {});
      if (!watchBetter && canSplitPage(entry, address))
        watchBetter = [work = number, address] { splitPage(work, address); };
    }
    if (!watchBetter) {
      const auto& all = watches().byNumber;
      const auto reader = std::find_if(all.begin(), all.end(), [&](const auto& any) {
        return anyHolds(any.second.readOnlyPages, address);
      });
      if (reader != all.end() && (!isClosed || watches().readablePages.count(pageOf(address).begin) != 0))
        reportWrite(reader->second.watch, address);
      if (reader != all.end()) watches().readablePages.insert(pageOf(address).begin);
      return isClosed && protect(pageOf(address), reader != all.end() ? PROT_READ : Open);
    }
  }
  watchBetter();
  return true;
}

}  // namespace gpurt::core
