// Gets code for a request from the disk cache or from a compiler, by the first of its plans that works.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/compiler.hpp"
#include "kernels/plan.hpp"

namespace gpurt::core {

struct Build {
  Plan plan;
  std::string key;  // empty if the result must not be cached
};

struct Code {
  std::string image;
  std::string warning;  // why the source may not compile for other back ends, or ""
};

Compiler compilerFor(const std::string& architecture);

class Builder {
 public:
  // It refers to `request`. A missing compiler is no error until something must be compiled.
  Builder(const Request& request, const std::string& architecture, Uses wanted);

  // What would serve if a cache had it, the best first.
  const std::vector<Build>& candidates() const noexcept { return candidates_; }
  // Also stores the code. Throws with the compiler's messages.
  std::pair<Build, Code> compile() const;
  // Makes sure of entries that also serve where no compiler is installed.
  Code precompile() const;

 private:
  std::string identity() const;
  Build buildOf(const Plan& plan, const std::string& compiler) const;

  const Request& request_;
  std::string architecture_;
  bool onHost_;
  std::vector<Plan> plans_;
  std::optional<Compiler> compiler_;
  std::string whyNoCompiler_;
  std::vector<Build> candidates_;
};

std::optional<Code> cachedCode(const Build& build);
// Prints the code's warning, once for each source.
void warnAbout(const Request& request, const std::string& warning);

}  // namespace gpurt::core
