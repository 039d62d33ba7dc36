#include "checked/shared_pages.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <ctime>

#include "backends/host/threads.hpp"
#include "base/shared_library.hpp"
#include "checked/signals.hpp"

namespace gpurt::core {

#if defined(__x86_64__) && defined(PR_SET_SYSCALL_USER_DISPATCH)

namespace {

constexpr std::uintptr_t Page = 4096;
constexpr std::size_t MostDoubtful = 128;
// A step takes some microseconds, so a right program loses a second or two at most.
constexpr long StepsPerWatch = 4000;
constexpr long StepsPerProcess = 200000;
constexpr int MostMillisecondsHeldUp = 20;
constexpr std::uintptr_t StringCodeBytes = 1 << 20;
constexpr greg_t TrapFlag = 0x100;
constexpr int FromDispatch = 2;  // SYS_USER_DISPATCH, which glibc lacks

// While pages are closed, the handlers use only this, which has a page to itself, and call no other library:
// any other data may lie on a closed page.
struct alignas(Page) Watch {
  Span parts[MostParts];
  Span stretches[MostStretches];
  Span doubtful[MostDoubtful];
  Span stringFunctions;
  std::size_t partCount = 0;
  std::size_t stretchCount = 0;
  std::size_t doubtfulCount = 0;
  std::atomic<bool> armed{false};
  std::atomic<int> stoppers{0};
  volatile char selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  bool stepping = false;
  std::uintptr_t owner = 0;
  std::atomic<long> steps{0};
  long lastStep = 0;
  std::atomic<int> lateFaults{0};
} watch;

long systemCall(long number, long a, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0) noexcept {
  asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "rm"(d), "rm"(e), "rm"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  return number;
}

std::uintptr_t threadPointer() noexcept {
  std::uintptr_t pointer = 0;
  asm("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

bool isOwner() noexcept { return watch.owner == threadPointer(); }

void setAccess(const Span* spans, std::size_t count, int access) noexcept {
  for (const Span* span = spans; span != spans + count; ++span)
    systemCall(SYS_mprotect, static_cast<long>(span->begin), static_cast<long>(span->size()), access);
}

// An instruction that needs another page faults again.
void openPageAt(std::uintptr_t address) noexcept {
  const Span page{address / Page * Page, address / Page * Page + Page};
  setAccess(&page, 1, PROT_READ | PROT_WRITE);
}

void openAll() noexcept {
  setAccess(watch.stretches, watch.stretchCount, PROT_READ | PROT_WRITE);
  setAccess(watch.doubtful, watch.doubtfulCount, PROT_READ | PROT_WRITE);
}

// For the owner. Another thread may end the watch at any moment.
void closeParts() noexcept {
  setAccess(watch.stretches, watch.stretchCount, PROT_NONE);
  if (!watch.armed) return openAll();
  watch.selector = SYSCALL_DISPATCH_FILTER_BLOCK;
}

void closeAll() noexcept {
  setAccess(watch.doubtful, watch.doubtfulCount, PROT_NONE);
  closeParts();
}

bool mayTakeStep() noexcept { return watch.armed && ++watch.steps < watch.lastStep; }

// OpenMP's idle workers poll data on the heap. They can wait for the watch to end.
void holdUp() noexcept {
  const timespec millisecond{0, 1000000};
  for (int waited = 0; watch.armed && waited < MostMillisecondsHeldUp; ++waited) {
    systemCall(SYS_nanosleep, reinterpret_cast<long>(&millisecond));
    watch.steps += 100;
  }
  stopWatchingSharedPages();
}

// The C library's string functions read on past the end of a string that lies before the part.
bool mayBeReadAhead(const Span& part, std::uintptr_t address, const greg_t* registers) noexcept {
  constexpr std::uintptr_t FurthestAhead = 128;
  constexpr greg_t IsWrite = 2;
  return (registers[REG_ERR] & IsWrite) == 0 && part.begin % Page != 0 &&
         address < part.begin + FurthestAhead &&
         watch.stringFunctions.holds(static_cast<std::uintptr_t>(registers[REG_RIP]));
}

bool serveFault(std::uintptr_t address, greg_t* registers) noexcept {
  for (const Span* part = watch.parts; part != watch.parts + watch.partCount; ++part) {
    if (watch.armed && part->holds(address) && !mayBeReadAhead(*part, address, registers)) return false;
  }
  const auto holdsAddress = [&](const Span& stretch) { return stretch.holds(address); };
  if (std::none_of(watch.stretches, watch.stretches + watch.stretchCount, holdsAddress)) return false;
  const bool armed = watch.armed;
  if (watch.stoppers != 0 && !armed) {
    openAll();  // the thread that is about to do so may have its stack there
  } else if (!armed) {
    // The watch may have ended since the fault. If the fault was not its own, it comes again.
    return ++watch.lateFaults < 1000;
  } else if (!isOwner()) {
    holdUp();
  } else if (mayTakeStep()) {
    openPageAt(address);
    watch.stepping = true;
    registers[REG_EFL] |= TrapFlag;
  } else {
    stopWatchingSharedPages();
  }
  return true;
}

// Those that do the same when a signal handler makes them, and that set no other thread going.
bool canBeMadeForThread(long call) noexcept {
  return call <= SYS_brk || (call >= SYS_ioctl && call <= SYS_madvise) || call == SYS_nanosleep ||
         call == SYS_clock_nanosleep || call == SYS_clock_gettime || call == SYS_getpid ||
         call == SYS_openat || call == SYS_newfstatat || call == SYS_statx || call == SYS_getrandom;
}

void serveSystemCall(greg_t* registers) noexcept {
  const long call = registers[REG_RAX];
  if (!canBeMadeForThread(call) || !mayTakeStep()) {
    stopWatchingSharedPages();
    registers[REG_RIP] -= 2;  // back to the instruction
    return;
  }
  openAll();
  registers[REG_RAX] = systemCall(call, registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                  registers[REG_R10], registers[REG_R8], registers[REG_R9]);
  closeAll();
}

bool serve(int signal, const siginfo_t& cause, greg_t* registers) noexcept {
  if (signal == SIGSEGV)
    return cause.si_code == SEGV_ACCERR &&
           serveFault(reinterpret_cast<std::uintptr_t>(cause.si_addr), registers);
  if (!isOwner()) return false;
  if (signal == SIGSYS && cause.si_code == FromDispatch) {
    serveSystemCall(registers);
    return true;
  }
  if (signal != SIGTRAP || !watch.stepping) return false;
  watch.stepping = false;
  registers[REG_EFL] &= ~TrapFlag;
  closeParts();
  return true;
}

// A child of fork does not inherit this. The return from a handler must always be let through.
bool dispatchSystemCalls() {
  struct sigaction ours{};
  sigaction(SIGSYS, nullptr, &ours);
  constexpr unsigned long RestorerBytes = 16;
  return prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, ours.sa_restorer, RestorerBytes,
               &watch.selector) == 0;
}

bool hasHandlersThatReturn() {
  for (int signal = 1; signal < NSIG; ++signal) {
    // The handlers that print a backtrace, as Fortran's do.
    constexpr int Fatal[] = {SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                             SIGFPE,  SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS};
    struct sigaction action{};
    if (std::count(std::begin(Fatal), std::end(Fatal), signal) != 0 ||
        sigaction(signal, nullptr, &action) != 0)
      continue;
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return true;
  }
  return false;
}

// The kernel writes to the thread's own block, and compiled code reads it unasked.
bool isNearThreadBlock(const Span& pages) noexcept {
  return pages.meets({threadPointer() - 2 * Page, threadPointer() + 2 * Page});
}

}  // namespace

bool canWatchSharedPages() {
  // MPI's other processes read this one's memory.
  if (watch.steps >= StepsPerProcess || !canResumeFaults() || !isAloneWithWorkers() ||
      processHas("MPI_Init") || hasHandlersThatReturn() || !provideSignalStack()) {
    return false;
  }
  watchStepsAndSystemCalls();
  return isOurs(SIGTRAP) && isOurs(SIGSYS) && dispatchSystemCalls();
}

bool hasStepsToSpare() noexcept { return watch.steps < StepsPerProcess / 10; }

void watchSharedPages(const Spans& parts, const Spans& stretches, const Spans& doubtful) {
  if ((parts.empty() && doubtful.empty()) || !canWatchSharedPages()) return;
  watch.partCount = std::min(parts.size(), MostParts);
  std::copy_n(parts.begin(), watch.partCount, watch.parts);
  watch.stretchCount = 0;
  for (const Span& stretch : stretches) {
    if (watch.stretchCount < MostStretches && !isNearThreadBlock(stretch))
      watch.stretches[watch.stretchCount++] = stretch;
  }
  watch.doubtfulCount = std::min(doubtful.size(), MostDoubtful);
  std::copy_n(doubtful.begin(), watch.doubtfulCount, watch.doubtful);
  const auto oneOfThem = reinterpret_cast<std::uintptr_t>(&std::strlen);
  watch.stringFunctions = {oneOfThem - StringCodeBytes, oneOfThem + StringCodeBytes};
  watch.owner = threadPointer();
  watch.lastStep = watch.steps + StepsPerWatch;
  watch.lateFaults = 0;
  watch.armed = true;
  closeAll();
}

void stopWatchingSharedPages() noexcept {
  if (isOwner()) watch.selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  ++watch.stoppers;
  if (watch.armed.exchange(false)) openAll();
  --watch.stoppers;
}

bool serveSharedPages(int signal, const siginfo_t& cause, void* context) noexcept {
  if (isOwner()) watch.selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  if (serve(signal, cause, static_cast<ucontext_t*>(context)->uc_mcontext.gregs)) return true;
  stopWatchingSharedPages();
  return false;
}

#else

bool canWatchSharedPages() { return false; }
bool hasStepsToSpare() noexcept { return false; }
void watchSharedPages(const Spans& /*parts*/, const Spans& /*stretches*/, const Spans& /*doubtful*/) {}
void stopWatchingSharedPages() noexcept {}
bool serveSharedPages(int /*signal*/, const siginfo_t& /*cause*/, void* /*context*/) noexcept {
  return false;
}

#endif

}  // namespace gpurt::core
