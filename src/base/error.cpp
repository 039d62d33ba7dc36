#include "base/error.hpp"

#include <cstdio>

namespace gpurt::core {
namespace {

// No destructor, so that it still works in the destructors of globals.
struct LastError {
  gpurt_error unread;
  gpurt_error described;
  char detail[4096];
};
thread_local LastError lastError;

__attribute__((format(printf, 1, 0))) std::string formatList(const char* pattern, std::va_list arguments) {
  char text[sizeof lastError.detail];
  std::vsnprintf(text, sizeof text, pattern, arguments);
  return text;
}

}  // namespace

std::string format(const char* pattern, ...) {
  std::va_list arguments;
  va_start(arguments, pattern);
  std::string text = formatList(pattern, arguments);
  va_end(arguments);
  return text;
}

void fail(gpurt_error code, const char* pattern, ...) {
  std::va_list arguments;
  va_start(arguments, pattern);
  std::string detail = formatList(pattern, arguments);
  va_end(arguments);
  throw Failure(code, std::move(detail));
}

void warn(const char* pattern, ...) noexcept {
  char text[1024];
  std::va_list arguments;
  va_start(arguments, pattern);
  std::vsnprintf(text, sizeof text, pattern, arguments);
  va_end(arguments);
  std::fprintf(stderr, "gpurt: %s\n", text);
}

gpurt_error recordError(gpurt_error code, const char* pattern, std::va_list arguments) noexcept {
  char detail[sizeof lastError.detail];
  std::vsnprintf(detail, sizeof detail, pattern, arguments);
  return recordFailedCall(code, "", detail);
}

gpurt_error recordFailedCall(gpurt_error code, const char* call, const char* detail) noexcept {
  std::snprintf(lastError.detail, sizeof lastError.detail, "%s%s%s", call, *call != '\0' ? ": " : "", detail);
  return lastError.unread = lastError.described = code;
}

gpurt_error takeLastError() noexcept { return std::exchange(lastError.unread, GPURT_SUCCESS); }
const char* lastErrorDetail() noexcept { return lastError.detail; }
gpurt_error errorOfLastDetail() noexcept { return lastError.described; }

}  // namespace gpurt::core
