#include "kernels/plan.hpp"

#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

// A wrong guess costs one more compilation, at the first launch.
Uses guessUses(const Definition* function) {
  if (function == nullptr) return bitOf(loopOfRank(1));
  if (function->takesTeam) return bitOf(teamsOfSize(detail::UsualTeamSize));
  const Uses loop = bitOf(loopOfRank(function->likelyRank));
  if (function->result == Definition::Result::Void) return loop;
  const auto says = [&](const char* part) { return contains(function->name, part); };
  const unsigned operation = says("min") || says("Min")   ? GPURT_REDUCE_MIN
                             : says("max") || says("Max") ? GPURT_REDUCE_MAX
                                                          : GPURT_REDUCE_SUM;
  if (function->result == Definition::Result::Values)
    return bitOf(reductionOverBox(function->likelyRank, MixedReductions)) | loop;
  const Use reduction = function->likelyRank > 1 ? reductionOverBox(function->likelyRank, operation)
                                                 : reductionOverRange(operation);
  // Some entry point must call the function, or errors that show only in its code would come late.
  return bitOf(reduction) | (function->result == Definition::Result::Number ? 0 : loop);
}

// Where the guess for `own` was wrong, the same guess for other kernels probably was too.
Plan planTogether(const Outline& outline, const Definition& own, Uses wanted) {
  Plan plan{{}, true, false};
  for (const Definition& function : outline.functions) {
    const Uses likely = guessUses(&function);
    const bool belongs = wanted == LikelyUses || wanted == AllUses || likely == guessUses(&own);
    if (function.isSurelyKernel && belongs)
      plan.functions.push_back({function.name, wanted == LikelyUses ? likely : wanted});
  }
  return plan;
}

}  // namespace

Plan planForAllUses(const std::vector<std::string>& functions, bool inDialect, bool mayHaveTeams) {
  Plan plan{{}, inDialect, false, mayHaveTeams};
  for (const std::string& name : functions) plan.functions.push_back({name, AllUses});
  return plan;
}

std::vector<Plan> plansFor(const Request& request, Uses wanted) {
  const Definition* own = request.outline.find(request.name);
  // Each compilation has its own copy of the variables, and a later one might see other hidden inputs.
  const bool onceAndAlone = request.outline.hasState || request.hasHiddenInputs();
  if (onceAndAlone) wanted = AllUses;
  // What was precompiled has all uses.
  const std::vector<Uses> choices = wanted == AllUses ? std::vector{AllUses} : std::vector{AllUses, wanted};

  std::vector<Plan> plans;
  if (!onceAndAlone && own != nullptr && own->isSurelyKernel && own->name == request.name) {
    for (const Uses uses : choices) {
      Plan plan = planTogether(request.outline, *own, uses);
      plan.onlyIfCached = uses != wanted;
      if (plan.functions.size() > 1) plans.push_back(std::move(plan));
    }
  }
  for (const Uses uses : choices)
    plans.push_back({{{request.name, uses == LikelyUses ? guessUses(own) : uses}}, true, uses != wanted});
  plans.push_back({{{request.name, AllUses}}, false, false});
  for (Plan& plan : plans) plan.mayHaveTeams = request.namesTeamOrRandom;
  return plans;
}

}  // namespace gpurt::core
