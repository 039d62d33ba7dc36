// How teams and random numbers refuse bad input in a run-time kernel, which has no failure handler. It ends
// as after a failed assertion.
namespace gpurt::detail {

struct Caller {};

#ifndef GPURT_GPU_COMPILE
int printTo(int file, const char* format, ...) __asm__("dprintf") __attribute__((visibility("default")));
int flushFiles(void* all) __asm__("fflush") __attribute__((visibility("default")));

template <class... Values>
[[noreturn]] void refuse(const char* call, const char* format, Values... values) {
  static bool told = false;
  // The first thread's abort ends the others.
  while (__atomic_exchange_n(&told, true, __ATOMIC_RELAXED)) {
  }
  flushFiles(nullptr);
  printTo(2, "gpurt: %s failed in a run-time kernel: ", call);
  printTo(2, format, values...);
  printTo(2, "\n");
  __builtin_abort();
}
#endif

}  // namespace gpurt::detail

#ifdef __CUDACC_RTC__
#define GPURT_DETAIL_REFUSE(call, caller, ...) (static_cast<void>(caller), __trap())
#elif defined(GPURT_GPU_COMPILE)
#define GPURT_DETAIL_REFUSE(call, caller, ...) (static_cast<void>(caller), __builtin_trap())
#else
#define GPURT_DETAIL_REFUSE(call, caller, ...) \
  (static_cast<void>(caller), ::gpurt::detail::refuse(call, __VA_ARGS__))
#endif

#define GPURT_DETAIL_DELETE(reason) delete
