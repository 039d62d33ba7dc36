// Solves -laplace(u) = f in the unit cube, with u = 0 on its faces, by conjugate gradients.
// Every sum is reproducible, so the iteration count does not depend on the number of threads.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <gpurt/array.hpp>

using Index = std::int64_t;

// The known solution is shape(x) shape(y) shape(z), and bend is minus the second derivative of shape.
GPURT_HOST_DEVICE inline double shape(double x) { return x * (1 - x) * std::exp(x); }
GPURT_HOST_DEVICE inline double bend(double x) { return x * (x + 3) * std::exp(x); }

int main(int argc, char** argv) {
  const Index n = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 63;
  if (n < 1 || n > 4096) {
    std::fputs("Usage: poisson [points along an axis, 1 to 4096]\n", stderr);
    return 2;
  }
  const double h = 1 / double(n + 1);
  const gpurt::Box3 interior = gpurt::fromInclusiveCorners({1, 1, 1}, {n, n, n});
  gpurt::Array<double, 3> solution(interior, "u"), residual(interior, "r"), applied(interior, "Ap");
  gpurt::Array<double, 3> direction(grow(interior, 1), "p");  // with the faces, which stay zero
  const gpurt::View<double, 3> u = solution, r = residual, p = direction, Ap = applied;
  solution.fill(0);
  direction.fill(0);

  // A reduction may write too, which saves a pass over memory.
  double rr = gpurt::parallelSum(interior, [=] GPURT_HOST_DEVICE(Index i, Index j, Index k) {
    const double x = h * double(i), y = h * double(j), z = h * double(k);
    r(i, j, k) =
        bend(x) * shape(y) * shape(z) + shape(x) * bend(y) * shape(z) + shape(x) * shape(y) * bend(z);
    return r(i, j, k) * r(i, j, k);
  });
  const double goal = 1e-20 * rr;
  int iterations = 0;
  for (double beta = 0; rr > goal && iterations < 20 * n; ++iterations) {
    gpurt::parallelFor(interior, [=] GPURT_HOST_DEVICE(Index i, Index j, Index k) {
      p(i, j, k) = r(i, j, k) + beta * p(i, j, k);
    });
    const double pAp = gpurt::parallelSum(interior, [=] GPURT_HOST_DEVICE(Index i, Index j, Index k) {
      const double around =
          p(i - 1, j, k) + p(i + 1, j, k) + p(i, j - 1, k) + p(i, j + 1, k) + p(i, j, k - 1) + p(i, j, k + 1);
      Ap(i, j, k) = (6 * p(i, j, k) - around) / (h * h);
      return p(i, j, k) * Ap(i, j, k);
    });
    const double alpha = rr / pAp;
    const double next = gpurt::parallelSum(interior, [=] GPURT_HOST_DEVICE(Index i, Index j, Index k) {
      u(i, j, k) += alpha * p(i, j, k);
      r(i, j, k) -= alpha * Ap(i, j, k);
      return r(i, j, k) * r(i, j, k);
    });
    beta = next / rr;
    rr = next;
  }

  // The stencil is of second order, and for this solution its error is about 0.04 h^2.
  const double error = gpurt::parallelMax(interior, [=] GPURT_HOST_DEVICE(Index i, Index j, Index k) {
    return std::fabs(u(i, j, k) - shape(h * double(i)) * shape(h * double(j)) * shape(h * double(k)));
  });
  const double allowed = 0.05 * h * h;
  std::printf("%d iterations on %s; largest error %.3e, allowed %.3e\n", iterations, gpurt::backendName(),
              error, allowed);
  return rr <= goal && error < allowed ? 0 : 1;
}
