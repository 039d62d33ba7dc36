// Solves -laplace(u) = f in the unit cube, with u = 0 on its faces, by conjugate gradients.
// Every sum is reproducible, so the iteration count does not depend on the number of threads.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>

using Index = std::int64_t;

// n^3 unknowns, surrounded by a layer of ghost points at -1 and n that stay zero.
struct Field {
  double* values;
  Index n;

  GPURT_HOST_DEVICE double& operator()(Index i, Index j, Index k) const {
    return values[((k + 1) * (n + 2) + j + 1) * (n + 2) + i + 1];
  }
  GPURT_HOST_DEVICE double coordinate(Index i) const {
    return static_cast<double>(i + 1) / static_cast<double>(n + 1);
  }
};

// The known solution is shape(x) shape(y) shape(z).
GPURT_HOST_DEVICE inline double shape(double x) { return x * (1 - x) * std::exp(x); }
GPURT_HOST_DEVICE inline double minusSecondDerivative(double x) { return x * (x + 3) * std::exp(x); }

struct SetProblem {
  Field source, exact;

  GPURT_HOST_DEVICE void operator()(Index i, Index j, Index k) const {
    const double x = exact.coordinate(i), y = exact.coordinate(j), z = exact.coordinate(k);
    exact(i, j, k) = shape(x) * shape(y) * shape(z);
    source(i, j, k) = minusSecondDerivative(x) * shape(y) * shape(z) +
                      shape(x) * minusSecondDerivative(y) * shape(z) +
                      shape(x) * shape(y) * minusSecondDerivative(z);
  }
};

struct MinusLaplacian {
  Field u, out;

  GPURT_HOST_DEVICE void operator()(Index i, Index j, Index k) const {
    const double around =
        u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
    out(i, j, k) = (6 * u(i, j, k) - around) * static_cast<double>((u.n + 1) * (u.n + 1));
  }
};

struct Product {
  const double *a, *b;
  GPURT_HOST_DEVICE double operator()(std::size_t i) const { return a[i] * b[i]; }
};

// A reduction may write too, which saves a pass over memory.
struct Advance {
  double step;
  const double *direction, *applied;
  double *u, *residual;

  GPURT_HOST_DEVICE double operator()(std::size_t i) const {
    u[i] += step * direction[i];
    residual[i] -= step * applied[i];
    return residual[i] * residual[i];
  }
};

struct Turn {
  double keep;
  const double* residual;
  double* direction;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { direction[i] = residual[i] + keep * direction[i]; }
};

struct Distance {
  const double *a, *b;
  GPURT_HOST_DEVICE double operator()(std::size_t i) const { return std::fabs(a[i] - b[i]); }
};

int main(int argc, char** argv) {
  const Index n = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 63;
  if (n < 1 || n > 4096) {
    std::fputs("Usage: poisson [points along an axis, 1 to 4096]\n", stderr);
    return 2;
  }
  const auto size = static_cast<std::size_t>((n + 2) * (n + 2) * (n + 2));
  gpurt::Buffer<double> storage(5 * size);
  GPURT_CHECK(gpurt::memFill(storage.data(), 0, storage.size() * sizeof(double)));
  double* u = storage.data();
  double *residual = u + size, *direction = u + 2 * size, *applied = u + 3 * size, *exact = u + 4 * size;

  const gpurt::Box3 interior{{0, n}, {0, n}, {0, n}};
  const gpurt::Stream stream;
  gpurt::parallelFor(interior, SetProblem{{residual, n}, {exact, n}}, stream);
  double squaredNorm = gpurt::parallelSum(size, Product{residual, residual}, stream);
  const double goal = 1e-20 * squaredNorm;
  int iterations = 0;
  for (double keep = 0; squaredNorm > goal && iterations < 20 * n; ++iterations) {
    gpurt::parallelFor(size, Turn{keep, residual, direction}, stream);
    gpurt::parallelFor(interior, MinusLaplacian{{direction, n}, {applied, n}}, {stream, "stencil"});
    const double step = squaredNorm / gpurt::parallelSum(size, Product{direction, applied}, stream);
    const double next = gpurt::parallelSum(size, Advance{step, direction, applied, u, residual}, stream);
    keep = next / squaredNorm;
    squaredNorm = next;
  }

  // The stencil is of second order, and for this solution its error is about 0.04 h^2.
  const double error = gpurt::parallelMax(size, Distance{u, exact});
  const double allowed = 0.05 / static_cast<double>((n + 1) * (n + 1));
  std::printf("%d iterations on %s; largest error %.3e, allowed %.3e\n", iterations, gpurt::backendName(),
              error, allowed);
  return squaredNorm <= goal && error < allowed ? 0 : 1;
}
