#include <gpurt/abi.h>

#include <atomic>
#include <cstdio>

#include "backends/choice.hpp"
#include "boundary.hpp"

using namespace gpurt::core;

namespace {
std::atomic<gpurt_failure_handler> failureHandler{nullptr};
}

int gpurt_version() { return GPURT_VERSION; }
gpurt_error gpurt_get_last_error() { return takeLastError(); }
const char* gpurt_get_error_string(gpurt_error error) { return errorDescription(error); }
const char* gpurt_get_error_hint(gpurt_error error) { return errorHint(error); }
const char* gpurt_get_error_detail() { return lastErrorDetail(); }

int gpurt_is_shutdown_error(gpurt_error error) {
  return error == GPURT_ERROR_SHUTTING_DOWN || error == GPURT_ERROR_CONTEXT_DESTROYED ? 1 : 0;
}

gpurt_failure_handler gpurt_set_failure_handler(gpurt_failure_handler handler) {
  return failureHandler.exchange(handler);
}

gpurt_failure_handler gpurt_abi_describe_failure(gpurt_failure* failure, char* message, size_t capacity) {
  if (failure == nullptr || message == nullptr) return nullptr;
  const auto orUnknown = [](const char* text) { return text != nullptr ? text : "?"; };
  const bool hasDetail = errorOfLastDetail() == failure->error;
  char place[1024] = "";
  if (failure->file != nullptr) std::snprintf(place, sizeof place, " at %s:%d", failure->file, failure->line);
  std::snprintf(message, capacity, "%s failed%s: %s\n%s%s%s  %s", orUnknown(failure->call), place,
                errorDescription(failure->error), hasDetail ? "  " : "", hasDetail ? lastErrorDetail() : "",
                hasDetail ? "\n" : "", errorHint(failure->error));
  return failureHandler;
}

void gpurt_abi_print_failure(const gpurt_failure* failure) {
  if (failure == nullptr || failure->message == nullptr) return;
  // The abort that follows would drop what the program has printed.
  std::fflush(stdout);
  std::fprintf(stderr, "gpurt: %s\n", failure->message);
}

gpurt_error gpurt_abi_set_error(gpurt_error error, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  recordError(error, format != nullptr ? format : "no detail", arguments);
  va_end(arguments);
  return error;
}

gpurt_error gpurt_abi_vendor_error(int status, const char* call) {
  if (status == 0) return GPURT_SUCCESS;
  return atBoundary("", [&] { backend().devices.failWithStatus(status, &required(call, "call")); });
}
