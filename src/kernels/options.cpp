#include "kernels/options.hpp"

#include <algorithm>

#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

constexpr const char* Spaces = " \t\r\n";

// Quotes hold a word together, as in a shell. In a macro's value they also stay, since -DNAME="text" defines
// a string. One without a partner is an ordinary character, and so is the apostrophe in 1'000.
std::string takeWord(std::string_view& line, bool isMacro) {
  line.remove_prefix(std::min(line.find_first_not_of(Spaces), line.size()));
  std::string word;
  while (!line.empty() && !contains(Spaces, line.substr(0, 1))) {
    const bool opens = line[0] == '"' || (line[0] == '\'' && (word.empty() || !isWordCharacter(word.back())));
    const std::size_t closing = opens ? line.find(line[0], 1) : std::string_view::npos;
    const std::size_t length = closing != std::string_view::npos ? closing + 1 : 1;
    const bool isValue = isMacro && contains(word, "=");
    word += length == 1 || isValue ? line.substr(0, length) : line.substr(1, length - 2);
    line.remove_prefix(length);
  }
  return word;
}

std::string definitionOf(std::string macro) {
  const std::size_t equals = macro.find('=');
  const std::string name = macro.substr(0, macro.find_first_of("=("));
  return "#undef " + name + "\n#define " +
         (equals != std::string::npos ? macro.replace(equals, 1, " ") : macro + " 1") + '\n';
}

}  // namespace

Options::Options(std::string_view line) {
  for (;;) {
    line.remove_prefix(std::min(line.find_first_not_of(Spaces), line.size()));
    if (line.empty()) return;
    // The operand may follow at once or as a word of its own, and the whole may be in quotes.
    const bool unquoted = isOneOf(line.substr(0, 2), "-D -U -I");
    const std::string word = unquoted ? std::string(line.substr(0, 2)) : takeWord(line, false);
    const std::string flag = word.substr(0, 2);
    if (unquoted) line.remove_prefix(2);
    if (!isOneOf(flag, "-D -U -I")) {
      if (!word.empty()) flags.push_back(word);
      continue;
    }
    const std::string operand = word == flag ? takeWord(line, flag == "-D") : word.substr(2);
    if (operand.empty()) continue;
    if (flag == "-D") directives += definitionOf(operand);
    if (flag == "-I") includeFolders.push_back(operand);
    if (flag == "-U") {
      directives += "#undef " + operand + '\n';
      flags.push_back(flag + operand);  // it may be meant for the compiler's own headers
    }
  }
}

bool Options::haveHiddenInputs() const {
  return std::any_of(flags.begin(), flags.end(), [](const std::string& flag) {
    return flag[0] != '-' || contains(flag, "include") || contains(flag, "native") ||
           startsWith(flag, "-i") || startsWith(flag, "-l");
  });
}

bool Options::silenceWarnings() const { return std::find(flags.begin(), flags.end(), "-w") != flags.end(); }

std::vector<std::string> wordsOf(std::string_view line) {
  std::vector<std::string> words;
  while (line.find_first_not_of(Spaces) != std::string_view::npos) words.push_back(takeWord(line, false));
  return words;
}

}  // namespace gpurt::core
