// Which functions of a source, and for which uses, go into one compilation.
#pragma once

#include <gpurt/gpurt.h>

#include <string>
#include <vector>

#include "kernels/request.hpp"

namespace gpurt::core {

// A way to run a function: as a loop of rank 1 to 3, or as one of the reductions.
enum Use : unsigned { Loop1, Loop2, Loop3, ReduceSum, ReduceMin, ReduceMax, UseCount };

constexpr Use loopOfRank(unsigned rank) noexcept { return static_cast<Use>(Loop1 + rank - 1); }
constexpr Use reductionBy(gpurt_reduction reduction) noexcept {
  return reduction == GPURT_REDUCE_SUM ? ReduceSum : reduction == GPURT_REDUCE_MIN ? ReduceMin : ReduceMax;
}

// A bit for each Use.
using Uses = unsigned;
constexpr Uses bitOf(unsigned use) noexcept { return 1U << use; }
constexpr Uses AllUses = bitOf(UseCount) - 1;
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
};

// The compilations that would let the request's function be used as `wanted`, the best first.
std::vector<Plan> plansFor(const Request& request, Uses wanted);

}  // namespace gpurt::core
