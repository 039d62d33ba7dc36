// Kernels in the dialect, for gpurt-kernels. root.hpp has a function of the same name.
#include "factor.hpp"

inline __attribute__((noinline)) int offset() { return 1; }

GPURT_KERNEL void fillGrid(int64_t i, int64_t j, gpurt::View<double, 2> u) {
  u(i, j) = Factor * i + j + offset();
}

GPURT_KERNEL double entry(int64_t i, int64_t j, gpurt::View<const double, 2> u) { return u(i, j); }

GPURT_KERNEL void sumRow(const gpurt::Team& team, gpurt::View<const double, 2> u, double* sums) {
  const double sum = team.sum(u.extent(0), [&](size_t i) { return u(i, team.index()); });
  team.once([&] { sums[team.index()] = sum; });
}
