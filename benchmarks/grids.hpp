// The loops over grids that the GPU's and the CPU's races share.
#pragma once

#include <gpurt/array.hpp>

#include "race.hpp"
#include "workloads.hpp"

namespace bench {

using Index = std::int64_t;

template <int Rank>
gpurt::Array<double, Rank> randomArray(const gpurt::BoxOfRank<Rank>& box) {
  gpurt::Array<double, Rank> array(box);
  gpurt::parallelFor(array.size(), FillRandomly<double>{array.data(), 0});
  return array;
}

struct ViewStencil {
  gpurt::View<const double, 3> u;
  gpurt::View<double, 3> out;

  GPURT_HOST_DEVICE void operator()(Index i, Index j, Index k) const {
    out(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) +
                   u(i, j, k + 1) - 6 * u(i, j, k);
  }
};

constexpr const char* StencilSource = R"(
GPURT_KERNEL void stencil(INDEX i, INDEX j, INDEX k, gpurt::View<const double, 3> u, gpurt::View<double, 3> out) {
  out(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k);
})";

// Its pointers are to the point (0, 0, 0).
template <class Offset>
struct PointerStencil {
  const double* u;
  double* out;
  Offset row, plane;

  GPURT_HOST_DEVICE void operator()(Offset i, Offset j, Offset k) const {
    const Offset at = k * plane + j * row + i;
    out[at] = u[at - 1] + u[at + 1] + u[at - row] + u[at + row] + u[at - plane] + u[at + plane] - 6 * u[at];
  }
};

// Two arrays with a layer of ghosts, and the ways to apply the stencil through gpurt.
class StencilGrid {
 public:
  explicit StencilGrid(const gpurt::Box3& box)
      : interior(box), u(randomArray<3>(grow(box, 1))), out(u.box()) {
    GPURT_CHECK(gpurt_kernel_create(&kernel_, StencilSource, "stencil", "-DINDEX=int64_t"));
    GPURT_CHECK(gpurt_kernel_create(&kernelOfInts_, StencilSource, "stencil", "-DINDEX=int"));
  }
  ~StencilGrid() {
    gpurt_kernel_destroy(kernel_);
    gpurt_kernel_destroy(kernelOfInts_);
  }
  StencilGrid(const StencilGrid&) = delete;
  StencilGrid& operator=(const StencilGrid&) = delete;

  template <class Offset>
  PointerStencil<Offset> withPointers() {
    return {u.part(interior).data(), out.part(interior).data(), static_cast<Offset>(u.view().stride(1)),
            static_cast<Offset>(u.view().stride(2))};
  }

  void addTo(Race& race) {
    race.add("views", [this] { gpurt::parallelFor(interior, ViewStencil{u, out}); });
    race.add("pointers", [this] { gpurt::parallelFor(interior, withPointers<Index>()); });
    race.add("run time", [this] { launch(kernel_); });
    race.add("run time, int", [this] { launch(kernelOfInts_); });
    race.target("views", {"pointers"}, 0.99);
    race.target("run time", {"pointers"}, 0).target("run time, int", {"pointers"}, 0);
  }

  const gpurt::Box3 interior;
  const gpurt::Array<double, 3> u;
  gpurt::Array<double, 3> out;

 private:
  void launch(gpurt_kernel* kernel) {
    const gpurt_view views[] = {static_cast<gpurt_view>(u.view()),
                                static_cast<gpurt_view>(out.part(interior))};
    const gpurt_arg args[] = {gpurt_arg_view(&views[0]), gpurt_arg_view(&views[1])};
    GPURT_CHECK(gpurt_kernel_launch_box(kernel, 3, views[1].begin, views[1].end, args, 2, nullptr));
  }

  gpurt_kernel* kernel_ = nullptr;
  gpurt_kernel* kernelOfInts_ = nullptr;
};

struct Element {
  gpurt::View<const double, 3> u;
  GPURT_HOST_DEVICE double operator()(Index i, Index j, Index k) const { return u(i, j, k); }
};

// 2^26 points, in rows of a length that no launch shape suits.
inline const gpurt::Box3 SummedBox{{0, 406}, {0, 406}, {0, 407}};

// Of four arrays that lie one after another. `one` reads the same bytes.
struct FourValues {
  const double* values;
  std::size_t n;
  GPURT_HOST_DEVICE std::array<double, 4> operator()(std::size_t i) const {
    return {values[i], values[n + i], values[2 * n + i], values[3 * n + i]};
  }
};

// The total of the four sums, on the CPU. It is null for a GPU.
using SumsWithOpenMp = double (*)(const FourValues&);

inline void raceFourSums(Race& race, std::size_t n, SumsWithOpenMp peer) {
  const gpurt::Buffer<double> values = randomBuffer<double>(4 * n);
  const FourValues four{values.data(), n};
  double total = 0;
  race.add("four", [&] {
    const std::array<double, 4> sums = gpurt::parallelSum(n, four);
    total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  });
  race.add("one", [&] { total = gpurt::parallelSum(4 * n, Load<double>{values.data()}); });
  if (peer != nullptr) race.add("openmp", [&] { total = peer(four); }).target("four", {"openmp"}, 0);
  race.check([&] { total = -1; }, [&] { return total; }, peer != nullptr ? 1e-10 : 1e-12);
  race.bytes(32.0 * static_cast<double>(n)).target("four", {"one"}, 0.9).run();
}

// Arrays that lie a large power of two apart compete for the same places in a CPU's caches.
inline bool addFourSums(const std::string& name, SumsWithOpenMp peer = nullptr) {
  return addRace(name + "-2^25", 21, [=](Race& race) { raceFourSums(race, 1 << 25, peer); }) &&
         addRace(name + "-3e7", 21, [=](Race& race) { raceFourSums(race, 30000000, peer); });
}

}  // namespace bench
