// Structs whose first member is their size. A caller may know any released size, or a later one.
#pragma once

#include <gpurt/abi.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "base/error.hpp"

namespace gpurt::core {

// Every size that a release has had, in ascending order.
template <class Struct>
struct ReleasedSizes;

// clang-format off
template <> struct ReleasedSizes<gpurt_abi_loop> { static constexpr std::size_t Bytes[] = {152, 200}; };
template <> struct ReleasedSizes<gpurt_device_properties> { static constexpr std::size_t Bytes[] = {352}; };
template <> struct ReleasedSizes<gpurt_mem_cache_stats> { static constexpr std::size_t Bytes[] = {72}; };
// clang-format on

// How many of the caller's bytes the library understands; 0 if its `size` cannot be right.
template <class Struct>
std::size_t knownBytes(const Struct& argument) noexcept {
  // No struct will grow beyond this, so a larger `size` was never set.
  constexpr std::size_t Largest = 4096;
  if (argument.size > Largest) return 0;
  if (argument.size >= sizeof(Struct)) return sizeof(Struct);
  std::size_t known = 0;
  for (const std::size_t released : ReleasedSizes<Struct>::Bytes) {
    if (released <= argument.size) known = released;
  }
  return known;
}

// Copies the caller's struct to `whole`, with zero in the members that it lacks. False if it has bytes that
// are not understood and not zero, since a request must never be dropped in silence.
template <class Struct>
bool readSized(const Struct& argument, Struct& whole) noexcept {
  const auto* from = reinterpret_cast<const unsigned char*>(&argument);
  auto* to = reinterpret_cast<unsigned char*>(&whole);
  // The first release's size is the usual one here, and copying a constant length is several times faster.
  constexpr std::size_t First = ReleasedSizes<Struct>::Bytes[0];
  const std::size_t known = argument.size == First ? First : knownBytes(argument);
  if (known == 0) return false;
  std::memcpy(to, from, First);
  std::memset(to + First, 0, sizeof whole - First);
  if (argument.size == First) return true;
  std::memcpy(to + First, from + First, known - First);
  return std::all_of(from + known, from + argument.size, [](unsigned char byte) { return byte == 0; });
}

// Fills as much of the caller's struct as both sides know, and says in its `size` how much that was. If
// `make` fails, the other members are zero.
template <class Struct, class Make>
void produceSized(Struct* argument, const char* name, const Make& make) {
  const std::size_t known = knownBytes(required(argument, name));
  if (known == 0) {
    fail(GPURT_ERROR_INVALID_VALUE, "`%s->size` is %u; set it to the struct's sizeof", name, argument->size);
  }
  std::memset(reinterpret_cast<char*>(argument) + sizeof argument->size, 0, known - sizeof argument->size);
  Struct value = make();
  value.size = static_cast<std::uint32_t>(known);
  std::memcpy(argument, &value, known);
}

}  // namespace gpurt::core
