// A program with known calls. See profile.sh.
#include <unistd.h>

#include <chrono>
#include <gpurt/array.hpp>
#include <string>
#include <thread>

namespace profiled {

struct Spin {
  double* cells;
  int turns;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    for (int turn = 0; turn < turns; ++turn) cells[i] = cells[i] / 3 + 1;
  }
};

struct Narrow {
  GPURT_HOST_DEVICE float operator()(double value) const { return static_cast<float>(value); }
};

struct Same {
  GPURT_HOST_DEVICE double operator()(double value) const { return value; }
};

constexpr std::size_t Cells = 1000;

void step(gpurt::Buffer<double>& cells) {
  const gpurt::Region outer("step");
  gpurt::parallelFor(Cells, Spin{cells.data(), 1}, "quick");
  const gpurt::Region inner("inner");
  gpurt::parallelFor(Cells, Spin{cells.data(), gpurt::deviceAvailable() ? 2000 : 200}, "slow");
  gpurt::parallelFor(Cells, Spin{cells.data(), 1});
}

}  // namespace profiled

int main(int /*argc*/, char** argv) {
  using namespace profiled;
  const std::string mode = argv[1];
  const gpurt::Region whole("main");
  if (mode == "region-first") GPURT_CHECK(gpurt::selectBackend("host"));
  gpurt::Buffer<double> cells(std::vector<double>(Cells, 1));
  gpurt::Buffer<float> narrow(Cells);
  gpurt::Batch batch;
  for (int number = 0; number < 100; ++number)
    mode == "batch" ? batch.run([&] { step(cells); }) : step(cells);
  if (mode == "pause") std::this_thread::sleep_for(std::chrono::milliseconds(1000));
  if (mode == "fork" && fork() == 0) return 0;
  for (int number = 0; mode == "labels" && number < 5000; ++number)
    gpurt::parallelFor(1, Spin{cells.data(), 1}, ("label\n" + std::to_string(number)).c_str());
  for (int number = 0; number < 200; ++number) {
    if (mode == "unended") GPURT_CHECK(gpurt_region_begin("again"));
    if (mode == "new-batches") gpurt::Batch().run([&] { step(cells); });
    if (mode == "waits") batch.run([&] { return gpurt::downloadValue(cells.data()); });
  }
  if (mode == "large") {
    std::vector<double> host(std::size_t{1} << 22, 1);
    gpurt::Buffer<double>(host).fill(2);
    gpurt::transform(Same{}, host, host, "same");
  }
  gpurt::transform(Narrow{}, cells, narrow, "narrow");
  GPURT_CHECK(gpurt::memFill(cells.data(), 0, 24));
  return narrow.download()[0] == 1.5F ? 0 : 1;
}
