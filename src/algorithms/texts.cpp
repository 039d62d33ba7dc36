#include "algorithms/texts.hpp"

#include "base/files.hpp"
#include "kernels/unit.hpp"

namespace gpurt::core {
namespace {

struct Text {
  const char* kernels;
  const char* code;
};

// By Algorithm.
constexpr Text Texts[] = {
    {
        "clear inclusive exclusive",
#include "algorithms/scan.inc"
    },
    {
        "clear selectFlagged",
#include "algorithms/select.inc"
    },
    {
        "clear countDigits sweep setAside gather",
#include "algorithms/sort.inc"
    },
    {
        "clear measure addNearby addDirectly settle",
#include "algorithms/scatter.inc"
    },
};

const Text& textOf(const Variant& variant) { return Texts[static_cast<int>(variant.algorithm)]; }

}  // namespace

Unit unitOf(const Variant& variant) {
  std::string text;
  for (std::string macro : variant.macros) text += "#define " + macro.replace(macro.find('='), 1, " ") + '\n';
  return {{preludeText(), "", ""}, 0, text + textOf(variant).code, {}, {}};
}

std::vector<std::string> kernelsOf(const Variant& variant) { return split(textOf(variant).kernels, " "); }

}  // namespace gpurt::core
