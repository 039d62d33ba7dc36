// The exact solution of Sod's shock tube, until a wave reaches a wall.
#pragma once

#include <cmath>

#include "flow/problems.hpp"

namespace test {

// From left to right: gas at rest, a rarefaction, two plateaus with a contact between them, and a shock.
class ExactSod {
 public:
  ExactSod() {
    // The plateaus have the pressure at which both outer waves give the gas the same velocity.
    double low = right_.pressure, high = left_.pressure;
    for (int halving = 0; halving < 60; ++halving) {
      pressure_ = (low + high) / 2;
      (velocityAfterShock(pressure_) < velocityAfterRarefaction(pressure_) ? low : high) = pressure_;
    }
    velocity_ = velocityAfterShock(pressure_);
  }

  flow::Primitive at(double place, double time) const {
    const double speed = (place - 0.5) / time;
    if (speed < velocity_) {
      const double inFan = 2 / (Gamma + 1) * (soundSpeed(left_) + speed);
      return expandedTo(std::fmin(std::fmax(inFan, 0), velocity_));
    }
    const double ratio = pressure_ / right_.pressure;
    const double density = right_.density * (ratio + Mu) / (Mu * ratio + 1);
    const double shockSpeed = velocity_ * density / (density - right_.density);
    return speed < shockSpeed ? flow::Primitive{density, velocity_, 0, pressure_} : right_;
  }

 private:
  static constexpr double Gamma = flow::Gamma, Mu = (Gamma - 1) / (Gamma + 1);

  double velocityAfterShock(double pressure) const {
    return (pressure - right_.pressure) *
           std::sqrt((1 - Mu) / (right_.density * (pressure + Mu * right_.pressure)));
  }

  double velocityAfterRarefaction(double pressure) const {
    const double soundRatio = std::pow(pressure / left_.pressure, (Gamma - 1) / (2 * Gamma));
    return 2 * soundSpeed(left_) / (Gamma - 1) * (1 - soundRatio);
  }

  flow::Primitive expandedTo(double velocity) const {
    const double soundRatio = 1 - (Gamma - 1) / 2 * velocity / soundSpeed(left_);
    const double densityRatio = std::pow(soundRatio, 2 / (Gamma - 1));
    return {left_.density * densityRatio, velocity, 0, left_.pressure * std::pow(densityRatio, Gamma)};
  }

  flow::Primitive left_ = flow::sodAt(0), right_ = flow::sodAt(1);
  double pressure_ = 0, velocity_ = 0;  // of the plateaus
};

}  // namespace test
