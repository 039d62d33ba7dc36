// What a source declares, as far as that shows without compiling it. It decides what is compiled together.
// A wrong guess costs time, except that `hasState` must never be false for a source that has some.
#pragma once

#include <string>
#include <vector>

#include "kernels/source.hpp"

namespace gpurt::core {

struct Definition {
  enum class Result { Void, Number, Values, Other };

  std::string name;  // with its namespaces
  Result result;
  unsigned likelyRank;
  // Whether it can be compiled as a kernel without having been asked for.
  bool isSurelyKernel;
  bool takesTeam = false;
};

struct Outline {
  explicit Outline(const Source& source);

  // Null if there is none. Template arguments in `name` are ignored.
  const Definition* find(const std::string& name) const;

  std::vector<Definition> functions;
  // A variable that is not constant and outlives a call.
  bool hasState = false;
  // The `const` of each global or static constant from which another variable may get its first value.
  // NVRTC takes that only from a constexpr.
  std::vector<Place> constantsInInitializers;
  bool lacksClosingBrace = false;
  // Whether `restrict` is the name of something, and so cannot be C's keyword.
  bool namesRestrict = false;
  // A type or an extension that only the host's compiler has, or "".
  std::string hostOnly;
};

}  // namespace gpurt::core
