// What a user asks to have compiled, and the text that a compiler gets for it.
#pragma once

#include <string>
#include <vector>

namespace gpurt::core {

struct Request {
  static Request of(const char* source, const char* name, const char* options);

  std::string text() const;
  // Whether the code depends on something that a key cannot hold: other files, or this machine's processor.
  bool hasHiddenInputs() const;

  std::string source;
  std::string name;
  std::vector<std::string> definitions;  // what followed each -D
  std::vector<std::string> options;
};

}  // namespace gpurt::core
