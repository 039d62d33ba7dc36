#include "error.hpp"

#include <cstdio>
#include <new>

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

gpurt_error record(gpurt_error code, const char* call, const char* detail) noexcept {
  std::snprintf(lastError.detail, sizeof lastError.detail, "%s%s%s", call, *call != '\0' ? ": " : "", detail);
  return lastError.unread = lastError.described = code;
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
  return record(code, "", detail);
}

gpurt_error recordCurrentException(const char* call) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return record(failure.code(), call, failure.what());
  } catch (const std::bad_alloc&) {
    return record(GPURT_ERROR_OUT_OF_MEMORY, call, "the host has no memory left for gpurt's own records");
  } catch (const std::exception& other) {
    return record(GPURT_ERROR_SYSTEM, call, other.what());
  }
}

gpurt_error takeLastError() noexcept { return std::exchange(lastError.unread, GPURT_SUCCESS); }
const char* lastErrorDetail() noexcept { return lastError.detail; }
gpurt_error errorOfLastDetail() noexcept { return lastError.described; }

}  // namespace gpurt::core
