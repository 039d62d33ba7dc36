// A kernel compiled at run time against the same loop in C++.
#include "cuda_peers.hpp"

namespace bench {
namespace {

constexpr const char* Source =
    "GPURT_KERNEL void axpy(size_t i, double a, const double* x, double* y) { y[i] += a * x[i]; }";

struct Axpy {
  double a;
  const double* x;
  double* y;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { y[i] += a * x[i]; }
};

void raceAxpy(Race& race, std::size_t n) {
  const auto x = randomBuffer<double>(n, 1);
  gpurt::Buffer<double> y(n);
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(&kernel, Source, "axpy", nullptr));
  race.add("run time", [&] {
    const gpurt_arg args[] = {gpurt_arg_f64(3), gpurt_arg_ptr_f64(x.data()), gpurt_arg_ptr_f64(y.data())};
    GPURT_CHECK(gpurt_kernel_launch(kernel, n, args, 3, nullptr));
  });
  race.add("c++", [&] { gpurt::parallelFor(n, Axpy{3, x.data(), y.data()}); });
  race.check([&] { randomize(y, 2); }, [&] { return digestOfDevice(y.data(), n * sizeof(double)); });
  if (n <= 1024) {
    race.batch(200).targetWithin("run time", "c++", 1e-6).run();
  } else {
    race.target("run time", {"c++"}, 0.98).run();
  }
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
}

[[maybe_unused]] const bool registered =
    addRace("run-time/axpy", 31, [](Race& race) { raceAxpy(race, 1 << 27); }) &&
    addRace("run-time/launch", 31, [](Race& race) { raceAxpy(race, 1024); });

}  // namespace
}  // namespace bench
