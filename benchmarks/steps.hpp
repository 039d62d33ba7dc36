// Time steps of 20 light loops, which the GPU's and the CPU's races of batches share.
#pragma once

#include "race.hpp"
#include "workloads.hpp"

namespace bench {

constexpr std::size_t SmallGrid = std::size_t{32} * 32 * 32;

// Each Kind is a kernel of its own. A loop that starts early or out of order changes the result, because it
// reads from the far end of what the one before it wrote.
template <int Kind>
struct Blend {
  const double* fromLast;
  double* to;
  double weight;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    to[i] += weight * (*(fromLast - i) + Kind - to[i]);
  }
};

// A loop's pointers and its weight all differ from those that it had in the step before.
class Steps {
 public:
  static constexpr int LoopsInStep = 20;

  explicit Steps(std::size_t points) : points_(points), fields_(Fields * points) { reset(); }

  // Calls launch(points, functor) for each loop. `pattern` decides which kernels those are.
  template <class Launch>
  void launchStep(std::uint64_t pattern, const Launch& launch) {
    std::uint64_t kinds = scramble(pattern);
    for (int loop = 0; loop < LoopsInStep; ++loop, kinds /= Kinds) launchLoop(kinds % Kinds, launch);
  }

  void step(std::uint64_t pattern, gpurt_stream* stream = nullptr) {
    launchStep(pattern, [stream](std::size_t n, const auto& f) { gpurt::parallelFor(n, f, stream); });
  }

  void reset() {
    randomize(fields_);
    loopsRun_ = 0;
  }

  const double* data() const { return fields_.data(); }
  std::size_t bytes() const { return fields_.size() * sizeof(double); }

 private:
  static constexpr int Kinds = 8, Fields = 3;
  static_assert(LoopsInStep % Fields != 0, "or else every step would pass the same pointers");

  template <int Kind = 0, class Launch>
  void launchLoop(std::uint64_t kind, const Launch& launch) {
    if constexpr (Kind + 1 < Kinds) {
      if (kind != Kind) return launchLoop<Kind + 1>(kind, launch);
    }
    const double* const from = field(loopsRun_);
    ++loopsRun_;
    launch(points_, Blend<Kind>{from + points_ - 1, field(loopsRun_), Random<double>{}(loopsRun_)});
  }

  double* field(std::size_t turn) { return fields_.data() + turn % Fields * points_; }

  std::size_t points_;
  gpurt::Buffer<double> fields_;
  std::size_t loopsRun_ = 0;
};

// For steps that always run the same kernels.
constexpr std::uint64_t SamePattern = 0;

}  // namespace bench
