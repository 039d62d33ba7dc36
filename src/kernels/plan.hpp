// Which functions of a source, and for which uses, go into one compilation.
#pragma once

#include <gpurt/gpurt.h>

#include <cstdint>
#include <gpurt/detail/portable/team_grid.hpp>
#include <string>
#include <vector>

#include "kernels/request.hpp"

namespace gpurt::core {

// A way to run a function: as a loop of some rank, as a reduction over a range, as one over a box of some
// rank, or by teams of some size. A reduction's `operation` is a gpurt_reduction, or over a box also
// MixedReductions.
using Use = unsigned;
constexpr unsigned MixedReductions = 3;
constexpr Use FirstReduction = GPURT_MAX_RANK;
constexpr Use FirstOverBox = FirstReduction + 3;
constexpr Use FirstOverTeams = FirstOverBox + 4 * GPURT_MAX_RANK;
constexpr Use UseCount = FirstOverTeams + __builtin_ctz(detail::LargestTeam) + 1;

constexpr Use loopOfRank(unsigned rank) noexcept { return rank - 1; }
constexpr Use reductionOverRange(unsigned operation) noexcept { return FirstReduction + operation; }
constexpr Use reductionOverBox(unsigned rank, unsigned operation) noexcept {
  return FirstOverBox + 4 * (rank - 1) + operation;
}
constexpr Use teamsOfSize(unsigned size) noexcept {
  return FirstOverTeams + static_cast<unsigned>(__builtin_ctz(size));
}

constexpr bool isOverTeams(Use use) noexcept { return use >= FirstOverTeams; }
constexpr unsigned teamSizeOf(Use use) noexcept { return 1U << (use - FirstOverTeams); }
constexpr bool isLoop(Use use) noexcept { return use < FirstReduction; }
constexpr bool isOverBox(Use use) noexcept { return use >= FirstOverBox && !isOverTeams(use); }
constexpr unsigned rankOf(Use use) noexcept {
  return isLoop(use) ? use + 1 : isOverBox(use) ? (use - FirstOverBox) / 4 + 1 : 1;
}
constexpr unsigned operationOf(Use use) noexcept {
  return isOverBox(use) ? (use - FirstOverBox) % 4 : use - FirstReduction;
}
constexpr bool takesLargeBox(Use use) noexcept { return isOverBox(use) || rankOf(use) > 3; }

// A bit for each Use.
using Uses = std::uint64_t;
constexpr Uses bitOf(Use use) noexcept { return Uses{1} << use; }
constexpr Uses AllUses = bitOf(UseCount) - 1;
// Code for all uses would be far too slow to compile with an entry point for each rank. So one takes as many
// indices as the function could have.
constexpr bool servesEveryRank(Uses compiled, Use use) noexcept {
  return compiled == AllUses && takesLargeBox(use);
}
// Stands for those that the function's declaration suggests.
constexpr Uses LikelyUses = 0;

struct Plan {
  struct Function {
    std::string name;
    Uses uses;
  };

  std::vector<Function> functions;
  bool inDialect;
  bool onlyIfCached;
  bool mayHaveTeams = false;
};

// What gpurt-kernels compiles.
Plan planForAllUses(const std::vector<std::string>& functions, bool inDialect, bool mayHaveTeams);

// The compilations that would let the request's function be used as `wanted`, the best first.
std::vector<Plan> plansFor(const Request& request, Uses wanted);

}  // namespace gpurt::core
