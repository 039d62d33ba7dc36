// The options of a run-time kernel. gpurt applies macros and include folders itself, alike for every
// compiler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpurt::core {

struct Options {
  explicit Options(std::string_view line);

  // Whether the flags make the code depend on other files, or on this machine's processor.
  bool haveHiddenInputs() const;
  bool silenceWarnings() const;

  std::string directives;  // -D and -U, in their order, as #define and #undef
  std::vector<std::string> includeFolders;
  std::vector<std::string> flags;  // all but -D and -I
};

// Splits at spaces that are not in quotes.
std::vector<std::string> wordsOf(std::string_view line);

}  // namespace gpurt::core
