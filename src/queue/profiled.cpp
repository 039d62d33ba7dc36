#include "queue/profiled.hpp"

#include <utility>

#include "backends/call_sites.hpp"
#include "queue/call_name.hpp"
#include "queue/open_batch.hpp"

namespace gpurt::core {
namespace {

thread_local ProfileRow* wholeCall = nullptr;

ProfileRow* count(const std::string& name, std::uint64_t bytes, bool mustWait) {
  if (batchDepth != 0) addTo(&BatchCounts::calls);
  if (batchDepth != 0 && mustWait) addTo(&BatchCounts::waitingCalls);
  return &countCall(name, bytes);
}

}  // namespace

ProfileRow* countInProfile(const Command& command) {
  const bool mustWait = command.waits && !command.staysOnDevice;
  std::uint64_t bytes = 0;
  const gpurt_abi_loop* loop = nullptr;
  if (const auto* action = std::get_if<Loop>(&command.action)) {
    loop = action->described;
    bytes = loop->count * (loop->in_element_bytes + loop->out_element_bytes);
  } else if (const auto* rows = std::get_if<Rows>(&command.action)) {
    bytes = rows->width * rows->count;
  } else if (const auto* fill = std::get_if<Fill>(&command.action)) {
    bytes = fill->bytes;
  } else if (const auto* prefetch = std::get_if<Prefetch>(&command.action)) {
    bytes = prefetch->bytes;
  } else {
    return nullptr;
  }
  if (wholeCall != nullptr) return wholeCall;
  return count(loop != nullptr ? nameOf(*loop) : CallName::current(), bytes, mustWait);
}

WholeCall::WholeCall(const Command& whole) : WholeCall(isProfiled() ? countInProfile(whole) : nullptr) {}

WholeCall::WholeCall(std::uint64_t bytes, bool mustWait)
    : WholeCall(isProfiled() && wholeCall == nullptr ? count(CallName::current(), bytes, mustWait)
                                                     : wholeCall) {}

WholeCall::WholeCall(ProfileRow* row) noexcept : outer_(std::exchange(wholeCall, row)) {}
WholeCall::~WholeCall() { wholeCall = outer_; }
ProfileRow* WholeCall::current() noexcept { return wholeCall; }

bool couldBeBatched(const Command& command) noexcept {
  constexpr std::uint64_t MostIndices = 1 << 20;
  const auto* loop = std::get_if<Loop>(&command.action);
  return loop != nullptr && batchDepth == 0 && wholeCall == nullptr &&
         loop->described->count <= MostIndices && (loop->described->flags & GPURT_ABI_LOOP_HOST_ARRAYS) == 0;
}

}  // namespace gpurt::core
