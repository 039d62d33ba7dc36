// The graphs of one batch: when to build one, which to replay, and which to drop.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>

#include "backends/backend.hpp"
#include "batches/stretch.hpp"

namespace gpurt::core {

class GraphCache {
 public:
  static constexpr std::size_t MostGraphs = 64;
  static constexpr std::size_t MostNodes = 4096;

  GraphCache() = default;
  ~GraphCache() { clear(); }
  GraphCache(const GraphCache&) = delete;
  GraphCache& operator=(const GraphCache&) = delete;

  // A graph that now has the stretch's arguments. Null if the stretch has not repeated, or the vendor fails.
  // The device must be current.
  Graph* graphFor(Backend& backend, int device, const Stretch& stretch);
  // Drops the graph that graphFor gave last, which the vendor would not launch.
  void dropMostRecent() noexcept;
  void clear() noexcept;
  // Takes the other's graphs, to destroy them elsewhere.
  void takeFrom(GraphCache& other) noexcept;

 private:
  struct Entry {
    Backend* backend;
    int device;
    Stretch stretch;
    std::unique_ptr<Graph> graph;
    std::size_t updates = 0;
  };
  // The most recently used comes first.
  using Entries = std::list<Entry>;

  bool hasSeen(std::uint64_t hash) noexcept;
  bool shouldBuild(const Stretch& stretch, std::size_t copies) noexcept;
  Graph* build(Backend& backend, int device, const Stretch& stretch);
  Graph* update(Entries::iterator entry, const Stretch& stretch);
  void drop(Entries::iterator entry) noexcept;
  void dropMostUpdated() noexcept;

  Entries entries_;
  std::size_t nodes_ = 0;
  std::size_t updates_ = 0;
  std::array<std::uint32_t, 1024> seen_{};
  // What has been spent on building and not yet earned back, in nodes.
  double debt_ = 0;
};

}  // namespace gpurt::core
