// Conjugate gradients for Poisson's equation in a cube, with the three loops of examples/poisson.cpp, against
// raw CUDA with its scalars on the host. A time is that of 60 iterations.
#include "close_results.hpp"
#include "grids.hpp"
#include "twin_stream.hpp"

namespace bench {
namespace {

constexpr int Iterations = 60;
// With its scalars on the device, a solver still has to look at the residual now and then.
constexpr int IterationsBetweenLooks = 20;

using Field = gpurt::View<double, 3>;

struct Vectors {
  explicit Vectors(Index n) : interior{{0, n}, {0, n}, {0, n}} { p.fill(0); }

  const gpurt::Box3 interior;
  const gpurt::Array<double, 3> b = randomArray<3>(interior);
  gpurt::Array<double, 3> u{interior}, r{interior}, Ap{interior};
  gpurt::Array<double, 3> p{grow(interior, 1)};  // with the faces, which stay zero
};

struct OnHost {
  double value;
  GPURT_HOST_DEVICE double operator()() const { return value; }
};

struct QuotientOnDevice {
  const double *numerator, *denominator;
  GPURT_HOST_DEVICE double operator()() const { return *numerator / *denominator; }
};

struct Start {
  gpurt::View<const double, 3> b;
  Field u, r, p;
  GPURT_HOST_DEVICE double operator()(Index i, Index j, Index k) const {
    const double residual = b(i, j, k);
    u(i, j, k) = p(i, j, k) = 0;
    r(i, j, k) = residual;
    return residual * residual;
  }
};

template <class Scalar>
struct Turn {
  Scalar beta;
  Field r, p;
  GPURT_HOST_DEVICE void operator()(Index i, Index j, Index k) const {
    p(i, j, k) = r(i, j, k) + beta() * p(i, j, k);
  }
};

struct Apply {
  Field p, Ap;
  GPURT_HOST_DEVICE double operator()(Index i, Index j, Index k) const {
    const double here = p(i, j, k);
    const double applied = 6 * here - (p(i - 1, j, k) + p(i + 1, j, k) + p(i, j - 1, k) + p(i, j + 1, k) +
                                       p(i, j, k - 1) + p(i, j, k + 1));
    Ap(i, j, k) = applied;
    return here * applied;
  }
};

template <class Scalar>
struct Advance {
  Scalar alpha;
  Field p, Ap, u, r;
  GPURT_HOST_DEVICE double operator()(Index i, Index j, Index k) const {
    const double length = alpha(), residual = r(i, j, k) - length * Ap(i, j, k);
    u(i, j, k) += length * p(i, j, k);
    r(i, j, k) = residual;
    return residual * residual;
  }
};

void solveWithHostScalars(Vectors& v, gpurt_stream* stream) {
  double rr = gpurt::parallelSum(v.interior, Start{v.b, v.u, v.r, v.p}, stream), beta = 0;
  for (int iteration = 0; iteration < Iterations; ++iteration) {
    gpurt::parallelFor(v.interior, Turn<OnHost>{{beta}, v.r, v.p}, stream);
    const double alpha = rr / gpurt::parallelSum(v.interior, Apply{v.p, v.Ap}, stream);
    const double next = gpurt::parallelSum(v.interior, Advance<OnHost>{{alpha}, v.p, v.Ap, v.u, v.r}, stream);
    beta = next / rr;
    rr = next;
  }
}

void solveWithDeviceScalars(Vectors& v, gpurt::Buffer<double>& scalars) {
  double *pAp = scalars.data(), *rr = pAp + 1, *otherRr = pAp + 2;
  gpurt::parallelSumInto(rr, v.interior, Start{v.b, v.u, v.r, v.p});
  for (int iteration = 1; iteration <= Iterations; ++iteration) {
    // The first direction is 0, so any finite beta will do.
    const QuotientOnDevice beta{rr, iteration == 1 ? rr : otherRr}, alpha{rr, pAp};
    gpurt::parallelFor(v.interior, Turn<QuotientOnDevice>{beta, v.r, v.p});
    gpurt::parallelSumInto(pAp, v.interior, Apply{v.p, v.Ap});
    gpurt::parallelSumInto(otherRr, v.interior, Advance<QuotientOnDevice>{alpha, v.p, v.Ap, v.u, v.r});
    std::swap(rr, otherRr);
    if (iteration % IterationsBetweenLooks == 0 && gpurt::fetch(rr) == 0) return;
  }
}

// The twin has raw pointers, 32-bit offsets and sizes that its compiler knows.
namespace twin {

template <int N>
struct Cube {
  static constexpr int Points = N * N * N, Row = N + 2, Plane = Row * Row;

  __device__ static unsigned withFaces(unsigned point) {
    return (point / (N * N) + 1) * Plane + (point / N % N + 1) * Row + point % N + 1;
  }
};

template <int N>
struct Start {
  const double* b;
  double *u, *r, *p;
  __device__ double operator()(int point) const {
    const double residual = b[point];
    u[point] = p[Cube<N>::withFaces(point)] = 0;
    r[point] = residual;
    return residual * residual;
  }
};

template <int N>
__global__ void turn(double beta, const double* __restrict__ r, double* __restrict__ p) {
  const int point = threadX();
  double& direction = p[Cube<N>::withFaces(point)];
  direction = r[point] + beta * direction;
}

template <int N>
struct Apply {
  const double* p;
  double* Ap;
  __device__ double operator()(int point) const {
    constexpr int Row = Cube<N>::Row, Plane = Cube<N>::Plane;
    const double* const at = p + Cube<N>::withFaces(point);
    const double here = *at,
                 applied = 6 * here - (at[-1] + at[1] + at[-Row] + at[Row] + at[-Plane] + at[Plane]);
    Ap[point] = applied;
    return here * applied;
  }
};

template <int N>
struct Advance {
  double alpha;
  const double *p, *Ap;
  double *u, *r;
  __device__ double operator()(int point) const {
    const double residual = r[point] - alpha * Ap[point];
    u[point] += alpha * p[Cube<N>::withFaces(point)];
    r[point] = residual;
    return residual * residual;
  }
};

template <int N>
void solve(Vectors& v, TwinStream& stream) {
  constexpr int Points = Cube<N>::Points, Block = 256;
  static_assert(Points % Block == 0, "the kernel tests no bounds");
  double *const u = v.u.data(), *const r = v.r.data(), *const p = v.p.data(), *const Ap = v.Ap.data();
  double rr = stream.sum(Points, Start<N>{v.b.data(), u, r, p}), beta = 0;
  for (int iteration = 0; iteration < Iterations; ++iteration) {
    stream.launch(turn<N>, Points, Block, beta, r, p);
    const double alpha = rr / stream.sum(Points, Apply<N>{p, Ap});
    const double next = stream.sum(Points, Advance<N>{alpha, p, Ap, u, r});
    beta = next / rr;
    rr = next;
  }
}

}  // namespace twin

template <int N>
void raceTwin(Race& race, Vectors& vectors, double ratio) {
  TwinStream stream;
  race.add("raw", [&] { twin::solve<N>(vectors, stream); });
  checkSolution(race, vectors.u);
  race.target("gpurt", {"raw"}, ratio).warmUps(5).run();
}

template <int N>
void raceHostScalars(Race& race, double ratio) {
  Vectors vectors(N);
  const gpurt::Stream stream;
  race.add("gpurt", [&] { solveWithHostScalars(vectors, stream); });
  raceTwin<N>(race, vectors, ratio);
}

void raceDeviceScalars(Race& race) {
  Vectors vectors(32);
  gpurt::Buffer<double> scalars(3);
  gpurt::Batch batch;
  race.add("gpurt", [&] { batch.run([&] { solveWithDeviceScalars(vectors, scalars); }); });
  raceTwin<32>(race, vectors, 3.5);
}

[[maybe_unused]] const bool registered =
    addRace("cg/32-device", 101, raceDeviceScalars) &&
    addRace("cg/32-host", 101, [](Race& race) { raceHostScalars<32>(race, 1.2); }) &&
    addRace("cg/128-host", 51, [](Race& race) { raceHostScalars<128>(race, 1.05); });

}  // namespace
}  // namespace bench
