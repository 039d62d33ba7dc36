// Views and boxes on the CPU, against raw pointers and OpenMP's nested loops.
#include "grids.hpp"

namespace bench {
namespace {

void stencilWithOpenMp(const gpurt::Box3& box, PointerStencil<Index> stencil) {
  const Index nx = box.i.end, ny = box.j.end, nz = box.k.end;
#pragma omp parallel for collapse(2) firstprivate(stencil)
  for (Index k = 0; k < nz; ++k) {
    for (Index j = 0; j < ny; ++j) {
#pragma omp simd
      for (Index i = 0; i < nx; ++i) stencil(i, j, k);
    }
  }
}

void stencilWithoutSimd(const gpurt::Box3& box, PointerStencil<Index> stencil) {
  const Index nx = box.i.end, ny = box.j.end, nz = box.k.end;
#pragma omp parallel for collapse(2) firstprivate(stencil)
  for (Index k = 0; k < nz; ++k) {
    for (Index j = 0; j < ny; ++j) {
      for (Index i = 0; i < nx; ++i) stencil(i, j, k);
    }
  }
}

void raceStencil(Race& race, const gpurt::Box3& box) {
  StencilGrid grid(box);
  grid.addTo(race);
  race.add("omp simd", [&] { stencilWithOpenMp(box, grid.withPointers<Index>()); });
  race.add("obvious: no simd", [&] { stencilWithoutSimd(box, grid.withPointers<Index>()); });
  race.check([&] { grid.out.fill(0); },
             [&] { return digestOfHost(grid.out.data(), grid.out.size() * sizeof(double)); });
  for (const char* ours : {"views", "run time"})
    race.target(ours, {"omp simd"}, 0).target(ours, {"obvious: no simd"}, 0);
  race.run();
}

double sumWithOpenMp(const double* origin, Index row, Index plane, const gpurt::Box3& box) {
  const Index nx = box.i.end, ny = box.j.end, nz = box.k.end;
  double sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
  for (Index k = 0; k < nz; ++k) {
    for (Index j = 0; j < ny; ++j) {
#pragma omp simd reduction(+ : sum)
      for (Index i = 0; i < nx; ++i) sum += origin[k * plane + j * row + i];
    }
  }
  return sum;
}

void raceBoxSum(Race& race) {
  const gpurt::Array<double, 3> u = randomArray<3>(grow(SummedBox, 1));
  const gpurt::View<const double, 3> inside = u.part(SummedBox);
  double sum = 0;
  race.add("box", [&] { sum = gpurt::parallelSum(SummedBox, Element{u}); });
  race.add("openmp",
           [&] { sum = sumWithOpenMp(inside.data(), inside.stride(1), inside.stride(2), SummedBox); });
  race.check([&] { sum = -1; }, [&] { return sum; }, 1e-10);
  race.bytes(8.0 * static_cast<double>(inside.size())).target("box", {"openmp"}, 0.95).run();
}

double fourSumsWithOpenMp(const FourValues& four) {
  const double* const values = four.values;
  const std::size_t n = four.n;
  double a = 0, b = 0, c = 0, d = 0;
#pragma omp parallel for simd reduction(+ : a, b, c, d)
  for (std::size_t i = 0; i < n; ++i) {
    a += values[i];
    b += values[n + i];
    c += values[2 * n + i];
    d += values[3 * n + i];
  }
  return (a + b) + (c + d);
}

[[maybe_unused]] const bool registered =
    addRace("cpu/grid/stencil", 31, [](Race& race) { raceStencil(race, {{0, 512}, {0, 256}, {0, 256}}); }) &&
    addRace("cpu/grid/stencil-in-cache", 31,
            [](Race& race) { raceStencil(race.batch(200), {{0, 130}, {0, 32}, {0, 16}}); }) &&
    addRace("cpu/grid/box-sum", 31, raceBoxSum) && addFourSums("cpu/grid/four-sums", fourSumsWithOpenMp);

}  // namespace
}  // namespace bench
