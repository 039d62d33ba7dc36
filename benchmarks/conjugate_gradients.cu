// Conjugate gradients for Poisson's equation in a cube, with the three loops of examples/poisson.cpp, against
// hand-written CUDA. A time is that of 60 iterations.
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

// The loops over a box, with views.
struct WithViews {
  Vectors& v;
  const gpurt::Box3& range() const { return v.interior; }
  Start start() const { return {v.b, v.u, v.r, v.p}; }
  Apply apply() const { return {v.p, v.Ap}; }
  template <class Scalar>
  Turn<Scalar> turn(Scalar beta) const {
    return {beta, v.r, v.p};
  }
  template <class Scalar>
  Advance<Scalar> advance(Scalar alpha) const {
    return {alpha, v.p, v.Ap, v.u, v.r};
  }
};

template <class Loops>
void solveWithHostScalars(const Loops& loops, gpurt_stream* stream) {
  double rr = gpurt::parallelSum(loops.range(), loops.start(), stream), beta = 0;
  for (int iteration = 0; iteration < Iterations; ++iteration) {
    gpurt::parallelFor(loops.range(), loops.turn(OnHost{beta}), stream);
    const double alpha = rr / gpurt::parallelSum(loops.range(), loops.apply(), stream);
    const double next = gpurt::parallelSum(loops.range(), loops.advance(OnHost{alpha}), stream);
    beta = next / rr;
    rr = next;
  }
}

template <class Loops>
void solveWithDeviceScalars(const Loops& loops, gpurt::Buffer<double>& scalars) {
  double *pAp = scalars.data(), *rr = pAp + 1, *otherRr = pAp + 2;
  gpurt::parallelSumInto(rr, loops.range(), loops.start());
  for (int iteration = 1; iteration <= Iterations; ++iteration) {
    // The first direction is 0, so any finite beta will do.
    const QuotientOnDevice beta{rr, iteration == 1 ? rr : otherRr}, alpha{rr, pAp};
    gpurt::parallelFor(loops.range(), loops.turn(beta));
    gpurt::parallelSumInto(pAp, loops.range(), loops.apply());
    gpurt::parallelSumInto(otherRr, loops.range(), loops.advance(alpha));
    std::swap(rr, otherRr);
    if (iteration % IterationsBetweenLooks == 0 && gpurt::downloadValue(rr) == 0) return;
  }
}

// The twin has raw pointers, 32-bit offsets and sizes that its compiler knows.
namespace twin {

template <int N>
struct Cube {
  static constexpr int Points = N * N * N, Row = N + 2, Plane = Row * Row;

  GPURT_HOST_DEVICE static unsigned withFaces(unsigned point) {
    return (point / (N * N) + 1) * Plane + (point / N % N + 1) * Row + point % N + 1;
  }
};

template <int N>
struct Start {
  const double* b;
  double *u, *r, *p;
  GPURT_HOST_DEVICE double operator()(int point) const {
    const double residual = b[point];
    u[point] = p[Cube<N>::withFaces(point)] = 0;
    r[point] = residual;
    return residual * residual;
  }
};

template <int N, bool Overlaps, class Scalar>
__global__ void turn(Scalar beta, const double* __restrict__ r, double* __restrict__ p) {
  awaitPredecessor<Overlaps>();
  const int point = threadX();
  double& direction = p[Cube<N>::withFaces(point)];
  direction = r[point] + beta() * direction;
}

template <int N>
struct Apply {
  const double* p;
  double* Ap;
  GPURT_HOST_DEVICE double operator()(int point) const {
    constexpr int Row = Cube<N>::Row, Plane = Cube<N>::Plane;
    const double* const at = p + Cube<N>::withFaces(point);
    const double here = *at,
                 applied = 6 * here - (at[-1] + at[1] + at[-Row] + at[Row] + at[-Plane] + at[Plane]);
    Ap[point] = applied;
    return here * applied;
  }
};

template <int N, class Scalar>
struct Turn {
  Scalar beta;
  const double* r;
  double* p;
  GPURT_HOST_DEVICE void operator()(int point) const {
    double& direction = p[Cube<N>::withFaces(point)];
    direction = r[point] + beta() * direction;
  }
};

template <int N, class Scalar>
struct Advance {
  Scalar alpha;
  const double *p, *Ap;
  double *u, *r;
  GPURT_HOST_DEVICE double operator()(int point) const {
    const double length = alpha(), residual = r[point] - length * Ap[point];
    u[point] += length * p[Cube<N>::withFaces(point)];
    r[point] = residual;
    return residual * residual;
  }
};

constexpr int Block = 256;

template <int N, bool Overlaps>
void solveWithHostScalars(Vectors& v, TwinStream& stream) {
  constexpr int Points = Cube<N>::Points;
  static_assert(Points % Block == 0, "the kernel tests no bounds");
  double *const u = v.u.data(), *const r = v.r.data(), *const p = v.p.data(), *const Ap = v.Ap.data();
  double rr = stream.sum(Points, Start<N>{v.b.data(), u, r, p}), beta = 0;
  for (int iteration = 0; iteration < Iterations; ++iteration) {
    stream.launch(turn<N, Overlaps, OnHost>, Points, Block, OnHost{beta}, r, p);
    const double alpha = rr / stream.sum<Overlaps>(Points, Apply<N>{p, Ap});
    const double next = stream.sum(Points, Advance<N, OnHost>{{alpha}, p, Ap, u, r});
    beta = next / rr;
    rr = next;
  }
}

__global__ void report(const double* onDevice, double* onHost) {
  awaitPredecessor<true>();
  *onHost = *onDevice;
}

// The iterations between two looks at the residual are one graph, whose launches overlap.
template <int N>
class GraphSolver {
 public:
  GraphSolver(Vectors& v, TwinStream& stream) : v_(v), stream_(stream) {
    for (int first = 1; first <= Iterations; first += IterationsBetweenLooks)
      graphs_.push_back(stream.capture([&] { queueIterationsFrom(first); }));
  }

  void solve() const {
    for (const TwinStream::Graph& graph : graphs_) {
      stream_.replay(graph);
      stream_.synchronize();
      if (*residual_.data() == 0) return;
    }
  }

 private:
  void queueIterationsFrom(int first) {
    static_assert(IterationsBetweenLooks % 2 == 0, "each graph must find the residual in the same place");
    constexpr int Points = Cube<N>::Points;
    double *const u = v_.u.data(), *const r = v_.r.data(), *const p = v_.p.data(), *const Ap = v_.Ap.data();
    double *pAp = scalars_.data(), *rr = pAp + 1, *otherRr = pAp + 2;
    if (first == 1) stream_.reduceInto<true>(rr, Points, gpurt::Plus{}, Start<N>{v_.b.data(), u, r, p});
    for (int iteration = first; iteration < first + IterationsBetweenLooks; ++iteration) {
      const QuotientOnDevice beta{rr, iteration == 1 ? rr : otherRr}, alpha{rr, pAp};
      stream_.launch<true>(turn<N, true, QuotientOnDevice>, Points, Block, beta, r, p);
      stream_.reduceInto<true>(pAp, Points, gpurt::Plus{}, Apply<N>{p, Ap});
      stream_.reduceInto<true>(otherRr, Points, gpurt::Plus{},
                               Advance<N, QuotientOnDevice>{alpha, p, Ap, u, r});
      std::swap(rr, otherRr);
    }
    stream_.launch<true>(report, 1, 1, rr, residual_.data());
  }

  Vectors& v_;
  TwinStream& stream_;
  gpurt::Buffer<double> scalars_{3}, residual_{1, gpurt::mappedMemoryResource()};
  std::vector<TwinStream::Graph> graphs_;
};

// The twin's own loops, for gpurt to run.
template <int N>
struct SameLoops {
  Vectors& v;
  static std::size_t range() { return Cube<N>::Points; }
  Start<N> start() const { return {v.b.data(), v.u.data(), v.r.data(), v.p.data()}; }
  Apply<N> apply() const { return {v.p.data(), v.Ap.data()}; }
  template <class Scalar>
  Turn<N, Scalar> turn(Scalar beta) const {
    return {beta, v.r.data(), v.p.data()};
  }
  template <class Scalar>
  Advance<N, Scalar> advance(Scalar alpha) const {
    return {alpha, v.p.data(), v.Ap.data(), v.u.data(), v.r.data()};
  }
};

}  // namespace twin

// `peers` are those that the caller has added.
template <int N>
void raceTwins(Race& race, Vectors& vectors, std::vector<std::string> peers, double targetOverObvious) {
  TwinStream stream;
  race.add(peers.emplace_back("overlapping twin"),
           [&] { twin::solveWithHostScalars<N, true>(vectors, stream); });
  race.add(peers.emplace_back("obvious: twin"),
           [&] { twin::solveWithHostScalars<N, false>(vectors, stream); });
  checkSolution(race, vectors.u);
  for (const char* ours : {"same loops", "views"})
    race.target(ours, peers, 0).target(ours, {"obvious: twin"}, targetOverObvious);
  race.warmUps(5).run();
}

template <int N>
void raceHostScalars(Race& race, double ratio) {
  Vectors vectors(N);
  const gpurt::Stream stream;
  race.add("same loops", [&] { solveWithHostScalars(twin::SameLoops<N>{vectors}, stream); });
  race.add("views", [&] { solveWithHostScalars(WithViews{vectors}, stream); });
  raceTwins<N>(race, vectors, {}, ratio);
}

void raceDeviceScalars(Race& race) {
  Vectors vectors(32);
  gpurt::Buffer<double> scalars(3);
  gpurt::Batch batch;
  race.add("same loops",
           [&] { batch.run([&] { solveWithDeviceScalars(twin::SameLoops<32>{vectors}, scalars); }); });
  race.add("views", [&] { batch.run([&] { solveWithDeviceScalars(WithViews{vectors}, scalars); }); });
  TwinStream stream;
  const twin::GraphSolver<32> graphs(vectors, stream);
  race.add("graph with scalars on the device", [&] { graphs.solve(); });
  raceTwins<32>(race, vectors, {"graph with scalars on the device"}, 3.5);
}

[[maybe_unused]] const bool registered =
    addRace("cg/32-device", 101, raceDeviceScalars) &&
    addRace("cg/32-host", 101, [](Race& race) { raceHostScalars<32>(race, 1.2); }) &&
    addRace("cg/128-host", 51, [](Race& race) { raceHostScalars<128>(race, 1.05); });

}  // namespace
}  // namespace bench
