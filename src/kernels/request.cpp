#include "kernels/request.hpp"

#include <fcntl.h>

#include <cerrno>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

Request requestFor(std::string_view text, const char* path, const char* name, const char* options,
                   bool checkBounds) {
  std::string function = &required(name, "name");
  constexpr const char* InNames = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:<>, ";
  if (function.empty() || function.find_first_not_of(InNames) != std::string::npos) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "`name` is \"%.80s\"; it must name a function of the source, as in axpy or scale<float>", name);
  }
  Options parsed(options != nullptr ? options : "");
  Source files(text, parsed, path);
  Outline outline(files);
  files.makeConstexprOnGpus(outline.constantsInInitializers);
  const bool hasViews =
      files.namesView || files.namesTeam || contains(parsed.directives, "View") || contains(function, "View");
  const bool checks = hasViews && (checkBounds || contains(parsed.directives, "#define GPURT_CHECK_BOUNDS "));
  const bool needsMore = files.namesTeam || files.namesRandom || contains(function, "Random");
  files.code = {};  // a kernel keeps its request, and has no more use for these
  return {std::move(function), std::move(parsed), std::move(files), std::move(outline), checks, needsMore};
}

}  // namespace

Request Request::of(const char* source, const char* name, const char* options, bool checkBounds) {
  return requestFor(&required(source, "source"), "", name, options, checkBounds);
}

Request Request::ofFile(const char* path, const char* name, const char* options, bool checkBounds) {
  const File file(open(&required(path, "path"), O_RDONLY | O_CLOEXEC));
  const std::optional<std::string> text = file ? file.readAll() : std::nullopt;
  if (!text) {
    fail(GPURT_ERROR_INVALID_VALUE, "cannot read \"%s\": %s; a relative path starts at the working directory",
         path, systemErrorText(errno).c_str());
  }
  if (text->find('\0') != std::string::npos)
    fail(GPURT_ERROR_INVALID_VALUE, "\"%s\" holds zero bytes, as UTF-16 does; save it as UTF-8", path);
  return requestFor(*text, path, name, options, checkBounds);
}

}  // namespace gpurt::core
