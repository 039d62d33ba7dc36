// Kernels in Fortran against the same loops in C++, and the Fortran flow solver against the twin in CUDA.
#include "flow/fortran_solver.hpp"
#include "flow_race.hpp"
#include "grids.hpp"

namespace bench {
namespace {

class FortranKernel {
 public:
  explicit FortranKernel(const char* name) { GPURT_CHECK(gpurt_kernel_find(&kernel_, name)); }
  ~FortranKernel() { gpurt_kernel_destroy(kernel_); }
  FortranKernel(const FortranKernel&) = delete;
  FortranKernel& operator=(const FortranKernel&) = delete;

  // Each index runs from 1.
  void launch(std::vector<Index> extents, const std::vector<gpurt_arg>& args) const {
    const std::vector<Index> begin(extents.size(), 1);
    for (Index& end : extents) ++end;
    GPURT_CHECK(gpurt_kernel_launch_box(kernel_, static_cast<int>(begin.size()), begin.data(), extents.data(),
                                        args.data(), args.size(), nullptr));
  }

 private:
  gpurt_kernel* kernel_ = nullptr;
};

struct ScaledSum {
  double factor;
  const double* b;
  const double* c;
  double* a;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { a[i] = b[i] + factor * c[i]; }
};

void raceTriad(Race& race) {
  constexpr int N = 1 << 27;
  const auto b = randomBuffer<double>(N, 1), c = randomBuffer<double>(N, 2);
  gpurt::Buffer<double> a(N);
  const FortranKernel triad("triad");
  race.add("fortran", [&] {
    triad.launch({N}, {gpurt_arg_i32(N), gpurt_arg_f64(3), gpurt_arg_ptr_f64(b.data()),
                       gpurt_arg_ptr_f64(c.data()), gpurt_arg_ptr_f64(a.data())});
  });
  race.add("c++", [&] { gpurt::parallelFor(N, ScaledSum{3, b.data(), c.data(), a.data()}); });
  checkOutput(race, a);
  race.bytes(24.0 * N).target("fortran", {"c++"}, 0.95).run();
}

void raceStencil(Race& race, int nx, int ny, int nz) {
  const gpurt::Box3 interior{{1, nx + 1}, {1, ny + 1}, {1, nz + 1}};
  gpurt::Array<double, 3> u = randomArray<3>(grow(interior, 1)), out(u.box());
  const FortranKernel stencil("stencil");
  race.add("fortran", [&] {
    stencil.launch({nx, ny, nz}, {gpurt_arg_i32(nx), gpurt_arg_i32(ny), gpurt_arg_i32(nz),
                                  gpurt_arg_ptr_f64(u.data()), gpurt_arg_ptr_f64(out.data())});
  });
  race.add("c++", [&] { gpurt::parallelFor(interior, ViewStencil{u, out}); });
  checkSolution(race, out);
  race.target("fortran", {"c++"}, 0.95).run();
}

struct RandomGas {
  flow::Primitive* cells;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    const Random<double> next;
    cells[i] = {1 + next(4 * i), next(4 * i + 1) - 0.5, next(4 * i + 2) - 0.5, 2 + next(4 * i + 3)};
  }
};

void raceFlux(Race& race, int axis) {
  constexpr int N = 4096;
  const gpurt::Box2 faces{{0, N + 1 - axis}, {0, N + axis}};
  gpurt::Array<flow::Primitive, 2> w(grow(gpurt::Box2{{0, N}, {0, N}}, flow::GhostLayers));
  gpurt::parallelFor(w.size(), RandomGas{w.data()});
  gpurt::Array<flow::Conserved, 2> flux(faces);
  const FortranKernel kernel(axis == 0 ? "find_fluxes_x" : "find_fluxes_y");
  race.add("fortran", [&] {
    kernel.launch({faces.i.end, faces.j.end},
                  {gpurt_arg_i32(N), gpurt_arg_i32(N), gpurt_arg_ptr(w.data()), gpurt_arg_ptr(flux.data())});
  });
  race.add("c++", [&] { axis == 0 ? flow::findFluxesX(faces, w, flux) : flow::findFluxesY(faces, w, flux); });
  race.check([&] { flux.fill({}); },
             [&] { return gpurt::parallelSum(4 * flux.size(), WeightedSquare{&flux.data()->mass, nullptr}); },
             RoundingTolerance);
  race.target("fortran", {"c++"}, 0.95).run();
}

template <int N>
void raceSolver(Race& race, const FlowTargets& targets) {
  const flow::FortranSolver solver(endlessFlow(N), flow::Solver(endlessFlow(N)).state().download());
  raceAgainstTwin<N>(race, solver.look().state, [&] { solver.step(); }, targets);
}

[[maybe_unused]] const bool registered =
    addRace("fortran/triad", 31, raceTriad) &&
    addRace("fortran/stencil/512", 31, [](Race& race) { raceStencil(race, 512, 512, 512); }) &&
    addRace("fortran/stencil/130", 31, [](Race& race) { raceStencil(race, 130, 512, 1024); }) &&
    addRace("fortran/flux/x", 31, [](Race& race) { raceFlux(race, 0); }) &&
    addRace("fortran/flux/y", 31, [](Race& race) { raceFlux(race, 1); }) &&
    addRace("fortran/flow/128", 11, [](Race& race) { raceSolver<128>(race, {10, 2, 0}); }) &&
    addRace("fortran/flow/4096", 3, [](Race& race) { raceSolver<4096>(race, {1, 0, 0}); });

}  // namespace
}  // namespace bench
