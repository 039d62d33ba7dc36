// A quick hash for tables of hints. It is not stable between releases.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace gpurt::core {

constexpr std::uint64_t GoldenRatio = 0x9e3779b97f4a7c15;

constexpr std::uint64_t mixedWith(std::uint64_t hash, std::uint64_t word) noexcept {
  hash = (hash ^ word) * GoldenRatio;
  return hash ^ hash >> 32;
}

inline std::uint64_t mixedWith(std::uint64_t hash, std::string_view bytes) noexcept {
  return mixedWith(hash, std::hash<std::string_view>()(bytes));
}

}  // namespace gpurt::core
