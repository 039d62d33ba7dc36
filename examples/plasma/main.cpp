// Simulates the two-stream instability, checks its growth against linear theory, and draws its phase space.
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "../common/picture.hpp"
#include "options.hpp"
#include "plasma.hpp"

namespace plasma {
namespace {

// Between these energies the wave has outgrown the noise, and does not yet trap particles.
constexpr double FirstLinearEnergy = 1e-9;
constexpr double LastLinearEnergy = 1e-4;
constexpr double AllowedError = 0.02;

void checkGrowth(const std::vector<double>& energies) {
  const auto firstAbove = [&](double level) {
    return std::find_if(energies.begin(), energies.end(), [=](double energy) { return energy > level; });
  };
  const auto first = firstAbove(FirstLinearEnergy), last = firstAbove(LastLinearEnergy);
  if (last == energies.end()) {
    // With any seed it has grown that far long before.
    if (double(energies.size()) * TimeStep > 100) throw std::runtime_error("the wave has not grown");
    std::puts("the wave is still too small to measure its growth; give more --steps");
    return;
  }
  // The energy grows twice as fast as the field.
  const double rate = std::log(*last / *first) / (2 * TimeStep * double(last - first));
  std::printf("growth rate %.4f, and by linear theory %.4f\n", rate, GrowthRateOfTheory);
  if (!(std::fabs(rate / GrowthRateOfTheory - 1) <= AllowedError))
    throw std::runtime_error("the growth rate differs from theory by more than 2%");
}

void draw(const Plasma& plasma, const std::string& path) {
  const gpurt::Array<int, 2> counts = plasma.phaseSpace(640, 320, 2.5);
  std::vector<double> shades;
  for (const int count : counts.download()) shades.push_back(std::log1p(count));
  example::writePicture(path, {shades.data(), counts.box()});
  std::printf("wrote %s\n", path.c_str());
}

void run(const Options& options) {
  example::checkWritable(options.picture);
  Plasma plasma(options.perCell, options.steps, options.seed);
  std::printf("%zu particles on %s\n", options.perCell * Cells, gpurt::backendName());

  const auto start = std::chrono::steady_clock::now();
  gpurt::Batch batch;
  batch.run([&] {
    for (std::size_t step = 0; step < options.steps; ++step) plasma.step();
  });
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%zu steps in %.3f s\nchecksum %016" PRIx64 "\n", options.steps, elapsed.count(),
              plasma.checksum());

  draw(plasma, options.picture);
  checkGrowth(plasma.energies());
}

}  // namespace
}  // namespace plasma

int main(int argc, char** argv) {
  gpurt::setFailureHandler([](const gpurt::Failure* failure) { throw std::runtime_error(failure->message); });
  try {
    plasma::run(plasma::parseOptions(argc, argv));
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "plasma: %s\n", problem.what());
    return 1;
  }
}
