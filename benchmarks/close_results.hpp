// The check for solvers whose twins round differently, so that their bits cannot be compared.
#pragma once

#include <gpurt/array.hpp>

#include "race.hpp"
#include "workloads.hpp"

namespace bench {

// Each place has a weight of its own, so right values in wrong places do not pass.
struct WeightedSquare {
  const double* values;
  const double* origin;  // may be null
  GPURT_HOST_DEVICE double operator()(std::size_t i) const {
    const double distance = origin == nullptr ? values[i] : values[i] - origin[i];
    return (1 + Random<double>{}(i)) * distance * distance;
  }
};

constexpr double RoundingTolerance = 1e-9;

// Of a Buffer or an Array.
template <class Values>
double weightedSquares(const Values& values) {
  return gpurt::parallelSum(values.size(), WeightedSquare{values.data(), nullptr});
}

template <int Rank>
void checkSolution(Race& race, gpurt::Array<double, Rank>& solution) {
  race.check([&] { solution.fill(-1); }, [&] { return weightedSquares(solution); }, RoundingTolerance);
}

}  // namespace bench
