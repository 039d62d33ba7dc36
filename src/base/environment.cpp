#include "base/environment.hpp"

#include <charconv>
#include <cinttypes>
#include <cstdlib>

#include "base/error.hpp"

namespace gpurt::core {

std::string environmentText(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::optional<std::uint64_t> parseNumber(std::string_view text) noexcept {
  std::uint64_t number = 0;
  const std::from_chars_result parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<std::uint64_t> environmentNumber(const char* name, std::uint64_t largest) {
  const std::string text = environmentText(name);
  if (text.empty()) return std::nullopt;
  const std::optional<std::uint64_t> number = parseNumber(text);
  if (number && *number <= largest) return number;
  warn("ignoring %s=%s: it must be a whole number from 0 to %" PRIu64, name, text.c_str(), largest);
  return std::nullopt;
}

std::string asciiLowerCase(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

}  // namespace gpurt::core
