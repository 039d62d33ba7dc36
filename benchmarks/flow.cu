// The flow example against its twin.
#include "flow_race.hpp"

namespace bench {
namespace {

template <int N>
void raceFlow(Race& race, const FlowTargets& targets) {
  flow::Solver solver(endlessFlow(N));
  raceAgainstTwin<N>(race, solver.state().data(), [&] { solver.step(); }, targets);
}

[[maybe_unused]] const bool registered =
    addRace("flow/128", 11, [](Race& race) { raceFlow<128>(race, {10, 2.5, 0.9}); }) &&
    addRace("flow/4096", 3, [](Race& race) { raceFlow<4096>(race, {1, 1.0, 0}); });

}  // namespace
}  // namespace bench
