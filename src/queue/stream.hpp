#pragma once

#include "backends/interface/streams.hpp"

namespace gpurt::core {

// Where a command goes.
struct Stream {
  static constexpr const char* Noun = "stream";

  enum class Origin : std::uint8_t {
    // Calls without a stream use the device's default one, and wait for it.
    Implied,
    Created,
    Wrapped
  };

  void* native = nullptr;
  StreamIdentity identity;
  int device = 0;
  Origin origin = Origin::Implied;

  static Stream defaultOf(int device) noexcept { return {nullptr, {}, device, Origin::Implied}; }
  bool isImplied() const noexcept { return origin == Origin::Implied; }
};

}  // namespace gpurt::core
