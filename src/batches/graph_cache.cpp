#include "batches/graph_cache.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace gpurt::core {
namespace {

// Arrays that trade places give a few sets of arguments in turn. Each gets a graph, which needs no patches.
constexpr std::size_t MostOfOneShape = 4;

// Building a node costs about what launching it does. So once the first graphs are paid for, building takes a
// few percent of the time of plain launches, or else a part of what replays have saved.
constexpr double MostDebt = 1024;
constexpr double EarnedByLaunch = 1.0 / 64;
constexpr double EarnedByReplay = 1.0 / 4;
// A graph's own cost, in nodes.
constexpr double NodesForAGraph = 4;

}  // namespace

Graph* GraphCache::graphFor(Backend& backend, int device, const Stretch& stretch) {
  if (stretch.size() < 2) return nullptr;
  while (updates_ > backend.graphs->mostUpdates()) dropMostUpdated();
  auto nearest = entries_.end();
  std::size_t fewest = stretch.size() + 1;
  std::size_t copies = 0;
  for (auto entry = entries_.begin(); entry != entries_.end() && fewest != 0; ++entry) {
    if (entry->device != device || !entry->stretch.hasShapeOf(stretch)) continue;
    ++copies;
    const std::size_t differences = stretch.countDifferences(entry->stretch);
    // Of equals it takes the one that has rested longest.
    if (differences <= fewest) nearest = entry;
    fewest = std::min(fewest, differences);
  }
  const auto nodes = static_cast<double>(stretch.size());
  debt_ = std::max(0.0, debt_ - nodes * (copies != 0 ? EarnedByReplay : EarnedByLaunch));
  if (fewest != 0 && shouldBuild(stretch, copies)) return build(backend, device, stretch);
  return copies != 0 ? update(nearest, stretch) : nullptr;
}

bool GraphCache::hasSeen(std::uint64_t hash) noexcept {
  const auto mark = static_cast<std::uint32_t>(hash >> 32) | 1;
  return std::exchange(seen_[hash % seen_.size()], mark) == mark;
}

bool GraphCache::shouldBuild(const Stretch& stretch, std::size_t copies) noexcept {
  if (copies == MostOfOneShape) return false;
  return hasSeen(copies == 0 ? stretch.shapeHash() : stretch.wholeHash()) && debt_ < MostDebt;
}

Graph* GraphCache::build(Backend& backend, int device, const Stretch& stretch) {
  debt_ += static_cast<double>(stretch.size()) + NodesForAGraph;
  while (entries_.size() >= MostGraphs || nodes_ + stretch.size() > MostNodes)
    drop(std::prev(entries_.end()));
  const bool built = attempt([&] {
    const RelaxedCaptureScope relaxed(backend.streams);
    std::unique_ptr<Graph> graph = backend.graphs->create();
    Stretch::Addresses addresses;
    for (std::size_t index = 0; index < stretch.size(); ++index)
      graph->append(stretch.nodeAt(index, addresses));
    graph->instantiate();
    entries_.push_front({&backend, device, stretch, std::move(graph)});
    nodes_ += stretch.size();
  });
  return built ? entries_.front().graph.get() : nullptr;
}

Graph* GraphCache::update(Entries::iterator entry, const Stretch& stretch) {
  entries_.splice(entries_.begin(), entries_, entry);
  const bool updated = attempt([&] {
    bool changed = false;
    Stretch::Addresses addresses;
    for (std::size_t index = 0; index < stretch.size(); ++index) {
      const bool differs = stretch.differsAt(index, entry->stretch);
      changed |= differs;
      // The vendor ties a copy to an allocation, and another may since have taken that one's address.
      if (!differs && stretch.isKernelAt(index)) continue;
      entry->graph->update(index, stretch.nodeAt(index, addresses));
      ++entry->updates;
      ++updates_;
    }
    if (changed) entry->stretch = stretch;
  });
  if (updated) return entry->graph.get();
  drop(entry);
  return nullptr;
}

void GraphCache::drop(Entries::iterator entry) noexcept {
  Backend& backend = *entry->backend;
  nodes_ -= entry->stretch.size();
  updates_ -= entry->updates;
  if (!backend.devices.abandoned()) {
    attempt([&] {
      const DeviceScope scope(backend.devices, entry->device);
      const RelaxedCaptureScope relaxed(backend.streams);
      entry->graph.reset();
    });
  }
  entries_.erase(entry);
}

void GraphCache::dropMostUpdated() noexcept {
  drop(std::max_element(entries_.begin(), entries_.end(),
                        [](const Entry& a, const Entry& b) { return a.updates < b.updates; }));
}

void GraphCache::dropMostRecent() noexcept { drop(entries_.begin()); }

void GraphCache::clear() noexcept {
  while (!entries_.empty()) dropMostRecent();
}

void GraphCache::takeFrom(GraphCache& other) noexcept {
  entries_.splice(entries_.end(), other.entries_);
  nodes_ += std::exchange(other.nodes_, 0);
  updates_ += std::exchange(other.updates_, 0);
}

}  // namespace gpurt::core
