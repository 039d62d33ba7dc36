#include "batches/stretch.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t WordBytes = sizeof(std::uint64_t);
constexpr std::size_t GridWords = 3;
constexpr std::size_t MostArgumentBytes = 32768;

std::uint64_t wordOf(const void* address) noexcept { return reinterpret_cast<std::uintptr_t>(address); }
void* addressIn(std::uint64_t word) noexcept { return reinterpret_cast<void*>(word); }
constexpr std::size_t wordsFor(std::size_t bytes) noexcept { return (bytes + WordBytes - 1) / WordBytes; }

std::size_t wordsOf(const KernelLaunch& launch) {
  std::size_t words = GridWords;
  const bool hasRoom = launch.argument_count <= Stretch::Addresses().size();
  for (std::size_t place = 0; hasRoom && place < launch.argument_count; ++place)
    words += wordsFor(launch.argument_bytes[place]);
  if (!hasRoom || launch.function == nullptr || words > wordsFor(MostArgumentBytes))
    fail(GPURT_ERROR_INVALID_VALUE, "the kernel's call is malformed");
  return words;
}

}  // namespace

bool Stretch::Node::hasShapeOf(const Node& other) const noexcept {
  return kind == other.kind && function == other.function && overlaps == other.overlaps &&
         end - begin == other.end - other.begin;
}

void Stretch::add(const GraphNode& node, Source source, const std::shared_ptr<const void>& code) {
  if (code && (code_.empty() || code_.back() != code)) code_.push_back(code);
  Node added{node.index(), nullptr, false, false, words_.size(), 0, 0, {}, source};
  if (const auto* launch = std::get_if<KernelLaunch>(&node)) {
    words_.resize(added.begin + wordsOf(*launch));
    std::uint64_t* words = &words_[added.begin];
    words[0] = launch->grid[0] | std::uint64_t{launch->grid[1]} << 32;
    words[1] = launch->grid[2] | std::uint64_t{launch->threads} << 32;
    words[2] = launch->shared_bytes;
    std::size_t start = GridWords;
    for (std::size_t place = 0; place < launch->argument_count; ++place) {
      added.argumentStarts[place] = static_cast<std::uint16_t>(start);
      std::memcpy(words + start, launch->arguments[place], launch->argument_bytes[place]);
      start += wordsFor(launch->argument_bytes[place]);
    }
    added.function = launch->function;
    added.isStub = launch->is_stub != 0;
    added.overlaps = launch->overlap != 0;
    added.argumentCount = launch->argument_count;
  } else if (const auto* rows = std::get_if<Rows>(&node)) {
    words_.insert(words_.end(), {wordOf(rows->dst), rows->width, wordOf(rows->src)});
  } else {
    const Fill& fill = std::get<Fill>(node);
    words_.insert(words_.end(), {wordOf(fill.dst), fill.bytes, fill.value});
  }
  added.end = words_.size();
  nodes_.push_back(added);
  shapeHash_ = mixedWith(shapeHash_, wordOf(added.function) + added.kind + 1);
}

void Stretch::clear() noexcept {
  nodes_.clear();
  words_.clear();
  code_.clear();
  shapeHash_ = 0;
}

GraphNode Stretch::nodeAt(std::size_t index, Addresses& addresses) const {
  const Node& node = nodes_[index];
  const std::uint64_t* words = &words_[node.begin];
  if (node.kind == GraphNode(Rows{}).index())
    return Rows::flat(addressIn(words[0]), addressIn(words[2]), words[1]);
  if (node.kind == GraphNode(Fill{}).index())
    return Fill{addressIn(words[0]), words[1], static_cast<unsigned char>(words[2]), MemoryKind::Device};
  for (std::size_t place = 0; place < node.argumentCount; ++place)
    addresses[place] = const_cast<std::uint64_t*>(words + node.argumentStarts[place]);
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  return KernelLaunch{node.function,
                      nullptr,
                      node.isStub,
                      node.overlaps,
                      {low(words[0]), low(words[0] >> 32), low(words[1])},
                      low(words[1] >> 32),
                      low(words[2]),
                      node.argumentCount,
                      addresses.data(),
                      nullptr};
}

Stretch::Likeness Stretch::likenessToFirst(const GraphNode& node) const {
  const auto* launch = std::get_if<KernelLaunch>(&node);
  const Node& first = nodes_.front();
  if (node.index() != first.kind || (launch != nullptr && launch->function != first.function))
    return Likeness::None;
  Stretch alone;
  alone.add(node, {}, nullptr);
  return alone.nodes_[0].hasShapeOf(first) && !alone.differsAt(0, *this) ? Likeness::Whole
                                                                         : Likeness::OfShape;
}

std::uint64_t Stretch::wholeHash() const noexcept {
  return mixedWith(shapeHash_,
                   std::string_view(reinterpret_cast<const char*>(words_.data()), words_.size() * WordBytes));
}

bool Stretch::hasShapeOf(const Stretch& other) const noexcept {
  return shapeHash_ == other.shapeHash_ &&
         std::equal(nodes_.begin(), nodes_.end(), other.nodes_.begin(), other.nodes_.end(),
                    [](const Node& a, const Node& b) { return a.hasShapeOf(b); });
}

bool Stretch::differsAt(std::size_t index, const Stretch& other) const noexcept {
  const Node& node = nodes_[index];
  return std::memcmp(&words_[node.begin], &other.words_[other.nodes_[index].begin],
                     (node.end - node.begin) * WordBytes) != 0;
}

std::size_t Stretch::countDifferences(const Stretch& other) const noexcept {
  std::size_t count = 0;
  for (std::size_t index = 0; index < size(); ++index) count += differsAt(index, other) ? 1 : 0;
  return count;
}

}  // namespace gpurt::core
