#include "boundary.hpp"

#include <new>

#include "backends/choice.hpp"
#include "base/process.hpp"
#include "checked/checked.hpp"

namespace gpurt::core {
namespace {

// Here, because every program links this file. The priority puts it ahead of the application's initializers
// when the library is linked statically.
__attribute__((constructor(101))) void offerCheckedMode() { wrapChosenBackend(withChecks); }

void keepFaultFromPassingUnseen(const Failure& failure, CallKind kind) noexcept {
  if (failure.code() == GPURT_ERROR_CONTEXT_LOST) {
    kind == CallKind::CleanUp ? printUnreportedLoss() : noteLossReported();
  } else if (failure.code() == GPURT_ERROR_LAUNCH_FAILED && kind == CallKind::CleanUp) {
    warn("queued work failed, and only clean-up waited for it: %s", failure.what());
  }
}

}  // namespace

gpurt_error recordCurrentException(const char* call, CallKind kind) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    keepFaultFromPassingUnseen(failure, kind);
    return recordFailedCall(failure.code(), call, failure.what());
  } catch (const std::bad_alloc&) {
    return recordFailedCall(GPURT_ERROR_OUT_OF_MEMORY, call,
                            "the host has no memory left for gpurt's own records");
  } catch (const std::exception& other) {
    return recordFailedCall(GPURT_ERROR_SYSTEM, call, other.what());
  }
}

}  // namespace gpurt::core
