// Simulates compressible flow in two dimensions, checks what must be conserved, and draws the density.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "../common/picture.hpp"
#include "options.hpp"
#include "solver.hpp"

namespace flow {
namespace {

// Returns the number of steps. Inside the batch no loop waits, and a GPU replays them as a graph.
long runToEnd(Solver& solver, double endTime) {
  constexpr int Reports = 10;
  gpurt::Batch batch;
  Clock clock;
  for (int reported = 0; clock.time < endTime;) {
    batch.run([&] {
      for (int step = 0; step < StepsInRun; ++step) solver.step();
    });
    clock = solver.clock();
    if (std::isnan(clock.time)) throw std::runtime_error("the pressure or the density has become negative");
    const int due = static_cast<int>(clock.time / endTime * Reports);
    if (due == reported) continue;
    reported = due;
    std::printf("step %6ld  time %.4f\n", clock.steps, clock.time);
    std::fflush(stdout);
  }
  return clock.steps;
}

// Both problems have means of about 1, and each step may round them.
void checkConserved(const char* name, double change, long steps) {
  const double allowed = 1e-14 + 1e-16 * double(steps);
  std::printf("mean %s changed by %.1e, allowed %.1e\n", name, change, allowed);
  if (!(std::fabs(change) <= allowed)) throw std::runtime_error(std::string(name) + " is not conserved");
}

void run(const Options& options) {
  const Problem& problem = options.problem;
  example::checkWritable(options.picture);
  Solver solver(problem);
  std::printf("%ld x %ld cells on %s\n", long{problem.nx}, long{problem.ny}, gpurt::backendName());
  const Conserved before = solver.means();

  const auto start = std::chrono::steady_clock::now();
  const long steps = runToEnd(solver, problem.endTime);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%ld steps in %.3f s\n", steps, elapsed.count());

  const Conserved change = solver.means() - before;
  checkConserved("mass", change.mass, steps);
  checkConserved("energy", change.energy, steps);
  // A wall pushes on the gas.
  if (problem.boundaryX == Boundary::Periodic) checkConserved("momentum in x", change.momentumX, steps);
  if (problem.boundaryY == Boundary::Periodic) checkConserved("momentum in y", change.momentumY, steps);

  std::vector<double> densities;
  for (const Conserved& cell : solver.state().download()) densities.push_back(cell.mass);
  example::writePicture(options.picture, {densities.data(), solver.state().box()});
  std::printf("wrote %s\n", options.picture.c_str());
}

}  // namespace
}  // namespace flow

int main(int argc, char** argv) {
  gpurt::setFailureHandler([](const gpurt::Failure* failure) { throw std::runtime_error(failure->message); });
  try {
    flow::run(flow::parseOptions(argc, argv));
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "flow: %s\n", problem.what());
    return 1;
  }
}
