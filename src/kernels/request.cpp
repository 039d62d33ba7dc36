#include "kernels/request.hpp"

#include <utility>

#include "base/error.hpp"
#include "kernels/tokens.hpp"

namespace gpurt::core {

Request Request::of(const char* source, const char* name, const char* options, bool checkBounds) {
  const std::string_view text = &required(source, "source");
  std::string function = &required(name, "name");
  constexpr const char* InNames = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:<>, ";
  if (function.empty() || function.find_first_not_of(InNames) != std::string::npos) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "`name` is \"%.80s\"; it must name a function of the source, as in axpy or scale<float>", name);
  }
  Options parsed(options != nullptr ? options : "");
  Source files(text, parsed);
  Outline outline(files);
  files.makeConstexprOnGpus(outline.constantsInInitializers);
  const bool hasViews =
      files.namesView || files.namesTeam || contains(parsed.directives, "View") || contains(function, "View");
  const bool checks = hasViews && (checkBounds || contains(parsed.directives, "#define GPURT_CHECK_BOUNDS "));
  const bool needsMore = files.namesTeam || files.namesRandom || contains(function, "Random");
  files.code = {};  // a kernel keeps its request, and has no more use for these
  return {std::move(function), std::move(parsed), std::move(files), std::move(outline), checks, needsMore};
}

}  // namespace gpurt::core
