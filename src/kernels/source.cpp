#include "kernels/source.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/files.hpp"
#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

namespace fs = std::filesystem;

// The dialect has what kernels use of these.
constexpr const char* DialectHeaders =
    "assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h "
    "tgmath.h "
    "algorithm cassert cfloat cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring "
    "gpurt/array.hpp gpurt/atomic.hpp gpurt/complex.hpp gpurt/config.hpp gpurt/operations.hpp "
    "gpurt/random.hpp gpurt/team.hpp gpurt/values.hpp gpurt/view.hpp";
constexpr const char* EmptyHeader = "gpurt_empty.h";

// Without a byte order mark, which compilers take only at the start of a file, and with one kind of line end.
std::string plainText(std::string_view saved) {
  constexpr std::string_view Mark = "\xEF\xBB\xBF";
  if (startsWith(saved, Mark)) saved.remove_prefix(Mark.size());
  std::string text;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    if (saved.substr(at, 2) != "\r\n") text += saved[at] == '\r' ? '\n' : saved[at];
  }
  return text;
}

// NVIDIA's printf makes nonsense of %zu, %td and %jd. On a 64-bit platform, %lu and %ld mean the same.
std::string withPortableFormats(std::string text) {
  for (const Passage& passage : passagesOf(text)) {
    for (const std::string_view token : passage.tokens) {
      if (token[0] != '"' || (passage.isDirective && passage.tokens[0] != "define")) continue;
      for (std::size_t at = token.find('%'); at < token.size(); at = token.find('%', at + 1)) {
        // Not the flag that is a space: "90% to go" is more likely text.
        at = token.find_first_not_of("-+#.*0123456789", at + 1);
        if (at == std::string_view::npos) break;
        if (contains("ztj", token.substr(at, 1)) && contains("diouxX", token.substr(at + 1, 1)))
          text[static_cast<std::size_t>(token.data() - text.data()) + at] = 'l';
      }
    }
  }
  return text;
}

std::string_view firstFormatThatNvidiaLacks(std::string_view literal) {
  for (std::size_t at = literal.find('%'); at != std::string_view::npos;) {
    const std::size_t letter = literal.find_first_not_of("-+#.*0123456789h", at + 1);
    if (letter == std::string_view::npos) break;
    const std::string_view conversion = literal.substr(at, letter + 1 - at);
    if (contains(conversion, ".*") || contains(conversion, "hh")) return conversion;
    at = literal.find('%', letter + 1);
  }
  return {};
}

bool isIncludeGuard(const Passage& test, const Passage& next) {
  return test.tokens.size() == 2 && test.tokens[0] == "ifndef" && next.isDirective &&
         next.tokens.size() >= 2 && next.tokens[0] == "define" && next.tokens[1] == test.tokens[1];
}

class Reader {
 public:
  Reader(Source& source, const Options& options) : source_(source), folders_(options.includeFolders) {}

  // Gives the text with its #include lines redirected, after `redirected`. `folder` holds its file, if it has
  // one.
  std::string read(std::string_view text, const fs::path& folder = {}, std::optional<std::size_t> header = {},
                   std::string redirected = "") {
    const char* copied = text.data();
    const std::size_t outerConditions = conditions_.size();
    const std::vector<Passage> passages = passagesOf(text);
    for (auto passage = passages.begin(); passage != passages.end(); ++passage) {
      const std::vector<std::string_view>& tokens = passage->tokens;
      for (const std::string_view token : tokens)
        note(token, {header, redirected.size() + static_cast<std::size_t>(token.data() - copied)},
             passage->isDirective);
      if (!passage->isDirective || tokens.empty()) continue;
      const std::string_view keyword = tokens[0];
      const bool inCondition = conditions_.size() > outerConditions;
      if (startsWith(keyword, "if")) {
        conditions_.push_back(passage + 1 == passages.end() || !isIncludeGuard(*passage, passage[1]));
      } else if (startsWith(keyword, "el") && inCondition) {
        conditions_.back() = true;
      } else if (keyword == "endif" && inCondition) {
        conditions_.pop_back();
      } else if (keyword == "define" && tokens.size() > 1) {
        source_.macros.emplace(tokens[1]);
        if (!isConditional()) source_.unconditionalMacros.emplace(tokens[1]);
        for (auto word = tokens.begin() + 2; word != tokens.end(); ++word)
          source_.wordsInMacros.emplace(*word);
      } else if (keyword == "include" && tokens.size() > 1 && namesFile(tokens[1])) {
        redirected.append(copied, static_cast<std::size_t>(keyword.data() - copied));
        redirected += replacementFor(tokens[1], folder);
        copied = tokens[1].data() + tokens[1].size();
      } else if (isOneOf(keyword, "include include_next import embed")) {
        source_.includesUnknownFiles = true;
      }
    }
    conditions_.resize(outerConditions);
    return redirected.append(copied, text.data() + text.size());
  }

 private:
  static bool namesFile(std::string_view operand) {
    return operand.size() > 2 && operand.back() == (operand[0] == '<' ? '>' : '"') &&
           (operand[0] == '<' || operand[0] == '"');
  }

  bool isConditional() const {
    return std::find(conditions_.begin(), conditions_.end(), true) != conditions_.end();
  }

  void note(std::string_view token, Place place, bool inDirective) {
    if (token == "printf") source_.mayPrint = true;
    if (token[0] == '"' && source_.formatThatNvidiaLacks.empty())
      source_.formatThatNvidiaLacks = firstFormatThatNvidiaLacks(token);
    if (token == "View") source_.namesView = true;
    if (token == "Team") source_.namesTeam = true;
    if (token == "Random") source_.namesRandom = true;
    if (token == "__has_include") source_.includesUnknownFiles = true;
    if (!inDirective) source_.code.push_back({std::string(token), place, isConditional()});
  }

  std::string replacementFor(std::string_view operand, const fs::path& folder) {
    const std::string name(operand.substr(1, operand.size() - 2));
    const bool quoted = operand[0] == '"';
    const bool ofDialect = isOneOf(name, DialectHeaders);
    const fs::path file = ofDialect && !quoted ? fs::path() : find(name, quoted, folder);
    if (!file.empty()) return "include <" + headerFor(file, name) + '>';
    if (ofDialect)
      return std::string("include <") + (contains(name, "assert") ? AssertHeader : EmptyHeader) + '>';
    source_.includesUnknownFiles = true;
    return "error \"" + name + ' ' + ForeignHeaderMessage + '"';
  }

  fs::path find(const std::string& name, bool quoted, const fs::path& folder) const {
    std::vector<fs::path> folders(folders_.begin(), folders_.end());
    if (quoted)
      folders.insert(folder.empty() ? folders.end() : folders.begin(), folder.empty() ? "." : folder);
    if (fs::path(name).is_absolute()) folders = {"/"};
    for (const fs::path& candidate : folders) {
      std::error_code absent;
      if (fs::is_regular_file(candidate / name, absent)) return candidate / name;
    }
    return {};
  }

  std::string headerFor(const fs::path& file, const std::string& name) {
    const std::size_t place = source_.headers.size();
    const auto [known, isNew] = places_.try_emplace(fs::canonical(file), place);
    if (isNew) {
      source_.headers.push_back({"gpurt_header_" + std::to_string(place) + ".h", ""});
      source_.headerFiles.push_back(file);
      std::string text = read(withPortableFormats(plainText(textOf(file))), file.parent_path(), place,
                              "#line 1 \"" + name + "\"\n");
      source_.headers[place].text = text += "\n\n";
    }
    return source_.headers[known->second].name;
  }

  static std::string textOf(const fs::path& file) {
    std::optional<std::string> text = File(open(file.c_str(), O_RDONLY | O_CLOEXEC)).readAll();
    return text ? std::move(*text) : "#error \"this file cannot be read\"";
  }

  Source& source_;
  const std::vector<std::string>& folders_;
  std::map<fs::path, std::size_t> places_;  // in source_.headers
  std::vector<bool> conditions_;            // for each open #if, whether it is more than an include guard
};

}  // namespace

Source::Source(std::string_view saved, const Options& options, std::string path)
    : file(std::move(path)), asWritten(plainText(saved)), headers{{EmptyHeader, "\n"}} {
  Reader reader(*this, options);
  reader.read(options.directives);
  inDialect =
      reader.read(withPortableFormats(asWritten), file.empty() ? "" : fs::absolute(file).parent_path());
}

void Source::makeConstexprOnGpus(const std::vector<Place>& places) {
  std::for_each(places.rbegin(), places.rend(), [&](const Place& place) {
    std::string& text = place.header ? headers[*place.header].text : inDialect;
    text.replace(place.offset, sizeof "const" - 1, "GPURT_DETAIL_CONST");
  });
}

}  // namespace gpurt::core
