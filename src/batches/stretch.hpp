// The launches, copies and fills that a batch holds, with their arguments.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "backends/interface/graphs.hpp"
#include "backends/trails.hpp"
#include "profile/profile.hpp"

namespace gpurt::core {

// Two stretches have one shape if they run the same kernels, copies and fills in the same order. A graph
// serves every stretch of its shape.
class Stretch {
 public:
  // The call that a node comes from.
  struct Source {
    CallNumber call = 0;
    ProfileRow* row = nullptr;
  };
  using Addresses = std::array<void*, 8>;

  // `code` is kept for as long as the node is.
  void add(const GraphNode& node, Source source, const std::shared_ptr<const void>& code);
  void clear() noexcept;

  std::size_t size() const noexcept { return nodes_.size(); }
  bool empty() const noexcept { return nodes_.empty(); }
  // A kernel's node refers to `addresses`.
  GraphNode nodeAt(std::size_t index, Addresses& addresses) const;
  const Source& sourceAt(std::size_t index) const noexcept { return nodes_[index].source; }

  enum class Likeness { None, OfShape, Whole };
  Likeness likenessToFirst(const GraphNode& node) const;

  std::uint64_t shapeHash() const noexcept { return shapeHash_; }
  std::uint64_t wholeHash() const noexcept;
  bool hasShapeOf(const Stretch& other) const noexcept;
  // These are for a stretch of the same shape.
  bool differsAt(std::size_t index, const Stretch& other) const noexcept;
  std::size_t countDifferences(const Stretch& other) const noexcept;
  bool isKernelAt(std::size_t index) const noexcept { return nodes_[index].function != nullptr; }

 private:
  struct Node {
    std::size_t kind;  // its index in GraphNode
    void* function;
    bool isStub;
    bool overlaps;
    // Its words. For a kernel the first three are the grid and its shared memory, and each argument then
    // starts a word.
    std::size_t begin;
    std::size_t end;
    std::uint32_t argumentCount;
    std::array<std::uint16_t, Addresses().size()> argumentStarts;
    Source source;

    bool hasShapeOf(const Node& other) const noexcept;
  };

  std::vector<Node> nodes_;
  std::vector<std::uint64_t> words_;
  std::vector<std::shared_ptr<const void>> code_;
  std::uint64_t shapeHash_ = 0;
};

}  // namespace gpurt::core
