// The loops of a time step: second-order finite volumes on square cells.
#pragma once

#include <gpurt/array.hpp>
#include <gpurt/gpurt.hpp>
#include <vector>

#include "problems.hpp"

namespace flow {

constexpr Index GhostLayers = 2;
// The steps between two looks at the clock, each of which makes the host wait.
constexpr int StepsInRun = 20;

// An element holds all the variables of a cell, so a loop finds each cell's address once.
template <class Gas>
using Field = gpurt::View<Gas, 2>;

inline void findPrimitives(const gpurt::Box2& cells, Field<const Conserved> u, Field<Primitive> w) {
  const auto convert = [=] GPURT_HOST_DEVICE(Index i, Index j) { w(i, j) = primitiveOf(u(i, j)); };
  gpurt::parallelFor(cells, convert, "primitives");
}

// Ghosts repeat the cells at the far end, or at a wall mirror those at the near end.
inline void fillGhosts(const gpurt::Box2& cells, int axis, gpurt::Side side, Boundary boundary,
                       Field<Primitive> w, const char* label) {
  const Index count = rangeOn(cells, axis).end;
  const bool low = side == gpurt::Side::Low, wall = boundary == Boundary::Wall;
  const Index period = low ? count : -count, mirror = low ? -1 : 2 * count - 1;
  const auto fill = [=] GPURT_HOST_DEVICE(Index i, Index j) {
    const Index ghost = axis == 0 ? i : j, source = wall ? mirror - ghost : ghost + period;
    Primitive gas = w(axis == 0 ? source : i, axis == 0 ? j : source);
    if (wall && axis == 0) gas.velocityX = -gas.velocityX;
    if (wall && axis == 1) gas.velocityY = -gas.velocityY;
    w(i, j) = gas;
  };
  gpurt::parallelFor(ghosts(cells, axis, side, GhostLayers), fill, label);
}

// Face (i, j) is at the low end of cell (i, j).
inline void findFluxesX(const gpurt::Box2& faces, Field<const Primitive> w, Field<Conserved> flux) {
  const auto solve = [=] GPURT_HOST_DEVICE(Index i, Index j) {
    flux(i, j) = fluxAlongX(w(i - 2, j), w(i - 1, j), w(i, j), w(i + 1, j));
  };
  gpurt::parallelFor(faces, solve, "fluxes in x");
}

inline void findFluxesY(const gpurt::Box2& faces, Field<const Primitive> w, Field<Conserved> flux) {
  const auto solve = [=] GPURT_HOST_DEVICE(Index i, Index j) {
    flux(i, j) = fluxAlongY(w(i, j - 2), w(i, j - 1), w(i, j), w(i, j + 1));
  };
  gpurt::parallelFor(faces, solve, "fluxes in y");
}

struct Fluxes {
  Field<const Conserved> x, y;

  GPURT_HOST_DEVICE Conserved outOf(Index i, Index j) const {
    return (x(i + 1, j) - x(i, j)) + (y(i, j + 1) - y(i, j));
  }
};

inline void predict(const gpurt::Box2& cells, const Clock* clock, Fluxes fluxes, Field<const Conserved> u,
                    Field<Conserved> predicted) {
  const auto update = [=] GPURT_HOST_DEVICE(Index i, Index j) {
    predicted(i, j) = eulerStep(u(i, j), fluxes.outOf(i, j), clock->stepPerWidth);
  };
  gpurt::parallelFor(cells, update, "predict");
}

inline void correct(const gpurt::Box2& cells, const Clock* clock, Fluxes fluxes,
                    Field<const Conserved> predicted, Field<Conserved> u) {
  const auto update = [=] GPURT_HOST_DEVICE(Index i, Index j) {
    const Conserved next = eulerStep(predicted(i, j), fluxes.outOf(i, j), clock->stepPerWidth);
    u(i, j) = mean(u(i, j), next);
  };
  gpurt::parallelFor(cells, update, "correct");
}

// The time step stays on the device, so the host never has to wait for it.
inline void chooseTimeStep(const gpurt::Box2& cells, Field<const Conserved> u, double cellWidth,
                           double endTime, double* fastest, Clock* clock) {
  const auto speed = [=] GPURT_HOST_DEVICE(Index i, Index j) { return signalSpeed(u(i, j)); };
  gpurt::parallelMaxInto(fastest, cells, speed, "fastest signal");
  const auto tick = [=] GPURT_HOST_DEVICE(std::size_t) { clock->tick(*fastest, cellWidth, endTime); };
  gpurt::parallelFor(1, tick, "time step");
}

class Solver {
 public:
  explicit Solver(const Problem& problem) : problem_(problem) {
    std::vector<Conserved> values(state_.size());
    const Field<Conserved> u(values.data(), state_.box());
    for (Index j = 0; j < problem.ny; ++j) {
      for (Index i = 0; i < problem.nx; ++i) {
        const double x = (double(i) + 0.5) * problem.cellWidth, y = (double(j) + 0.5) * problem.cellWidth;
        u(i, j) = conservedOf(problem.initial(x, y));
      }
    }
    state_.upload(values);
  }

  // Returns nothing to the host, so in a batch it does not wait.
  void step() {
    const gpurt::Region region("step");
    chooseTimeStep(cells_, state_, problem_.cellWidth, problem_.endTime, fastest_.data(), clock_.data());
    predict(cells_, clock_.data(), fluxesOf(state_), state_, predicted_);
    correct(cells_, clock_.data(), fluxesOf(predicted_), predicted_, state_);
  }

  Clock clock() const { return gpurt::downloadValue(clock_.data()); }

  // The mean of each conserved quantity over the grid.
  Conserved means() const {
    const Field<const Conserved> u = state_;
    const auto amounts = [=] GPURT_HOST_DEVICE(Index i, Index j) { return u(i, j); };
    return 1 / double(pointCount(cells_)) * gpurt::parallelSum(cells_, amounts, "totals");
  }

  gpurt::Array<Conserved, 2>& state() { return state_; }

 private:
  Fluxes fluxesOf(Field<const Conserved> u) {
    const gpurt::Region region("fluxes");
    findPrimitives(cells_, u, primitives_);
    fillGhosts(cells_, 0, gpurt::Side::Low, problem_.boundaryX, primitives_, "left halo");
    fillGhosts(cells_, 0, gpurt::Side::High, problem_.boundaryX, primitives_, "right halo");
    fillGhosts(cells_, 1, gpurt::Side::Low, problem_.boundaryY, primitives_, "bottom halo");
    fillGhosts(cells_, 1, gpurt::Side::High, problem_.boundaryY, primitives_, "top halo");
    findFluxesX(facesX_, primitives_, fluxX_);
    findFluxesY(facesY_, primitives_, fluxY_);
    return {fluxX_, fluxY_};
  }

  Problem problem_;
  gpurt::Box2 cells_{{0, problem_.nx}, {0, problem_.ny}};
  gpurt::Box2 facesX_{{0, problem_.nx + 1}, cells_.j};
  gpurt::Box2 facesY_{cells_.i, {0, problem_.ny + 1}};
  gpurt::Array<Conserved, 2> state_{cells_, "state"};
  gpurt::Array<Conserved, 2> predicted_{cells_, "predicted state"};
  gpurt::Array<Primitive, 2> primitives_{grow(cells_, GhostLayers), "primitives"};
  gpurt::Array<Conserved, 2> fluxX_{facesX_, "flux in x"};
  gpurt::Array<Conserved, 2> fluxY_{facesY_, "flux in y"};
  gpurt::Buffer<double> fastest_{std::vector<double>(1)};
  gpurt::Buffer<Clock> clock_{std::vector<Clock>(1)};
};

}  // namespace flow
