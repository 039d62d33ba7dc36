#include "kernels/tokens.hpp"

#include <algorithm>
#include <string>

namespace gpurt::core {
namespace {

constexpr std::size_t None = std::string_view::npos;

bool isDigit(char character) noexcept { return character >= '0' && character <= '9'; }

// Each of these gives the length of what `rest` begins with.

std::size_t through(std::string_view rest, std::string_view closing, std::size_t from) {
  const std::size_t found = rest.find(closing, from);
  return found == None ? rest.size() : found + closing.size();
}

std::size_t lineComment(std::string_view rest) {
  std::size_t end = rest.find('\n');
  while (end != None && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
  return std::min(end, rest.size());
}

// A quote that its line does not close stands alone, since it may be in prose inside #if 0.
std::size_t quoted(std::string_view rest, char closing) {
  for (std::size_t next = 1; next < rest.size() && rest[next] != '\n'; next += rest[next] == '\\' ? 2U : 1U) {
    if (rest[next] == closing) return next + 1;
  }
  return 1;
}

std::size_t wordOrRawString(std::string_view rest) {
  std::size_t end = 0;
  while (end < rest.size() && (isWordCharacter(rest[end]) || (isDigit(rest[0]) && rest[end] == '\''))) ++end;
  if (!startsWith(rest.substr(end), "\"") || !isOneOf(rest.substr(0, end), "R u8R uR UR LR")) return end;
  const std::size_t open = through(rest, "(", end) - 1;
  return through(rest, ')' + std::string(rest.substr(end + 1, open - end - 1)) + '"', open);
}

std::size_t blank(std::string_view rest) {
  if (startsWith(rest, "//")) return lineComment(rest);
  if (startsWith(rest, "/*")) return through(rest, "*/", 2);
  if (startsWith(rest, "\\\n")) return 2;
  return contains(" \t\v\f", rest.substr(0, 1)) ? 1 : 0;
}

std::size_t token(std::string_view rest, bool namesFile) {
  if (rest[0] == '"' || rest[0] == '\'') return quoted(rest, rest[0]);
  if (rest[0] == '<' && namesFile) return quoted(rest, '>');
  return isWordCharacter(rest[0]) ? wordOrRawString(rest) : 1;
}

}  // namespace

std::vector<Passage> passagesOf(std::string_view text) {
  std::vector<Passage> passages{{false, {}}};
  bool atStartOfLine = true;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = blank(text);
    if (length != 0) continue;
    length = 1;
    Passage& current = passages.back();
    const char first = text[0];
    if (first == '\n') {
      if (current.isDirective) passages.push_back({false, {}});
    } else if (first == '#' && atStartOfLine) {
      if (current.tokens.empty()) passages.pop_back();
      passages.push_back({true, {}});
    } else {
      length =
          token(text, current.isDirective && current.tokens.size() == 1 && current.tokens[0] == "include");
      current.tokens.push_back(text.substr(0, length));
    }
    atStartOfLine = first == '\n';
  }
  return passages;
}

bool isWordCharacter(char character) noexcept {
  const bool letter = (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
  return letter || isDigit(character) || character == '_' || static_cast<unsigned char>(character) > 127;
}

bool startsWith(std::string_view text, std::string_view start) noexcept {
  return text.substr(0, start.size()) == start;
}

bool contains(std::string_view text, std::string_view part) noexcept { return text.find(part) != None; }

bool isOneOf(std::string_view word, std::string_view words) noexcept {
  for (std::size_t start = 0, end = 0; start < words.size(); start = end + 1) {
    end = std::min(words.find(' ', start), words.size());
    if (words.substr(start, end - start) == word) return true;
  }
  return false;
}

}  // namespace gpurt::core
