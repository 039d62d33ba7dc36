// The part of gpurt-kernels that reads C++ sources, exactly as the library does at run time. It is not for
// users, and each action writes to stdout.
//
//   movers                                      the source of the library's own kernels
//   describe FILE OPTIONS                       a line for each fact about the source
//   compile FILE OPTIONS TARGET FUNCTION...     an object for the host, or code for a GPU
//   surround FILE OPTIONS TARGET FUNCTION...    the source with its entry points, for another compiler
#include <cstdio>
#include <exception>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "arrays/move_kernels.hpp"
#include "base/error.hpp"
#include "kernels/builds.hpp"
#include "kernels/diagnostics.hpp"
#include "kernels/tokens.hpp"
#include "kernels/unit.hpp"

namespace gpurt::core {
namespace {

using Words = std::vector<std::string>;

std::string describe(const char* file, const char* options) {
  const Request request = Request::ofFile(file, "none", options, true);
  std::string facts;
  for (const Definition& function : request.outline.functions)
    facts += (function.isSurelyKernel ? "kernel " : "function ") + function.name + '\n';
  for (const std::string& header : request.source.headerFiles) facts += "header " + header + '\n';
  if (request.namesTeamOrRandom) facts += "teams\n";
  if (request.source.mayPrint) facts += "prints\n";
  if (request.checksBounds) facts += "views\n";
  return facts;
}

// The CPU's code is linked into the program, and has this list in place of a module's own.
std::string symbolList(const Request& request, const Plan& plan) {
  std::set<std::string> symbols{SignaturesSymbol};
  if (request.checksBounds) symbols.insert(WatchBoundsSymbol);
  for (std::size_t number = 0; number < plan.functions.size(); ++number) {
    for (Use use = 0; use < UseCount; ++use) symbols.insert(symbolsOf(plan, number, use, true).main);
  }
  symbols.erase("");
  std::string text = "struct gpurt_symbol { const char* name; const void* address; };\n";
  text += "GPURT_DETAIL_ENTRY const gpurt_symbol gpurt_symbols[] = {\n";
  for (const std::string& symbol : symbols)
    text += format("  {\"%s\", (const void*)&%s},\n", symbol.c_str(), symbol.c_str());
  return text + "  {}};\n";
}

std::string compile(const Request& request, Unit unit, const std::string& target) {
  const bool onHost = target == "host";
  if (onHost) unit.flags.emplace_back("-c");
  const Compiler compiler = startsWith(target, "compute_") ? nvidiaCompiler(target) : compilerFor(target);
  const Output output = compiler.compile(unit);
  const char* const file = request.source.file.c_str();
  if (output.image.empty()) {
    fail(GPURT_ERROR_COMPILE_FAILED, "%s does not compile for %s:\n%s", file, target.c_str(),
         explainFailure(request, output.log, "").c_str());
  }
  const std::string problem = onHost ? hostOnlyConstruct(request, output) : "";
  if (!problem.empty()) {
    fail(GPURT_ERROR_COMPILE_FAILED, "%s is outside the dialect that every back end compiles:\n  %s", file,
         problem.c_str());
  }
  return output.image;
}

std::string act(const Words& words) {
  const std::string& action = words.at(0);
  if (action == "movers") return MoveKernels;
  const char* const file = words.at(1).c_str();
  const char* const options = words.at(2).c_str();
  if (action == "describe") return describe(file, options);

  const std::string& target = words.at(3);
  const Request request = Request::ofFile(file, words.at(4).c_str(), options, false);
  const Plan plan =
      planForAllUses({words.begin() + 4, words.end()}, action == "compile", request.namesTeamOrRandom);
  Unit unit = unitFor(request, plan, target == "host");
  if (target == "host") unit.text += symbolList(request, plan);
  return action == "compile" ? compile(request, unit, target) : unit.wholeText();
}

}  // namespace
}  // namespace gpurt::core

int main(int count, char** words) {
  try {
    return std::cout << gpurt::core::act({words + 1, words + count}) << std::flush ? 0 : 1;
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "gpurt-kernels: %s\n", problem.what());
    return 1;
  }
}
