// Fills a multiplication table on the GPU, or on the CPU's cores if there is none.
#include <cstdio>
#include <gpurt/array.hpp>

int main() {
  const gpurt::Box2 factors = gpurt::fromInclusiveCorners({1, 1}, {1000, 1000});
  gpurt::Array<int, 2> table(factors, "table");

  const gpurt::View<int, 2> product = table;
  gpurt::parallelFor(factors, [=] GPURT_HOST_DEVICE(int64_t i, int64_t j) { product(i, j) = int(i * j); });

  std::printf("999 squared is %d, on %s\n", table.mirror()(999, 999), gpurt::backendName());
}
