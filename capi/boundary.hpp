// What every C entry point shares.
#pragma once

#include <cstdint>
#include <exception>

#include "error.hpp"

namespace gpurt::core {

// Runs the body of the entry point `call`, and turns what it throws into the thread's last error.
template <class Body>
gpurt_error guarded(const char* call, const Body& body) {
  try {
    body();
    return GPURT_SUCCESS;
  } catch (const std::exception&) {
    return recordCurrentException(call);
  }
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

// Fills a struct whose first member is the size that the caller knows, and says there how much was filled.
// Once a struct has grown, callers that know an earlier size must still be served.
template <class Struct>
void writeSized(Struct* argument, const char* name, Struct value) {
  const std::uint32_t size = required(argument, name).size;
  if (size < sizeof value || size > LargestStruct) {
    fail(GPURT_ERROR_INVALID_VALUE, "`%s->size` is %u; set it to the struct's sizeof", name, size);
  }
  value.size = sizeof value;
  *argument = value;
}

}  // namespace gpurt::core
