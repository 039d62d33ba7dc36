#include "queue/profiled.hpp"

#include "backends/call_sites.hpp"
#include "queue/call_name.hpp"
#include "queue/open_batch.hpp"

namespace gpurt::core {
namespace {

std::uint64_t bytesOf(const gpurt_abi_loop& loop) noexcept {
  return loop.count * (loop.in_element_bytes + loop.out_element_bytes);
}

}  // namespace

ProfileRow* countInProfile(const Command& command) {
  if (const auto* loop = std::get_if<Loop>(&command.action)) {
    const gpurt_abi_loop& described = *loop->described;
    // A loop inside a named call moves a view's elements.
    return &countCall(CallName::exists() ? CallName::current() : nameOf(described), bytesOf(described));
  }
  if (const auto* rows = std::get_if<Rows>(&command.action))
    return &countCall(CallName::current(), rows->width * rows->count);
  if (const auto* fill = std::get_if<Fill>(&command.action))
    return &countCall(CallName::current(), fill->bytes);
  if (const auto* prefetch = std::get_if<Prefetch>(&command.action))
    return &countCall(CallName::current(), prefetch->bytes);
  return nullptr;
}

bool couldBeBatched(const Command& command) noexcept {
  constexpr std::uint64_t MostIndices = 1 << 20;
  const auto* loop = std::get_if<Loop>(&command.action);
  return loop != nullptr && batchDepth == 0 && loop->described->count <= MostIndices &&
         (loop->described->flags & GPURT_ABI_LOOP_HOST_ARRAYS) == 0;
}

}  // namespace gpurt::core
