// Squares a million numbers on the GPU, or on the CPU's cores if there is none.
#include <cstdio>
#include <gpurt/gpurt.hpp>

struct Square {
  GPURT_HOST_DEVICE double operator()(double x) const { return x * x; }
};

int main() {
  gpurt::Buffer<double> numbers(1000000);
  gpurt::Buffer<double> squares(numbers.size());

  const gpurt::PODSpan<double> x = numbers;
  gpurt::parallelFor(x.size(), [=] GPURT_HOST_DEVICE(std::size_t i) { x[i] = static_cast<double>(i); });
  gpurt::transform(Square{}, numbers, squares);

  const std::vector<double> result = squares.download();
  std::printf("999 squared is %.0f, on %s\n", result[999], gpurt::backendName());
}
