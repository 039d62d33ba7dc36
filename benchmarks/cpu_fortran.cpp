// The Fortran flow solver against plain Fortran loops, and against the solver in C++. The loops use one
// thread, so run it with OMP_NUM_THREADS=1. A time is that of 5 steps.
#include "close_results.hpp"
#include "flow/fortran_solver.hpp"
#include "flow/solver.hpp"

extern "C" void plain_flow_step(int nx, int ny, double cellWidth, double endTime, flow::Clock* clock,
                                flow::Conserved* state, flow::Primitive* primitives,
                                flow::Conserved* predicted, flow::Conserved* fluxX, flow::Conserved* fluxY);

namespace bench {
namespace {

void raceSolver(Race& race, int n) {
  using Cells = std::vector<flow::Conserved>;
  flow::Problem problem = flow::kelvinHelmholtz(n);
  problem.endTime = 1e30;
  flow::Solver inCxx(problem);
  const Cells initial = inCxx.state().download();
  const flow::FortranSolver inFortran(problem, initial);
  const std::size_t room = initial.size() + 8 * static_cast<std::size_t>(n) + 16;
  Cells plain = initial, predicted(room), fluxX(room), fluxY(room);
  std::vector<flow::Primitive> primitives(room);
  flow::Clock clock;

  const auto addSteps = [&](const char* name, const auto& step) {
    race.add(name, [step] {
      for (int count = 0; count < 5; ++count) step();
    });
  };
  addSteps("fortran", [&] { inFortran.step(); });
  addSteps("c++", [&] { inCxx.step(); });
  addSteps("plain loops", [&] {
    plain_flow_step(n, n, problem.cellWidth, problem.endTime, &clock, plain.data(), primitives.data(),
                    predicted.data(), fluxX.data(), fluxY.data());
  });

  flow::Conserved* const states[] = {inFortran.look().state, inCxx.state().data(), plain.data()};
  const auto reset = [&] {
    for (flow::Conserved* state : states) std::copy(initial.begin(), initial.end(), state);
  };
  // All but one are as they started.
  const auto change = [&] {
    double sum = 0;
    for (const flow::Conserved* state : states)
      sum += gpurt::parallelSum(4 * initial.size(), WeightedSquare{&state->mass, &initial[0].mass});
    return sum;
  };
  race.check(reset, change, RoundingTolerance).resetEveryRun();
  race.target("fortran", {"plain loops"}, 0.95).target("fortran", {"c++"}, 0).run();
}

[[maybe_unused]] const bool registered =
    addRace("cpu/fortran/flow/128", 31, [](Race& race) { raceSolver(race, 128); });

}  // namespace
}  // namespace bench
