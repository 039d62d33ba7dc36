// Counts into four bins, with an atomic if there is a second argument. See waits.sh.
#include <cstdlib>
#include <gpurt/gpurt.hpp>

int main(int argc, char** argv) {
  gpurt::Buffer<int> counts(std::vector<int>(4));
  int* bins = counts.data();
  const bool atomic = argc > 2;
  gpurt::parallelFor(std::strtoul(argv[1], nullptr, 10), [=](std::size_t i) {
    if (atomic) {
      gpurt::atomicAdd(&bins[i % 4], 1);
    } else {
      bins[i % 4] += 1;
    }
  });
  return counts.download()[1] > 0 ? 0 : 1;
}
