// The flow example's solver, against what physics says and against itself.
#include "flow/solver.hpp"

#include "exact_sod.hpp"
#include "support.hpp"

namespace flow {
namespace {

void runTo(double endTime, Solver& solver) {
  // Bounded, so that a clock that has stopped fails the test and does not hang it.
  for (int step = 0; step < 2000 && solver.clock().time < endTime; ++step) solver.step();
  EXPECT_EQ(solver.clock().time, endTime);
}

Conserved changeOfMeans(Problem problem, double endTime) {
  problem.endTime = endTime;
  Solver solver(problem);
  const Conserved before = solver.means();
  runTo(endTime, solver);
  return solver.means() - before;
}

// The mean distance from the exact solution, for a tube along `axis` whose velocity is reported as that in x.
Primitive sodError(int axis, Index cells) {
  const Problem problem = axis == 0 ? sodAlongX(cells, 3) : sodAlongY(cells, 3);
  Solver solver(problem);
  runTo(problem.endTime, solver);
  const gpurt::Array<Conserved, 2> state = solver.state().mirror();
  const test::ExactSod exact;
  const double share = 1 / double(problem.nx * problem.ny);
  Primitive error{};
  for (Index j = 0; j < problem.ny; ++j) {
    for (Index i = 0; i < problem.nx; ++i) {
      const Primitive stored = primitiveOf(state(i, j));
      const Primitive found = axis == 0 ? stored : transposed(stored);
      const Primitive expected =
          exact.at((double(axis == 0 ? i : j) + 0.5) * problem.cellWidth, problem.endTime);
      error.density += share * std::fabs(found.density - expected.density);
      error.velocityX += share * std::fabs(found.velocityX - expected.velocityX);
      error.velocityY += share * std::fabs(found.velocityY);
      error.pressure += share * std::fabs(found.pressure - expected.pressure);
    }
  }
  return error;
}

TEST(Flow, APeriodicBoxConservesEverything) {
  const Conserved change = changeOfMeans(kelvinHelmholtz(24), 0.3);
  EXPECT_NEAR(change.mass, 0, 1e-14);
  EXPECT_NEAR(change.momentumX, 0, 1e-14);
  EXPECT_NEAR(change.momentumY, 0, 1e-14);
  EXPECT_NEAR(change.energy, 0, 1e-14);
}

TEST(Flow, WallsKeepMassAndEnergyIn) {
  for (const Problem& tube : {sodAlongX(32, 2), sodAlongY(32, 2)}) {
    const Conserved change = changeOfMeans(tube, 0.8);  // by then, waves have struck both walls
    EXPECT_NEAR(change.mass, 0, 1e-14);
    EXPECT_NEAR(change.energy, 0, 1e-14);
  }
}

TEST(Flow, TheExactShockTubeHasTheKnownPlateaus) {
  const test::ExactSod exact;
  EXPECT_NEAR(exact.at(0.6, 0.2).density, 0.42632, 1e-5);
  EXPECT_NEAR(exact.at(0.8, 0.2).density, 0.26557, 1e-5);
  EXPECT_NEAR(exact.at(0.8, 0.2).velocityX, 0.92745, 1e-5);
  EXPECT_NEAR(exact.at(0.6, 0.2).pressure, 0.30313, 1e-5);
}

// Without its slopes, the scheme is not this close.
TEST(Flow, TheShockTubeIsCloseToItsExactSolution) {
  for (const int axis : {0, 1}) {
    const Primitive error = sodError(axis, 128);
    EXPECT_LT(error.density, 0.0045) << "along axis " << axis;
    EXPECT_LT(error.velocityX, 0.008) << "along axis " << axis;
    EXPECT_LT(error.pressure, 0.0035) << "along axis " << axis;
    EXPECT_LT(error.velocityY, 1e-14) << "along axis " << axis;
  }
}

// Jumps hold any scheme to first order, which would give a quarter.
TEST(Flow, FourTimesTheCellsGiveAThirdOfTheError) {
  EXPECT_LT(sodError(0, 128).density, sodError(0, 32).density / 3);
}

TEST(Flow, StepsPastTheEndChangeNothing) {
  const Problem problem = sodAlongX(16, 2);
  Solver solver(problem);
  runTo(problem.endTime, solver);
  const std::vector<Conserved> atEnd = solver.state().download();
  const long steps = solver.clock().steps;
  solver.step();
  EXPECT_TRUE(test::sameBits(solver.state().download(), atEnd));
  EXPECT_EQ(solver.clock().steps, steps);
}

TEST(Flow, ABatchGivesTheSameBits) {
  const Problem problem = kelvinHelmholtz(20);
  Solver plain(problem), waiting(problem), queued(problem);
  gpurt::Batch waitingBatch, queuedBatch;
  const gpurt::Stream stream;
  for (int run = 0; run < 12; ++run) {  // often enough to be replayed
    plain.step();
    waitingBatch.run([&] { waiting.step(); });
    queuedBatch.run([&] { queued.step(); }, stream);
  }
  stream.synchronize();
  for (Solver* batched : {&waiting, &queued}) {
    EXPECT_TRUE(test::sameBits(batched->state().download(), plain.state().download()));
    EXPECT_EQ(batched->clock().time, plain.clock().time);
    EXPECT_EQ(batched->clock().steps, 12);
  }
}

}  // namespace
}  // namespace flow
