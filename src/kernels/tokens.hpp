// Cuts C++ into words and signs, well enough to find its directives and declarations.
#pragma once

#include <string_view>
#include <vector>

namespace gpurt::core {

// A directive, or the code between two. The tokens are views of the text, and comments are left out.
struct Passage {
  bool isDirective;
  std::vector<std::string_view> tokens;  // of a directive, those after the #
};

// A literal is one token, and so is the name of an included file. Every other sign stands alone.
std::vector<Passage> passagesOf(std::string_view text);

bool isWordCharacter(char character) noexcept;
bool startsWith(std::string_view text, std::string_view start) noexcept;
bool contains(std::string_view text, std::string_view part) noexcept;
// `words` are separated by single spaces.
bool isOneOf(std::string_view word, std::string_view words) noexcept;

}  // namespace gpurt::core
