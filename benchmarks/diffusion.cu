// An implicit step of heat diffusion in an insulated square, by conjugate gradients, in a batch and in raw
// CUDA. An iteration has nine loops, of which eight fill halos, and two sums on the host. A time is that of
// 50 iterations.
#include "close_results.hpp"
#include "grids.hpp"
#include "twin_stream.hpp"

namespace bench {
namespace {

constexpr int N = 512, Iterations = 50;
constexpr double Diffusion = 100;  // so high that the iterations do not converge, which would hide a mistake

using Field = gpurt::View<double, 2>;

struct Vectors {
  Vectors() { p.fill(0); }

  const gpurt::Box2 cells{{0, N}, {0, N}}, withHalo = grow(cells, 1);
  const gpurt::Array<double, 2> b = randomArray<2>(withHalo);
  gpurt::Array<double, 2> u{withHalo}, r{withHalo}, p{withHalo}, Ap{withHalo};
};

GPURT_HOST_DEVICE double diffused(double here, double around) {
  return here + Diffusion * (4 * here - around);
}

void fillHalo(const gpurt::Box2& cells, Field field) {
  for (const int axis : {0, 1}) {
    for (const gpurt::Side side : {gpurt::Side::Low, gpurt::Side::High}) {
      const Index inward = side == gpurt::Side::Low ? 1 : -1, di = axis == 0 ? inward : 0, dj = inward - di;
      gpurt::parallelFor(ghosts(cells, axis, side, 1),
                         [=] GPURT_HOST_DEVICE(Index i, Index j) { field(i, j) = field(i + di, j + dj); });
    }
  }
}

void solve(Vectors& v) {
  const gpurt::View<const double, 2> b = v.b;
  const Field u = v.u, r = v.r, p = v.p, Ap = v.Ap;
  double beta = 0, rr = gpurt::parallelSum(v.cells, [=] GPURT_HOST_DEVICE(Index i, Index j) {
                     const double residual = b(i, j);
                     u(i, j) = 0;
                     r(i, j) = residual;
                     return residual * residual;
                   });
  for (int iteration = 0; iteration < Iterations; ++iteration) {
    gpurt::parallelFor(v.cells,
                       [=] GPURT_HOST_DEVICE(Index i, Index j) { p(i, j) = r(i, j) + beta * p(i, j); });
    fillHalo(v.cells, p);
    fillHalo(v.cells, u);
    const double pAp = gpurt::parallelSum(v.cells, [=] GPURT_HOST_DEVICE(Index i, Index j) {
      const double here = p(i, j),
                   applied = diffused(here, p(i - 1, j) + p(i + 1, j) + p(i, j - 1) + p(i, j + 1));
      Ap(i, j) = applied;
      return here * applied;
    });
    const double alpha = rr / pAp;
    const double next = gpurt::parallelSum(v.cells, [=] GPURT_HOST_DEVICE(Index i, Index j) {
      const double residual = r(i, j) - alpha * Ap(i, j);
      u(i, j) += alpha * p(i, j);
      r(i, j) = residual;
      return residual * residual;
    });
    beta = next / rr;
    rr = next;
  }
}

// The twin has raw pointers, 32-bit offsets and sizes that its compiler knows. Its blocks divide the cells
// evenly, so it tests no bounds.
namespace twin {

constexpr int Row = N + 2;

__device__ unsigned offsetOf(unsigned cell) { return (cell / N + 1) * Row + cell % N + 1; }

struct Start {
  const double* b;
  double *u, *r;
  __device__ double operator()(int cell) const {
    const unsigned at = offsetOf(cell);
    const double residual = b[at];
    u[at] = 0;
    r[at] = residual;
    return residual * residual;
  }
};

__global__ void turn(double beta, const double* __restrict__ r, double* __restrict__ p) {
  const unsigned at = offsetOf(threadX());
  p[at] = r[at] + beta * p[at];
}

template <bool Overlaps>
__global__ void fillSide(double* firstGhost, int along, int inward) {
  awaitPredecessor<Overlaps>();
  double* const ghost = firstGhost + threadX() * along;
  *ghost = ghost[inward];
}

struct Apply {
  const double* p;
  double* Ap;
  __device__ double operator()(int cell) const {
    const unsigned at = offsetOf(cell);
    const double here = p[at], applied = diffused(here, p[at - 1] + p[at + 1] + p[at - Row] + p[at + Row]);
    Ap[at] = applied;
    return here * applied;
  }
};

struct Advance {
  double alpha;
  const double *p, *Ap;
  double *u, *r;
  __device__ double operator()(int cell) const {
    const unsigned at = offsetOf(cell);
    const double residual = r[at] - alpha * Ap[at];
    u[at] += alpha * p[at];
    r[at] = residual;
    return residual * residual;
  }
};

template <bool Overlaps>
void fillHalo(const TwinStream& stream, double* field) {
  stream.launch<Overlaps>(fillSide<Overlaps>, N, 128, field + Row, Row, 1);
  stream.launch<Overlaps>(fillSide<Overlaps>, N, 128, field + Row + N + 1, Row, -1);
  stream.launch<Overlaps>(fillSide<Overlaps>, N, 128, field + 1, 1, Row);
  stream.launch<Overlaps>(fillSide<Overlaps>, N, 128, field + (N + 1) * Row + 1, 1, -Row);
}

// The launches of an iteration whose arguments never change.
template <bool Overlaps>
void queueHalosAndApply(Vectors& v, TwinStream& stream) {
  fillHalo<Overlaps>(stream, v.p.data());
  fillHalo<Overlaps>(stream, v.u.data());
  stream.queueSum<Overlaps>(N * N, Apply{v.p.data(), v.Ap.data()});
}

void solve(Vectors& v, TwinStream& stream, const Race::Action& queueMiddle) {
  double *const u = v.u.data(), *const r = v.r.data(), *const p = v.p.data(), *const Ap = v.Ap.data();
  double beta = 0, rr = stream.sum(N * N, Start{v.b.data(), u, r});
  for (int iteration = 0; iteration < Iterations; ++iteration) {
    stream.launch(turn, N * N, 256, beta, r, p);
    queueMiddle();
    const double alpha = rr / stream.awaitSum();
    const double next = stream.sum(N * N, Advance{alpha, p, Ap, u, r});
    beta = next / rr;
    rr = next;
  }
}

}  // namespace twin

void raceDiffusion(Race& race) {
  Vectors vectors;
  gpurt::Batch batch;
  TwinStream stream;
  race.add("gpurt", [&] { batch.run([&] { solve(vectors); }); });
  const auto addTwin = [&](const char* name, const Race::Action& queueMiddle) {
    race.add(name, [&, queueMiddle] { twin::solve(vectors, stream, queueMiddle); });
  };
  const auto overlapping = [&] { twin::queueHalosAndApply<true>(vectors, stream); };
  addTwin("graph", [&, graph = stream.capture(overlapping)] { stream.replay(graph); });
  addTwin("overlapping twin", overlapping);
  addTwin("obvious: twin", [&] { twin::queueHalosAndApply<false>(vectors, stream); });
  checkSolution(race, vectors.u);
  race.target("gpurt", {"graph", "overlapping twin", "obvious: twin"}, 0);
  race.target("gpurt", {"obvious: twin"}, 1.8).warmUps(5).run();
}

[[maybe_unused]] const bool registered = addRace("batch/iteration-512", 51, raceDiffusion);

}  // namespace
}  // namespace bench
