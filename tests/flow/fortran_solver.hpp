// The flow example's Fortran solver, for the test and the benchmarks that compare it with others.
#pragma once

#include <vector>

#include "flow/problems.hpp"

extern "C" {
void* fortran_flow_start(int nx, int ny, double cellWidth, bool hasWallsX, bool hasWallsY, double endTime,
                         const flow::Conserved* initial);
void fortran_flow_step(void* solver);
void fortran_flow_look(void* solver, flow::Conserved** state, flow::Clock* clock, flow::Conserved* means);
void fortran_flow_finish(void* solver);
}

namespace flow {

class FortranSolver {
 public:
  struct Look {
    Conserved* state;  // in device memory
    Clock clock;
    Conserved means;
  };

  FortranSolver(const Problem& problem, const std::vector<Conserved>& initial)
      : solver_(fortran_flow_start(static_cast<int>(problem.nx), static_cast<int>(problem.ny),
                                   problem.cellWidth, problem.boundaryX == Boundary::Wall,
                                   problem.boundaryY == Boundary::Wall, problem.endTime, initial.data())) {}
  ~FortranSolver() { fortran_flow_finish(solver_); }
  FortranSolver(const FortranSolver&) = delete;
  FortranSolver& operator=(const FortranSolver&) = delete;

  void step() const { fortran_flow_step(solver_); }

  Look look() const {
    Look seen{};
    fortran_flow_look(solver_, &seen.state, &seen.clock, &seen.means);
    return seen;
  }

 private:
  void* solver_;
};

}  // namespace flow
