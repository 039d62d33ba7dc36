#include "checked/faults.hpp"

#include <cerrno>

#include "checked/guard_pages.hpp"
#include "checked/host_watch.hpp"
#include "checked/shared_pages.hpp"
#include "checked/signals.hpp"

namespace gpurt::core {
namespace {

// Kept apart, so that the handler touches no data before the shared pages are open.
__attribute__((noinline)) void resolveOrPassOn(int signal, siginfo_t* cause, void* context) {
  const int savedErrno = errno;
  const auto address = reinterpret_cast<std::uintptr_t>(cause->si_addr);
  const bool isFault = signal == SIGSEGV && cause->si_code > 0;
  const bool resolved = isFault && (resolveWatchFault(address) || resolveGuardFault(address));
  errno = savedErrno;
  if (!resolved) passOn(signal, cause, context);
}

}  // namespace

// These signals come from the thread's own instructions, so it holds none of checked mode's locks.
void onSignal(int signal, siginfo_t* cause, void* context) {
  if (!serveSharedPages(signal, *cause, context)) resolveOrPassOn(signal, cause, context);
}

}  // namespace gpurt::core
