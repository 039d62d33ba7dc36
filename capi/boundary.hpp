// What every C entry point shares.
#pragma once

#include <exception>

#include "base/error.hpp"

namespace gpurt::core {

enum class CallKind {
  Ordinary,
  // Destructors call it, and have nobody to tell of a failure.
  CleanUp
};

gpurt_error recordCurrentException(const char* call, CallKind kind) noexcept;

// Runs the body of the entry point `call`, and turns what it throws into the thread's last error.
template <class Body>
gpurt_error atBoundary(const char* call, const Body& body, CallKind kind = CallKind::Ordinary) {
  try {
    body();
    return GPURT_SUCCESS;
  } catch (const std::exception&) {
    return recordCurrentException(call, kind);
  }
}

template <class Body>
gpurt_error cleanUpAtBoundary(const char* call, const Body& body) {
  return atBoundary(call, body, CallKind::CleanUp);
}

// An output parameter, which holds zero if the call fails.
template <class T>
T& output(T* argument, const char* name) {
  return required(argument, name) = T{};
}

// Checks the output parameter before anything is made for it.
template <class T, class Make>
void produce(T* argument, const char* name, const Make& make) {
  T& result = output(argument, name);
  result = make();
}

}  // namespace gpurt::core
