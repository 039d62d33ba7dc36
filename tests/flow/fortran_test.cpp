// The flow example in Fortran, against the one in C++.
#include "flow/solver.hpp"
#include "fortran_solver.hpp"
#include "support.hpp"

namespace flow {
namespace {

double distanceBetween(Conserved a, Conserved b) {
  const Conserved d = a - b;
  return std::fabs(d.mass) + std::fabs(d.momentumX) + std::fabs(d.momentumY) + std::fabs(d.energy);
}

// The compilers fuse and order some operations differently, so the bits differ.
void expectAgreement(const Problem& problem) {
  Solver reference(problem);
  const std::vector<Conserved> initial = reference.state().download();
  const FortranSolver solver(problem, initial);
  gpurt::Batch batch;
  for (int step = 0; step < 60; ++step) {
    reference.step();
    batch.run([&] { solver.step(); });
  }
  const FortranSolver::Look seen = solver.look();
  EXPECT_EQ(seen.clock.steps, reference.clock().steps);
  EXPECT_NEAR(seen.clock.time, reference.clock().time, 1e-13);
  EXPECT_LT(distanceBetween(seen.means, reference.means()), 1e-13);

  std::vector<Conserved> state(initial.size());
  ASSERT_OK(gpurt_memcpy(state.data(), seen.state, state.size() * sizeof(Conserved), GPURT_MEMCPY_DEFAULT));
  const std::vector<Conserved> expected = reference.state().download();
  double change = 0;
  for (std::size_t cell = 0; cell < state.size(); ++cell) {
    ASSERT_LT(distanceBetween(state[cell], expected[cell]), 1e-10) << "in cell " << cell;
    change = std::max(change, distanceBetween(state[cell], initial[cell]));
  }
  EXPECT_GT(change, 0.1);
}

TEST(FortranFlow, AgreesInAPeriodicBox) { expectAgreement(kelvinHelmholtz(40)); }

TEST(FortranFlow, AgreesBetweenWalls) {
  for (Problem problem : {sodAlongX(30, 3), sodAlongY(30, 3)}) {
    problem.endTime = 0.45;  // after the shock has met a wall, and before the last of the steps
    expectAgreement(problem);
  }
}

}  // namespace
}  // namespace flow
