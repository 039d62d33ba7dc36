// A solver of the flow example against its twin, queued and as a hand-made graph. A time is that of a run of
// 20 steps.
#pragma once

#include <string>
#include <vector>

#include "close_results.hpp"
#include "flow/solver.hpp"
#include "flow_twin.hpp"

namespace bench {

template <class Step>
void runSteps(const Step& step) {
  for (int count = 0; count < flow::StepsInRun; ++count) step();
}

// No contender's clock shortens a step of it.
inline flow::Problem endlessFlow(int cells) {
  flow::Problem problem = flow::kelvinHelmholtz(cells);
  problem.endTime = 1e30;
  return problem;
}

constexpr int LargeFlow = 4096;

struct FlowTargets {
  int runsInARow;
  double overTwin;
  double overGraph;
};

// `cells` is the solver's state, in device memory. The twin keeps each variable in a plane of its own, which
// is faster where the compiler knows the sizes.
template <int N, class Step>
void raceAgainstTwin(Race& race, flow::Conserved* cells, const Step& step, const FlowTargets& targets) {
  const double endTime = endlessFlow(N).endTime;
  const gpurt::View<double, 3> state{&cells->mass, gpurt::Box3{{0, N}, {0, N}, {0, 4}}, {4, 4 * N, 1}};
  gpurt::Array<double, 3> initial(state.box()), twinState(state.box()), inPlanes(state.box());
  gpurt::copy(initial, state);

  const gpurt::Stream stream;
  gpurt::Batch ofRun, ofStep;
  race.add("gpurt", [&] { ofRun.run([&] { runSteps(step); }); });  // as the example does it
  race.add("gpurt queued", [&] { runSteps([&] { ofStep.run(step, stream); }); });
  race.add("no batch", [&] { runSteps(step); });

  TwinStream twinStream;
  twin::FlowSolver<N, false> plain(twinStream, twinState.data(), endTime);
  twin::FlowSolver<N, true> overlapping(twinStream, twinState.data(), endTime);
  std::vector<std::string> twins, graphs, obvious;
  const auto addTwins = [&](auto& byHand, dim3 block, const std::string& twinName,
                            const std::string& graphName) {
    const auto queueRun = [&byHand, block] { runSteps([&] { byHand.queueStep(block); }); };
    race.add(twins.emplace_back(twinName), queueRun);
    race.add(graphs.emplace_back(graphName),
             [&twinStream, graph = twinStream.capture(queueRun)] { twinStream.replay(graph); });
  };
  // On a large grid the narrow blocks are the slower ones, and each costs seconds.
  std::vector<dim3> blocks{{64, 4}, {128, 1}};
  if (N < LargeFlow) blocks.insert(blocks.end(), {dim3(32, 4), dim3(32, 8)});
  for (const dim3 block : blocks) {
    const std::string shape = std::to_string(block.x) + "x" + std::to_string(block.y);
    addTwins(plain, block, obvious.emplace_back("obvious: twin " + shape), "graph " + shape);
    addTwins(overlapping, block, "overlapping twin " + shape, "overlapping graph " + shape);
  }

  // The change since the start tells more than the state, most of which a few steps leave as it is.
  const auto change = [&] {
    gpurt::copy(inPlanes, state);
    // One of the two is as it started.
    return gpurt::parallelSum(initial.size(), WeightedSquare{inPlanes.data(), initial.data()}) +
           gpurt::parallelSum(initial.size(), WeightedSquare{twinState.data(), initial.data()});
  };
  const auto reset = [&] {
    gpurt::copy(state, initial);
    gpurt::copy(twinState, initial);
  };
  race.check(reset, change, RoundingTolerance).resetEveryRun();
  for (const char* ours : {"gpurt", "gpurt queued"})
    race.target(ours, graphs, targets.overGraph)
        .target(ours, twins, targets.overTwin)
        .target(ours, obvious, 0);
  race.target("gpurt", {"no batch"}, 0).batch(targets.runsInARow, wait).warmUps(1).run();
}

}  // namespace bench
