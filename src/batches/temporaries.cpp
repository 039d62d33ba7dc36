#include "batches/temporaries.hpp"

#include <algorithm>
#include <iterator>

#include "memory/stream_ordered.hpp"

namespace gpurt::core {

void* Temporaries::reuse(std::size_t bytes) {
  for (auto block = retired_.rbegin(); block != retired_.rend(); ++block) {
    if (!reviveBlock(block->pointer, bytes)) continue;
    void* pointer = block->pointer;
    retiredBytes_ -= block->capacity;
    retired_.erase(std::next(block).base());
    remember(pointer);
    return pointer;
  }
  return nullptr;
}

void* Temporaries::allocate(const Stream& stream, std::size_t bytes) {
  void* pointer = allocateInOrder(stream, bytes);
  remember(pointer);
  return pointer;
}

// A block that is forgotten only makes its free wait.
void Temporaries::remember(void* pointer) {
  constexpr std::size_t MostRemembered = 256;
  if (live_.size() == MostRemembered) live_.erase(live_.begin());
  attempt([&] { live_.push_back(pointer); });
}

bool Temporaries::forget(const void* pointer) noexcept {
  const auto kept = std::remove(live_.begin(), live_.end(), pointer);
  const bool found = kept != live_.end();
  live_.erase(kept, live_.end());
  return found;
}

void Temporaries::retire(void* pointer) {
  if (retired_.size() == retired_.capacity()) retired_.reserve(2 * retired_.size() + 1);
  retired_.push_back({pointer, retireBlock(pointer)});
  retiredBytes_ += retired_.back().capacity;
}

void Temporaries::releaseRetired(const Stream& stream) noexcept {
  for (const Retired& block : retired_) attempt([&] { core::releaseRetired(stream, block.pointer); });
  retired_.clear();
  retiredBytes_ = 0;
}

}  // namespace gpurt::core
