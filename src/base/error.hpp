// Failures travel as exceptions inside the library, and become error codes at the C boundary.
#pragma once

#include <gpurt/gpurt.h>

#include <cstdarg>
#include <exception>
#include <string>
#include <utility>

namespace gpurt::core {

class Failure : public std::exception {
 public:
  Failure(gpurt_error code, std::string detail) : code_(code), detail_(std::move(detail)) {}
  gpurt_error code() const noexcept { return code_; }
  const char* what() const noexcept override { return detail_.c_str(); }

 private:
  gpurt_error code_;
  std::string detail_;
};

std::string format(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
[[noreturn]] void fail(gpurt_error code, const char* pattern, ...) __attribute__((format(printf, 2, 3)));
void warn(const char* pattern, ...) noexcept __attribute__((format(printf, 1, 2)));

template <class T>
T& required(T* argument, const char* name) {
  if (argument == nullptr) fail(GPURT_ERROR_INVALID_VALUE, "`%s` is null", name);
  return *argument;
}

// For clean-up that has no caller to report to, or a more important failure on its way.
template <class Action>
bool attempt(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

// The calling thread's last error.
gpurt_error recordError(gpurt_error code, const char* pattern, std::va_list arguments) noexcept
    __attribute__((format(printf, 2, 0)));
gpurt_error recordFailedCall(gpurt_error code, const char* call, const char* detail) noexcept;
gpurt_error takeLastError() noexcept;
const char* lastErrorDetail() noexcept;
gpurt_error errorOfLastDetail() noexcept;

// For the result of a callback, which has recorded its own detail.
inline void raiseIfFailed(gpurt_error error) {
  if (error != GPURT_SUCCESS) throw Failure(error, lastErrorDetail());
}

const char* errorDescription(gpurt_error code) noexcept;
const char* errorHint(gpurt_error code) noexcept;

}  // namespace gpurt::core
