#include "checked/signals.hpp"

#include <sys/mman.h>

#include <string>
#include <utility>

#include "backends/interface/memory.hpp"
#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/shared_library.hpp"

namespace gpurt::core {
namespace {

// A handler may run loops.
constexpr std::size_t SignalStackBytes = 8 * Mebibyte;

void (*ourHandler)(int, siginfo_t*, void*) = nullptr;
struct sigaction earlierHandlers[NSIG];

bool install(int signal) {
  struct sigaction ours{};
  ours.sa_sigaction = ourHandler;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  return sigaction(signal, &ours, &earlierHandlers[signal]) == 0;
}

bool isObserved() {
  const bool traced = contentsOf("/proc/self/status").find("TracerPid:\t0\n") == std::string::npos;
  const bool underValgrind = environmentText("LD_PRELOAD").find("vgpreload") != std::string::npos;
  return traced || underValgrind || processHas("__sanitizer_set_report_path");
}

}  // namespace

void setSignalHandler(void (*handler)(int, siginfo_t*, void*)) { ourHandler = handler; }

void watchFaults() { [[maybe_unused]] static const bool installed = install(SIGSEGV); }

void watchStepsAndSystemCalls() {
  [[maybe_unused]] static const bool installed = install(SIGTRAP) && install(SIGSYS);
}

void passOn(int signal, siginfo_t* cause, void* context) {
  const struct sigaction& earlier = earlierHandlers[signal];
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) {
    return (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, cause, context)
                                                : earlier.sa_handler(signal);
  }
  sigaction(signal, &earlier, nullptr);
  raise(signal);
}

void unblockFaults() {
  thread_local bool done = false;
  if (std::exchange(done, true)) return;
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

bool provideSignalStack() {
  thread_local struct Owned {
    ~Owned() {
      stack_t off{};
      off.ss_flags = SS_DISABLE;
      if (memory != nullptr && sigaltstack(&off, nullptr) == 0) munmap(memory, SignalStackBytes);
    }
    void* memory = nullptr;
  } owned;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0) return stack.ss_sp == owned.memory;
  if (owned.memory != nullptr) return false;
  void* memory = mmap(nullptr, SignalStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return false;
  stack = {};
  stack.ss_sp = owned.memory = memory;
  stack.ss_size = SignalStackBytes;
  return sigaltstack(&stack, nullptr) == 0;
}

bool isOurs(int signal) {
  struct sigaction current{};
  sigaction(signal, nullptr, &current);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return current.sa_sigaction == ourHandler && sigismember(&blocked, signal) == 0;
}

bool canResumeFaults() {
  static const bool observed = isObserved();
  return !observed && isOurs(SIGSEGV);
}

}  // namespace gpurt::core
