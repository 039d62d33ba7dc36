#include "kernels/unit.hpp"

#include <filesystem>
#include <iomanip>
#include <map>
#include <sstream>

#include "base/error.hpp"
#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

constexpr std::string_view Prelude =
#include "kernels/prelude.inc"
    ;
constexpr std::string_view OnRequest =
#include "kernels/on_request.inc"
    ;
constexpr std::string_view InDialect =
#include "kernels/dialect.inc"
    ;
constexpr std::string_view Native =
#include "kernels/native.inc"
    ;
constexpr const char* Assert =
#include "kernels/assert.inc"
    ;

// Outside the dialect too, a source can include these on a GPU, whose compiler has no such files.
constexpr const char* BuiltInHeaders[] = {"float.h", "math.h", "stddef.h", "stdint.h", "stdbool.h"};

std::string startOf(const std::string& file) {
  std::ostringstream line;
  line << "#line 1 " << std::quoted(file) << '\n';
  return line.str();
}

std::string choicesOf(const Plan& plan) {
  std::string text;
  for (std::size_t number = 0; number < plan.functions.size(); ++number) {
    const char* name = plan.functions[number].name.c_str();
    text += format("struct gpurt_chosen%zu { using gpurt_pointer = decltype(&%s);\n", number, name) +
            format("  static constexpr gpurt_pointer gpurt_function = &%s; };\n", name);
  }
  return text;
}

// The team size that an entry point is compiled for, or 0 if it serves all.
unsigned fixedTeamSize(Uses uses, Use use, bool onHost) noexcept {
  return onHost || uses == AllUses ? 0 : teamSizeOf(use);
}

// Uses that differ only in what an entry point chooses when it runs have one form.
struct Form {
  // On a GPU, code that chooses the reduction when it runs compiles slower than one, and faster than all
  // three.
  Form(Uses uses, Use use, bool onHost)
      : everyRank(servesEveryRank(uses, use)),
        operation(uses == AllUses && (!onHost || everyRank) ? MixedReductions : operationOf(use)) {
    constexpr const char* Operations[] = {"sum", "min", "max", "any"};
    name = isLoop(use) ? "loop" : Operations[operation];
    if (isLoop(use) || isOverBox(use)) name += everyRank ? "N" : std::to_string(rankOf(use));
  }

  bool everyRank;
  unsigned operation;  // of a reduction
  std::string name;
};

std::string entryPointsOf(const Plan& plan, bool onHost) {
  constexpr const char* Operations[] = {"GPURT_REDUCE_SUM", "GPURT_REDUCE_MIN", "GPURT_REDUCE_MAX",
                                        "::gpurt::detail::ChosenAtRunTime"};
  std::map<std::string, std::string> macros;  // by symbol, without the closing bracket
  std::string signatures = "GPURT_DETAIL_SIGNATURES(" + std::to_string(plan.functions.size());
  for (std::size_t number = 0; number < plan.functions.size(); ++number) {
    const Uses uses = plan.functions[number].uses;
    const std::string function = format(", GPURT_DETAIL_ENTRIES(%zu)", number);
    signatures += function;
    for (Use use = 0; use < UseCount; ++use) {
      if ((uses & bitOf(use)) == 0) continue;
      const EntryPoints<std::string> symbols = symbolsOf(plan, number, use, onHost);
      if (symbols.main.empty() || macros.count(symbols.main) != 0) continue;
      if (isOverTeams(use)) {
        macros[symbols.main] = format("GPURT_DETAIL_TEAMS(%s, %u%s", symbols.main.c_str(),
                                      fixedTeamSize(uses, use, onHost), function.c_str());
        continue;
      }
      const Form form(uses, use, onHost);
      const std::string rank = form.everyRank ? function + (isLoop(use) ? "::EveryLargeRank" : "::EveryRank")
                                              : ", " + std::to_string(rankOf(use));
      const std::string operation = isLoop(use) ? "" : std::string(", ") + Operations[form.operation];
      const bool hasRank = isOverBox(use) || rankOf(use) > 1;
      const char* macro = isLoop(use) ? (hasRank ? "LOOP" : "LINE") : (hasRank ? "REDUCE_BOX" : "REDUCE");
      macros[symbols.main] = format("GPURT_DETAIL_%s(%s%s%s%s", macro, symbols.main.c_str(),
                                    operation.c_str(), hasRank ? rank.c_str() : "", function.c_str());
      if (symbols.partials.empty() || isOverBox(use)) continue;
      macros.try_emplace(symbols.partials, "GPURT_DETAIL_PARTIALS(" + symbols.partials + operation)
          .first->second += function;
    }
  }
  std::string text;
  for (const auto& [symbol, macro] : macros) text += macro + ")\n";
  return text + signatures + ")\n";
}

std::string textOf(const Request& request, const Plan& plan, bool onHost) {
  const Source& source = request.source;
  std::string text;
  if (plan.inDialect && !request.outline.namesRestrict && source.unconditionalMacros.count("restrict") == 0)
    text += "#define restrict __restrict__\n";
  text += "GPURT_DETAIL_BEGIN_SOURCE\n";
  if (plan.inDialect) text += "namespace gpurt_dialect::source {\n";

  // The user's macros must not reach gpurt's own text, so -D takes effect only here, and whatever the user
  // defined is undefined again once the functions have been named.
  text += request.options.directives;
  if (plan.inDialect && source.unconditionalMacros.count("assert") == 0)
    text += format("#include <%s>\n", AssertHeader);
  text += startOf(!source.file.empty() ? source.file : plan.functions.size() == 1 ? request.name : "kernels");
  text +=
      (plan.inDialect ? source.inDialect : source.asWritten) + "\n\n" + startOf(CallText) + choicesOf(plan);
  for (const std::string& macro : source.macros) {
    // One of gpurt's own, or of a compiler's such as __global__, can only stand behind an #if.
    if (!startsWith(macro, "GPURT_") && !startsWith(macro, "__")) text += "#undef " + macro + '\n';
  }
  if (plan.inDialect) text += "}\n";
  return text + startOf(OwnText) + "GPURT_DETAIL_END_SOURCE\n" + entryPointsOf(plan, onHost);
}

}  // namespace

EntryPoints<std::string> symbolsOf(const Plan& plan, std::size_t number, Use use, bool onHost) {
  if (isOverTeams(use)) {
    const unsigned size = fixedTeamSize(plan.functions[number].uses, use, onHost);
    return {plan.mayHaveTeams ? format("gpurt_teams%u_%zu", size, number) : "", "", ""};
  }
  const std::string form = "gpurt_" + Form(plan.functions[number].uses, use, onHost).name;
  const std::string main = form + '_' + std::to_string(number);
  if (onHost || isLoop(use)) return {main, "", ""};
  return {main, main + "_wide", (isOverBox(use) ? main : form) + "_partials"};
}

std::string_view preludeText() noexcept { return Prelude; }

Unit unitFor(const Request& request, const Plan& plan, bool onHost) {
  static const std::size_t hash =
      std::hash<std::string>()(std::string(Prelude).append(OnRequest).append(InDialect).append(Native));
  // Outside the dialect the compiler reads the files itself, and the copies only serve the cache's key.
  Unit unit{{Prelude, request.namesTeamOrRandom ? OnRequest : "", plan.inDialect ? InDialect : Native},
            hash,
            textOf(request, plan, onHost),
            request.source.headers,
            request.options.flags};
  if (request.checksBounds) unit.flags.emplace_back("-DGPURT_CHECK_BOUNDS");
  if (plan.inDialect) unit.headers.push_back({AssertHeader, Assert});
  if (!plan.inDialect && !onHost) {
    for (const char* name : BuiltInHeaders) unit.headers.push_back({name, "\n"});
  }
  if (!plan.inDialect || request.hasHiddenInputs()) {
    if (!request.source.file.empty())
      unit.flags.push_back("-I" + std::filesystem::absolute(request.source.file).parent_path().string());
    for (const std::string& folder : request.options.includeFolders) unit.flags.push_back("-I" + folder);
  }
  if (!plan.inDialect && onHost) unit.flags.emplace_back("-idirafter.");
  return unit;
}

}  // namespace gpurt::core
