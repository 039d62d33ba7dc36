// A kernel's source with the files that it includes, all read at one moment.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/compiler.hpp"
#include "kernels/options.hpp"

namespace gpurt::core {

// The header that stands in for <assert.h>.
constexpr const char* AssertHeader = "gpurt_assert.h";
// What the compiler reports for a file that is neither gpurt's nor in an include folder.
constexpr const char* ForeignHeaderMessage = "is not in an include folder, nor one of the dialect's headers";

// In Source::inDialect, or in the text of a header.
struct Place {
  std::optional<std::size_t> header;
  std::size_t offset;
};

struct Token {
  std::string text;
  Place place;
  bool isConditional;  // inside an #if, other than an include guard
};

struct Source {
  // `path` is the file that held the text, or "".
  Source(std::string_view saved, const Options& options, std::string path);

  // `places` are those of the word `const`, in the order of the code.
  void makeConstexprOnGpus(const std::vector<Place>& places);

  std::string file;
  std::string asWritten;
  // Its #include lines name `headers` instead, so that no compiler looks for files by rules of its own.
  std::string inDialect;
  std::vector<Header> headers;
  std::vector<std::string> headerFiles;

  std::vector<Token> code;  // all but the directives, with the headers in their places
  std::set<std::string> macros;
  std::set<std::string> unconditionalMacros;
  std::set<std::string> wordsInMacros;
  std::string formatThatNvidiaLacks;  // the first, such as %.*f
  bool mayPrint = false;
  bool namesView = false;
  bool namesTeam = false;
  bool namesRandom = false;
  bool includesUnknownFiles = false;
};

}  // namespace gpurt::core
