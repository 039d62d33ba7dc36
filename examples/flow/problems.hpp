// The grids, boundaries and initial states that the program can run.
#pragma once

#include <cstdint>

#include "euler.hpp"

namespace flow {

using Index = std::int64_t;

enum class Boundary { Periodic, Wall };

struct Problem {
  Index nx, ny;  // at least 2 each
  double cellWidth;
  Boundary boundaryX, boundaryY;
  double endTime;
  Primitive (*initial)(double x, double y);
};

// A dense band that slides through lighter gas in the unit square. Its edges are nudged, and roll up.
inline Problem kelvinHelmholtz(Index cells) {
  const auto initial = [](double x, double y) {
    constexpr double EdgeWidth = 0.004, Turn = 6.283185307179586;
    const double pastEdge = std::fabs(y - 0.5) - 0.25;
    const double inBand = 0.5 - 0.5 * std::tanh(pastEdge / EdgeWidth);
    const double waves = std::sin(3 * Turn * x) + 0.3 * std::sin(Turn * (2 * x + y));
    return Primitive{1 + inBand, inBand - 0.5, 0.03 * waves * std::exp(-200 * pastEdge * pastEdge), 2.5};
  };
  return {cells, cells, 1 / double(cells), Boundary::Periodic, Boundary::Periodic, 1.2, initial};
}

// Sod's shock tube: gas at rest, with a jump halfway between two walls that are a unit apart.
inline Primitive sodAt(double place) {
  return place < 0.5 ? Primitive{1, 0, 0, 1} : Primitive{0.125, 0, 0, 0.1};
}

inline Problem sodAlongX(Index along, Index across) {
  const auto initial = [](double x, double /*y*/) { return sodAt(x); };
  return {along, across, 1 / double(along), Boundary::Wall, Boundary::Periodic, 0.2, initial};
}

inline Problem sodAlongY(Index along, Index across) {
  const auto initial = [](double /*x*/, double y) { return sodAt(y); };
  return {across, along, 1 / double(along), Boundary::Periodic, Boundary::Wall, 0.2, initial};
}

}  // namespace flow
