// The flow example against its twin, queued and as a hand-made graph. A time is that of a run of 20 steps.
#include "close_results.hpp"
#include "flow/solver.hpp"
#include "flow_twin.hpp"

namespace bench {
namespace {

template <class Step>
void runSteps(const Step& step) {
  for (int count = 0; count < flow::StepsInRun; ++count) step();
}

// All contenders advance the same array, from the same start.
template <int N>
void raceFlow(Race& race, int runsInARow, double overTwin, double overGraph) {
  flow::Problem problem = flow::kelvinHelmholtz(N);
  problem.endTime = 1e30;  // so that no contender's clock shortens a step
  flow::Solver solver(problem);
  gpurt::Array<double, 3>& state = solver.state();
  gpurt::Array<double, 3> initial(state.box());
  gpurt::copy(initial, state);

  const auto step = [&] { solver.step(); };
  const gpurt::Stream stream;
  gpurt::Batch ofRun, ofStep;
  race.add("gpurt", [&] { ofRun.run([&] { runSteps(step); }); });  // as the example does it
  race.add("gpurt queued", [&] { runSteps([&] { ofStep.run(step, stream); }); });
  race.add("no batch", [&] { runSteps(step); });

  TwinStream twinStream;
  twin::FlowSolver<N> byHand(twinStream, state.data(), problem.endTime);
  std::vector<std::string> twins, graphs;
  for (const dim3 block : {dim3(32, 4), dim3(32, 8), dim3(64, 4), dim3(128, 1)}) {
    const std::string shape = std::to_string(block.x) + "x" + std::to_string(block.y);
    const auto queueRun = [&byHand, block] { runSteps([&] { byHand.queueStep(block); }); };
    race.add(twins.emplace_back("twin " + shape), queueRun);
    race.add(graphs.emplace_back("graph " + shape),
             [&twinStream, graph = twinStream.capture(queueRun)] { twinStream.replay(graph); });
  }

  // The change since the start tells more than the state, most of which a few steps leave as it is.
  const auto change = [&] {
    return gpurt::parallelSum(state.size(), WeightedSquare{state.data(), initial.data()});
  };
  race.check([&] { gpurt::copy(state, initial); }, change, RoundingTolerance).resetEveryRun();
  for (const char* ours : {"gpurt", "gpurt queued"})
    race.target(ours, twins, overTwin).target(ours, graphs, overGraph);
  race.target("gpurt", {"no batch"}, 0).batch(runsInARow, wait).run();
}

[[maybe_unused]] const bool registered =
    addRace("flow/128", 21, [](Race& race) { raceFlow<128>(race, 10, 2.5, 0.9); }) &&
    addRace("flow/4096", 7, [](Race& race) { raceFlow<4096>(race, 1, 1.0, 0); });

}  // namespace
}  // namespace bench
