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
    remember(pointer, true);
    return pointer;
  }
  return nullptr;
}

void* Temporaries::allocate(const Stream& stream, std::size_t bytes) {
  const bool mayBeBusy = hasPendingBlocks(stream.device);
  void* pointer = allocateInOrder(stream, bytes);
  remember(pointer, mayBeBusy);
  return pointer;
}

// A block that is forgotten only makes its free wait.
void Temporaries::remember(void* pointer, bool wasBusy) {
  constexpr std::size_t MostRemembered = 256;
  if (live_.size() == MostRemembered) live_.erase(live_.begin());
  attempt([&] { live_.push_back({pointer, wasBusy}); });
  if (wasBusy) ++busyBlocks_;
}

bool Temporaries::forget(const void* pointer) noexcept {
  const auto found =
      std::find_if(live_.rbegin(), live_.rend(), [&](const Live& block) { return block.pointer == pointer; });
  if (found == live_.rend()) return false;
  if (found->wasBusy) --busyBlocks_;
  live_.erase(std::next(found).base());
  return true;
}

void Temporaries::noteStreamFinished() noexcept {
  for (Live& block : live_) block.wasBusy = false;
  busyBlocks_ = 0;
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
