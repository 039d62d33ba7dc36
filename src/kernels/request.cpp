#include "kernels/request.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "kernels/compiler.hpp"

namespace gpurt::core {
namespace {

constexpr const char* Prelude =
#include "prelude.inc"
    ;
constexpr const char* EntryPoints =
#include "entry_points.inc"
    ;

bool includesAnotherFile(const std::string& line) {
  const std::size_t keyword = line.find("include");
  if (keyword == std::string::npos || line.find('#') > keyword) return false;
  const std::size_t operand = line.find_first_not_of(" \t", keyword + sizeof "include" - 1);
  return operand == std::string::npos ||
         std::none_of(std::begin(StandardHeaders), std::end(StandardHeaders), [&](const char* header) {
           return line.find(std::string("<") + header + '>') == operand;
         });
}

}  // namespace

Request Request::of(const char* source, const char* name, const char* options) {
  Request request{&required(source, "source"), &required(name, "name"), {}, {}};
  bool definitionFollows = false;
  for (const std::string& word : split(options != nullptr ? options : "", " \t\r\n")) {
    if (std::exchange(definitionFollows, word == "-D")) {
      request.definitions.push_back(word);
    } else if (!definitionFollows) {
      word.rfind("-D", 0) == 0 ? request.definitions.push_back(word.substr(2))
                               : request.options.push_back(word);
    }
  }
  constexpr const char* InNames = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:<>, ";
  if (request.name.empty() || request.name.find_first_not_of(InNames) != std::string::npos) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "`name` is \"%.80s\"; it must name a function of the source, as in axpy or scale<float>", name);
  }
  return request;
}

// The user's macros must not reach gpurt's own text, so -D takes effect after the prelude, and whatever the
// user defined is undefined again once the function has been named.
std::string Request::text() const {
  std::string own;
  for (std::string definition : definitions) {
    const std::size_t equals = definition.find('=');
    own += "#define " +
           (equals != std::string::npos ? definition.replace(equals, 1, " ") : definition + " 1") + '\n';
  }
  own += "#line 1 \"" + name + "\"\n" + source + "\n\n";
  std::string undefined;
  for (const std::string& line : split(own, "\n")) {
    const std::vector<std::string> words = split(line, "#( \t\r");
    if (words.size() < 2 || words[0] != "define" || line.find('#') > line.find("define")) continue;
    // One of gpurt's own can only stand behind an #ifndef.
    if (words[1].rfind("GPURT_", 0) != 0) undefined += "#undef " + words[1] + '\n';
  }
  const std::string chosen = "struct gpurt_chosen { using gpurt_pointer = decltype(&::" + name +
                             "); static constexpr gpurt_pointer gpurt_function = &::" + name + "; };\n";
  return Prelude + own + "#line 1 \"gpurt's call of " + name + "\"\n" + chosen + undefined + EntryPoints;
}

bool Request::hasHiddenInputs() const {
  const std::vector<std::string> lines = split(source, "\n");
  return std::any_of(lines.begin(), lines.end(), includesAnotherFile) ||
         std::any_of(options.begin(), options.end(), [](const std::string& option) {
           return option[0] != '-' || option.find("include") != std::string::npos ||
                  option.find("native") != std::string::npos || option.rfind("-imacros", 0) == 0 ||
                  option.rfind("-l", 0) == 0;
         });
}

}  // namespace gpurt::core
