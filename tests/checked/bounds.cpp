// Built with GPURT_CHECK_BOUNDS. It runs the case that it is named, with indices that reach `over` too far.
// Usage: bounds CASE OVER
#include <cstdio>
#include <gpurt/array.hpp>
#include <string>

using Index = std::int64_t;

struct Shifted {
  gpurt::View<const int, 2> u;
  Index over;
  GPURT_HOST_DEVICE int operator()(Index i, Index j) const { return u(i + over, j); }
  GPURT_HOST_DEVICE int operator()(Index /*patch*/, Index i, Index j) const { return u(i - over, j); }
};

struct Store {
  gpurt::PODSpan<int> counts;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { counts[i] = 1; }
};

int reduceAtRunTime(gpurt::View<const int, 2> u, const gpurt::Box2& box, Index over, const char* options) {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(&kernel,
                                  "GPURT_KERNEL int shifted(int i, int j, long over, gpurt::View<const int, "
                                  "2> u) { return u(i + over, j); }",
                                  "shifted", options));
  const auto view = static_cast<gpurt_view>(u);
  const gpurt_arg args[] = {gpurt_arg_i64(over), gpurt_arg_view(&view)};
  const Index begin[] = {box.i.begin, box.j.begin}, end[] = {box.i.end, box.j.end};
  const gpurt_reduction sum = GPURT_REDUCE_SUM;
  int total = 0;
  GPURT_CHECK(
      gpurt_kernel_reduce_box(kernel, 2, begin, end, args, 2, &sum, 1, &total, GPURT_TYPE_I32, nullptr));
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
  return total;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string name = argv[1];
  const Index over = std::stol(argv[2]);
  // The refused indices are inside the allocation, so only a check of each axis can find them.
  gpurt::Array<int, 2> u(gpurt::Box2{{-1, 9}, {2, 7}}, "density");
  u.fill(1);
  const gpurt::Box2 row{u.box().i, {4, 5}};
  const Shifted shifted{u, over};
  gpurt::Buffer<int> counts(20, "counts");
  const gpurt::Stream stream;

  int total = 10;
  if (name == "loop") gpurt::parallelFor(row, shifted, {stream, "flux"});
  if (name == "reduction") total = gpurt::parallelSum(row, shifted);
  if (name == "patches") gpurt::parallelFor(gpurt::BoxList<2>({row}), shifted);
  if (name == "span")
    gpurt::parallelFor(10 + static_cast<std::size_t>(over), Store{counts.span().subspan(2, 10)});
  if (name == "unsigned") {
    total = gpurt::parallelSum(gpurt::Box2{{-over, 10}, {0, 1}},
                               [] GPURT_HOST_DEVICE(std::size_t, std::size_t) { return 1; });
  }
  if (name == "axis") total = static_cast<int>(u.extent(2 * static_cast<int>(over)));
  if (name == "axis-in-loop") {
    total = gpurt::parallelSum(1, [=] GPURT_HOST_DEVICE(std::size_t) {
      return static_cast<int>(shifted.u.extent(2 * static_cast<int>(over)));
    });
  }
  if (name == "host") total *= u.mirror()(0, 6 + over);
  if (name == "kernel") total = reduceAtRunTime(u, row, over, nullptr);
  if (name == "kernel-option") total = reduceAtRunTime(u, row, over, "-DGPURT_CHECK_BOUNDS");
  GPURT_CHECK(gpurt::deviceSynchronize());
  std::printf("total %d\n", total);
}
