// Counts into four bins, with an atomic if there is a second argument. A count of 0 asks for one team. See
// waits.sh.
#include <cstdlib>
#include <gpurt/team.hpp>

int main(int argc, char** argv) {
  gpurt::Buffer<int> counts(std::vector<int>(4));
  int* bins = counts.data();
  const bool atomic = argc > 2;
  const auto add = [=](int& bin) {
    if (atomic) {
      gpurt::atomicAdd(&bin, 1);
    } else {
      bin += 1;
    }
  };
  if (const std::size_t count = std::strtoul(argv[1], nullptr, 10)) {
    gpurt::parallelFor(count, [=](std::size_t i) { add(bins[i % 4]); });
  } else {
    gpurt::parallelForTeams(1, 3 * sizeof(int), [=](const gpurt::Team& team) {
      const gpurt::PODSpan<int> own = team.scratch<int>(3);
      team.forEach(3, [&](std::size_t i) { own[i] = 0; });
      team.forEach(12, [&](std::size_t i) { add(own[i % 3]); });
      const int total = team.sum(3, [&](std::size_t i) { return own[i]; });
      team.once([&] { bins[1] = total; });
    });
  }
  return counts.download()[1] > 0 ? 0 : 1;
}
