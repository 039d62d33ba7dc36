// The flow example in hand-written CUDA, for a periodic square: the same kernels and the same physics, with
// raw pointers and 32-bit offsets.
#pragma once

#include "flow/problems.hpp"
#include "twin_stream.hpp"

namespace bench::twin {

using flow::Clock;
using flow::Conserved;
using flow::Primitive;

// Where the four variables of a field lie. The compiler knows the sizes.
template <int Width, int Height, int Ghosts = 0>
struct Layout {
  static constexpr int Row = Width + 2 * Ghosts, Plane = Row * (Height + 2 * Ghosts);
  static constexpr std::size_t Size = std::size_t{4} * Plane;

  template <class Gas>
  __device__ static Gas load(const double* field, int i, int j) {
    const double* const at = field + ((j + Ghosts) * Row + i + Ghosts);
    return {at[0], at[Plane], at[2 * Plane], at[3 * Plane]};
  }

  template <class Gas>
  __device__ static void store(double* field, int i, int j, const Gas& gas) {
    double* const at = field + ((j + Ghosts) * Row + i + Ghosts);
    const auto [first, second, third, fourth] = gas;
    at[0] = first;
    at[Plane] = second;
    at[2 * Plane] = third;
    at[3 * Plane] = fourth;
  }
};

template <int N>
using Cells = Layout<N, N>;
template <int N>
using CellsWithGhosts = Layout<N, N, 2>;
template <int N>
using FacesX = Layout<N + 1, N>;
template <int N>
using FacesY = Layout<N, N + 1>;

template <int N>
struct SignalSpeed {
  const double* u;
  __device__ double operator()(int cell) const {
    return signalSpeed(Cells<N>::template load<Conserved>(u, cell, 0));
  }
};

template <int N, bool Overlaps>
__global__ void tick(const double* fastest, double endTime, Clock* clock) {
  awaitPredecessor<Overlaps>();
  clock->tick(*fastest, 1.0 / N, endTime);
}

// Blocks must divide the cells evenly, so kernels over cells test no bounds.
template <int N, bool Overlaps>
__global__ void findPrimitives(const double* __restrict__ u, double* __restrict__ w) {
  awaitPredecessor<Overlaps>();
  const int i = threadX(), j = threadY();
  CellsWithGhosts<N>::store(w, i, j, primitiveOf(Cells<N>::template load<Conserved>(u, i, j)));
}

// Fills the ghosts from (firstI, firstJ) on, with the cells that lie (shiftI, shiftJ) from them.
template <int N, bool Overlaps>
__global__ void fillGhosts(double* w, int firstI, int firstJ, int shiftI, int shiftJ) {
  awaitPredecessor<Overlaps>();
  const int i = firstI + threadX(), j = firstJ + threadY();
  CellsWithGhosts<N>::store(w, i, j, CellsWithGhosts<N>::template load<Primitive>(w, i + shiftI, j + shiftJ));
}

template <int N, bool Overlaps>
__global__ void findFluxesX(const double* __restrict__ w, double* __restrict__ flux) {
  awaitPredecessor<Overlaps>();
  const int i = threadX(), j = threadY();
  if (i > N) return;
  const auto cell = [&](int offset) {
    return CellsWithGhosts<N>::template load<Primitive>(w, i + offset, j);
  };
  FacesX<N>::store(flux, i, j, fluxAlongX(cell(-2), cell(-1), cell(0), cell(1)));
}

template <int N, bool Overlaps>
__global__ void findFluxesY(const double* __restrict__ w, double* __restrict__ flux) {
  awaitPredecessor<Overlaps>();
  const int i = threadX(), j = threadY();
  if (j > N) return;
  const auto cell = [&](int offset) {
    return CellsWithGhosts<N>::template load<Primitive>(w, i, j + offset);
  };
  FacesY<N>::store(flux, i, j, fluxAlongY(cell(-2), cell(-1), cell(0), cell(1)));
}

template <int N, bool Overlaps, bool Corrects>
__global__ void update(const Clock* __restrict__ clock, const double* __restrict__ fluxX,
                       const double* __restrict__ fluxY, const double* __restrict__ from,
                       double* __restrict__ to) {
  awaitPredecessor<Overlaps>();
  const int i = threadX(), j = threadY();
  const auto alongX = [&](int face) { return FacesX<N>::template load<Conserved>(fluxX, face, j); };
  const auto alongY = [&](int face) { return FacesY<N>::template load<Conserved>(fluxY, i, face); };
  const Conserved outflow = (alongX(i + 1) - alongX(i)) + (alongY(j + 1) - alongY(j));
  Conserved next = eulerStep(Cells<N>::template load<Conserved>(from, i, j), outflow, clock->stepPerWidth);
  if constexpr (Corrects) next = mean(Cells<N>::template load<Conserved>(to, i, j), next);
  Cells<N>::store(to, i, j, next);
}

template <int N, bool Overlaps>
class FlowSolver {
 public:
  FlowSolver(TwinStream& stream, double* state, double endTime)
      : stream_(stream), state_(state), endTime_(endTime) {}

  void queueStep(dim3 block) {
    stream_.reduceInto<Overlaps>(fastest_.data(), N * N, gpurt::Max{}, SignalSpeed<N>{state_});
    stream_.launch<Overlaps>(tick<N, Overlaps>, 1, 1, fastest_.data(), endTime_, clock_.data());
    queueStage<false>(block, state_, predicted_.data());
    queueStage<true>(block, predicted_.data(), state_);
  }

 private:
  template <bool Corrects>
  void queueStage(dim3 block, const double* from, double* to) {
    double* const w = primitives_.data();
    stream_.launch<Overlaps>(findPrimitives<N, Overlaps>, {N, N}, block, from, w);
    stream_.launch<Overlaps>(fillGhosts<N, Overlaps>, {2, N}, {2, 64}, w, -2, 0, N, 0);
    stream_.launch<Overlaps>(fillGhosts<N, Overlaps>, {2, N}, {2, 64}, w, N, 0, -N, 0);
    stream_.launch<Overlaps>(fillGhosts<N, Overlaps>, {N, 2}, {64, 2}, w, 0, -2, 0, N);
    stream_.launch<Overlaps>(fillGhosts<N, Overlaps>, {N, 2}, {64, 2}, w, 0, N, 0, -N);
    stream_.launch<Overlaps>(findFluxesX<N, Overlaps>, {N + 1, N}, block, w, fluxX_.data());
    stream_.launch<Overlaps>(findFluxesY<N, Overlaps>, {N, N + 1}, block, w, fluxY_.data());
    stream_.launch<Overlaps>(update<N, Overlaps, Corrects>, {N, N}, block, clock_.data(), fluxX_.data(),
                             fluxY_.data(), from, to);
  }

  TwinStream& stream_;
  double* state_;
  double endTime_;
  gpurt::Buffer<double> predicted_{Cells<N>::Size}, primitives_{CellsWithGhosts<N>::Size};
  gpurt::Buffer<double> fluxX_{FacesX<N>::Size}, fluxY_{FacesY<N>::Size};
  gpurt::Buffer<double> fastest_{std::vector<double>(1)};
  gpurt::Buffer<Clock> clock_{std::vector<Clock>(1)};
};

}  // namespace bench::twin
