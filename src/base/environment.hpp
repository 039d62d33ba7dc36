// Reading settings, the same in every locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpurt::core {

// Empty when unset, and in a set-user-ID process.
std::string environmentText(const char* name);
// Nothing when unset. Warns, and gives nothing, unless it is a whole number up to `largest`.
std::optional<std::uint64_t> environmentNumber(const char* name, std::uint64_t largest);
std::optional<std::uint64_t> parseNumber(std::string_view text) noexcept;
std::string asciiLowerCase(std::string text);

}  // namespace gpurt::core
