// The Euler equations of an ideal gas, for one cell or one face. Nothing here knows how a grid is stored.
#pragma once

#include <cmath>
#include <gpurt/config.hpp>

namespace flow {

constexpr double Gamma = 1.4;
constexpr double Courant = 0.8;

// The alignment lets a GPU move two members at once.
struct alignas(16) Primitive {
  double density, velocityX, velocityY, pressure;
};

// Amounts in a unit of area. Their fluxes and their totals have the same form.
struct alignas(16) Conserved {
  double mass, momentumX, momentumY, energy;
};

GPURT_HOST_DEVICE inline Conserved operator+(Conserved a, Conserved b) {
  return {a.mass + b.mass, a.momentumX + b.momentumX, a.momentumY + b.momentumY, a.energy + b.energy};
}
GPURT_HOST_DEVICE inline Conserved operator-(Conserved a, Conserved b) {
  return {a.mass - b.mass, a.momentumX - b.momentumX, a.momentumY - b.momentumY, a.energy - b.energy};
}
GPURT_HOST_DEVICE inline Conserved operator*(double factor, Conserved u) {
  return {factor * u.mass, factor * u.momentumX, factor * u.momentumY, factor * u.energy};
}

// Unlike std::fmin and std::fmax, these are single instructions on a CPU.
GPURT_HOST_DEVICE inline double lesser(double a, double b) { return a < b ? a : b; }
GPURT_HOST_DEVICE inline double greater(double a, double b) { return a > b ? a : b; }

GPURT_HOST_DEVICE inline Conserved conservedOf(Primitive w) {
  const double kinetic = 0.5 * w.density * (w.velocityX * w.velocityX + w.velocityY * w.velocityY);
  return {w.density, w.density * w.velocityX, w.density * w.velocityY,
          kinetic + w.pressure * (1 / (Gamma - 1))};
}

GPURT_HOST_DEVICE inline Primitive primitiveOf(Conserved u) {
  const double volume = 1 / u.mass;
  const double kinetic = 0.5 * volume * (u.momentumX * u.momentumX + u.momentumY * u.momentumY);
  return {u.mass, u.momentumX * volume, u.momentumY * volume, (Gamma - 1) * (u.energy - kinetic)};
}

GPURT_HOST_DEVICE inline double soundSpeed(Primitive w) { return std::sqrt(Gamma * w.pressure / w.density); }

// The sum over both axes, since a step moves waves along both at once.
GPURT_HOST_DEVICE inline double signalSpeed(Conserved u) {
  const Primitive w = primitiveOf(u);
  return std::fabs(w.velocityX) + std::fabs(w.velocityY) + 2 * soundSpeed(w);
}

// The monotonized central limiter: no slope at an extremum, and none that would make a new one.
GPURT_HOST_DEVICE inline double limitedSlope(double behind, double here, double ahead) {
  const double back = 2 * (here - behind), front = 2 * (ahead - here), central = 0.5 * (ahead - behind);
  return greater(0, lesser(central, lesser(back, front))) + lesser(0, greater(central, greater(back, front)));
}

// The gas at the face between `here` and `ahead`, as seen from `here`.
GPURT_HOST_DEVICE inline Primitive atFace(Primitive behind, Primitive here, Primitive ahead) {
  return {here.density + 0.5 * limitedSlope(behind.density, here.density, ahead.density),
          here.velocityX + 0.5 * limitedSlope(behind.velocityX, here.velocityX, ahead.velocityX),
          here.velocityY + 0.5 * limitedSlope(behind.velocityY, here.velocityY, ahead.velocityY),
          here.pressure + 0.5 * limitedSlope(behind.pressure, here.pressure, ahead.pressure)};
}

// The HLLC flux along x, which resolves two outer waves and the contact between them.
GPURT_HOST_DEVICE inline Conserved hllcFlux(Primitive left, Primitive right) {
  const double soundLeft = soundSpeed(left), soundRight = soundSpeed(right);
  const double waveLeft = lesser(left.velocityX - soundLeft, right.velocityX - soundRight);
  const double waveRight = greater(left.velocityX + soundLeft, right.velocityX + soundRight);
  const double sweptLeft = left.density * (waveLeft - left.velocityX);
  const double sweptRight = right.density * (waveRight - right.velocityX);
  const double contact =
      (right.pressure - left.pressure + sweptLeft * left.velocityX - sweptRight * right.velocityX) /
      (sweptLeft - sweptRight);

  // Only the side of the contact on which the face lies matters.
  const bool fromLeft = contact >= 0;
  const Primitive w = fromLeft ? left : right;
  const double wave = fromLeft ? waveLeft : waveRight, swept = fromLeft ? sweptLeft : sweptRight;
  const Conserved u = conservedOf(w);
  const Conserved outer = w.velocityX * u + Conserved{0, w.pressure, 0, w.pressure * w.velocityX};
  const double starEnergy =
      u.energy * (wave - w.velocityX) + (contact - w.velocityX) * (swept * contact + w.pressure);
  const Conserved star =
      1 / (wave - contact) * Conserved{swept, swept * contact, swept * w.velocityY, starEnergy};
  // In supersonic flow the outer wave does not cross the face.
  return outer + (fromLeft ? lesser(wave, 0) : greater(wave, 0)) * (star - u);
}

// The flux between cells b and c, of four in a row along x.
GPURT_HOST_DEVICE inline Conserved fluxAlongX(Primitive a, Primitive b, Primitive c, Primitive d) {
  return hllcFlux(atFace(a, b, c), atFace(d, c, b));
}

GPURT_HOST_DEVICE inline Primitive transposed(Primitive w) {
  return {w.density, w.velocityY, w.velocityX, w.pressure};
}

GPURT_HOST_DEVICE inline Conserved fluxAlongY(Primitive a, Primitive b, Primitive c, Primitive d) {
  const Conserved flux = fluxAlongX(transposed(a), transposed(b), transposed(c), transposed(d));
  return {flux.mass, flux.momentumY, flux.momentumX, flux.energy};
}

// A stage of Heun's method: a forward Euler step from `now`, of which the second stage takes the mean with
// the step's start.
GPURT_HOST_DEVICE inline Conserved eulerStep(Conserved now, Conserved outflow, double stepPerWidth) {
  return now - stepPerWidth * outflow;
}
GPURT_HOST_DEVICE inline Conserved mean(Conserved a, Conserved b) { return 0.5 * (a + b); }

struct Clock {
  double time = 0;
  double stepPerWidth = 0;  // the latest time step, divided by a cell's width
  long steps = 0;

  // Takes the longest stable step that does not pass `end`. From there on, steps change nothing.
  GPURT_HOST_DEVICE void tick(double fastestSignal, double cellWidth, double end) {
    const double stable = Courant * cellWidth / fastestSignal, remaining = end - time;
    const bool last = remaining <= stable;
    stepPerWidth = (last ? remaining : stable) / cellWidth;
    time = last ? end : time + stable;
    if (remaining > 0) ++steps;
  }
};

}  // namespace flow
