// What memory that a call does not touch adds to its cost in checked mode, on the CPU.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <gpurt/gpurt.hpp>
#include <vector>

namespace {

constexpr int Calls = 2001;
constexpr double MostSlowdown = 3;

template <class Call>
double medianMicroseconds(const Call& call) {
  std::vector<double> times;
  for (int round = 0; round < Calls; ++round) {
    const auto start = std::chrono::steady_clock::now();
    call();
    times.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  std::nth_element(times.begin(), times.begin() + Calls / 2, times.end());
  return times[Calls / 2];
}

struct Costs {
  double loop;
  double queuedLoop;
  double upload;
};

// Ends the process if a result is wrong.
Costs measure() {
  const std::vector<int> zeros(16);
  gpurt::Buffer<int> counts(zeros.size());
  int* count = counts.data();
  const auto add = [=](std::size_t i) { ++count[i]; };
  const gpurt::Stream stream;
  Costs costs{};
  costs.upload = medianMicroseconds([&] { counts.upload(zeros); });
  costs.loop = medianMicroseconds([&] { gpurt::parallelFor(1, add); });
  costs.queuedLoop = medianMicroseconds([&] {
    gpurt::parallelFor(1, add, stream);
    stream.synchronize();
  });
  if (counts.download()[0] == 2 * Calls) return costs;
  std::puts("WRONG RESULT");
  std::exit(1);
}

void compare(const char* idle, std::size_t buffers, std::size_t bytesEach) {
  const Costs alone = measure();
  std::vector<gpurt::Buffer<char>> unused;
  while (unused.size() < buffers) unused.emplace_back(bytesEach);
  const Costs beside = measure();
  const auto print = [&](const char* call, double Costs::* cost) {
    const double ratio = beside.*cost / alone.*cost;
    std::printf("%s, beside %s: %.1f us against %.1f us alone: %.2fx (target %gx): %s\n", call, idle,
                beside.*cost, alone.*cost, ratio, MostSlowdown, ratio <= MostSlowdown ? "met" : "MISSED");
  };
  print("a loop of one index", &Costs::loop);
  print("the same, queued and waited for", &Costs::queuedLoop);
  print("an upload of 64 bytes", &Costs::upload);
}

}  // namespace

int main() {
  setenv("GPURT_CHECKED", "1", 1);
  setenv("GPURT_BACKEND", "host", 1);
  compare("1 GiB in 16 buffers", 16, std::size_t{64} << 20);
  compare("2,000 buffers of 1 KiB", 2000, 1024);
}
