// How functions that return no error report one.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

// As a defaulted last parameter, it holds the caller's place. A default constructor must not take one, or
// nvcc 12 crashes on a tuple of that class.
struct Caller {
  // Keeps a user's stray string or zero from being taken for a file's name.
  struct Here {};
#ifdef __CUDA_ARCH__
  // A kernel reports nothing, and nvcc 12 cannot compile __builtin_FILE() for one.
  GPURT_HOST_DEVICE constexpr Caller(Here /*here*/ = {}) noexcept : file(nullptr), line(0) {}
#else
  GPURT_HOST_DEVICE constexpr Caller(Here /*here*/ = {}, const char* inFile = __builtin_FILE(),
                                     int onLine = __builtin_LINE()) noexcept
      : file(inFile), line(onLine) {}
#endif
  const char* file;
  int line;
};

inline void check(gpurt_error error, const char* call, Caller caller) {
  gpurt_abi_check(error, call, caller.file, caller.line);
}

struct LabelText {
  char text[64];
};

// A space and the label in quotes, or nothing.
inline LabelText quotedLabelAt(const volatile void* address) noexcept {
  LabelText quoted{};
  const char* label = gpurt_abi_array_label(const_cast<const void*>(address));
  if (*label != '\0') __builtin_snprintf(quoted.text, sizeof quoted.text, " \"%s\"", label);
  return quoted;
}

// Saturates, so that an overflow is refused as an impossible size.
constexpr size_t bytesOf(size_t count, size_t elementSize) noexcept {
  return elementSize != 0 && count > SIZE_MAX / elementSize ? SIZE_MAX : count * elementSize;
}

}  // namespace gpurt::detail

#if defined(__CUDA_ARCH__) && defined(__NVCC__)
#define GPURT_DETAIL_STOP_KERNEL __trap
#else
#define GPURT_DETAIL_STOP_KERNEL __builtin_trap
#endif

// Reports bad input, described by a format and its arguments. In a kernel it traps.
#ifdef GPURT_DEVICE_PASS
#define GPURT_DETAIL_REFUSE(call, caller, ...) (static_cast<void>(caller), GPURT_DETAIL_STOP_KERNEL())
#else
#define GPURT_DETAIL_REFUSE(call, caller, ...)                                                     \
  gpurt_abi_fail(gpurt_abi_set_error(GPURT_ERROR_INVALID_VALUE, __VA_ARGS__), call, (caller).file, \
                 (caller).line)
#endif
