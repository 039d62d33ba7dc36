// Loops through views, each of which divides. vectorized.sh reads their assembly.
#include <gpurt/array.hpp>

template <class Index>
struct Line {
  gpurt::View<double, 1> u, out;
  void operator()(Index i) const { out(i) = u(i + 1) / u(i); }
};

template <class Index>
struct Cube {
  gpurt::View<double, 3> u, out;
  void operator()(Index i, Index j, Index k) const {
    out(i, j, k) = (u(i - 1, j, k) + u(i + 1, j, k)) / u(i, j - 1, k);
  }
};

template <class Index>
struct Mutable {
  gpurt::View<double, 2> u, out;
  void operator()(const Index& i, const Index& j) { out(i, j) = u(i + 1, j) / u(i, j); }
};

template <class Index>
struct Patches {
  const gpurt::View<double, 2>* u;
  void operator()(std::int64_t patch, Index i, Index j) const noexcept {
    u[patch](i, j) /= u[patch + 1](i + 1, j);
  }
};

template <class Index>
struct CubeSum {
  gpurt::View<double, 3> u;
  double operator()(Index i, Index j, Index k) const {
    return (u(i - 1, j, k) + u(i + 1, j, k)) / u(i, j - 1, k);
  }
};

template <class Index>
struct PatchSum {
  const gpurt::View<double, 2>* u;
  double operator()(std::int64_t patch, Index i, Index j) const {
    return u[patch](i, j) / u[patch](i + 1, j);
  }
};

template <class Index>
double runAll(const gpurt::View<double, 1>* lines, const gpurt::View<double, 2>* table,
              const gpurt::View<double, 3>* cubes, const gpurt::BoxList<2>& list) {
  gpurt::parallelFor(lines->box(), Line<Index>{lines[0], lines[1]});
  gpurt::parallelFor(cubes->box(), Cube<Index>{cubes[0], cubes[1]});
  gpurt::parallelFor(table->box(), Mutable<Index>{table[0], table[1]});
  gpurt::parallelFor(list, Patches<Index>{table});
  return gpurt::parallelSum(cubes->box(), CubeSum<Index>{cubes[0]}) +
         gpurt::parallelSum(list, PatchSum<Index>{table});
}

decltype(&runAll<int>) instances[] = {runAll<int>, runAll<std::int64_t>};
