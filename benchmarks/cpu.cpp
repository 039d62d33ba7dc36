// The host back end against OpenMP and oneTBB.
#include <gpurt/reduce.hpp>

#include "race.hpp"
#include "workloads.hpp"

#ifdef BENCH_WITH_TBB
#include <tbb/parallel_for.h>
#endif

namespace bench {
namespace {

template <class T>
void checkOutput(Race& race, gpurt::Buffer<T>& out) {
  race.check([&out] { spoil(out); }, [&out] { return digestOfHost(out.data(), out.size() * sizeof(T)); });
}

// `omp simd` lets the peers vectorize as gpurt does, and the dynamic schedule gets a chunk that suits the
// loop.
template <class F>
std::vector<std::string> addSchedules(Race& race, std::size_t n, std::size_t chunk, F f) {
  race.add("gpurt", [=] { gpurt::parallelFor(n, f); });
  race.add("static", [=] {
#pragma omp parallel for simd schedule(static) firstprivate(f)
    for (std::size_t i = 0; i < n; ++i) f(i);
  });
  race.add("dynamic", [=] {
#pragma omp parallel for simd schedule(dynamic, chunk) firstprivate(f)
    for (std::size_t i = 0; i < n; ++i) f(i);
  });
#ifdef BENCH_WITH_TBB
  race.add("tbb", [=] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, n),
                      [f](const tbb::blocked_range<std::size_t>& range) {
                        const F own = f;
                        const std::size_t end = range.end();
#pragma omp simd
                        for (std::size_t i = range.begin(); i < end; ++i) own(i);
                      });
  });
  return {"static", "dynamic", "tbb"};
#else
  return {"static", "dynamic"};
#endif
}

template <class F, class T>
void raceSchedules(Race& race, std::size_t chunk, F f, gpurt::Buffer<T>& out) {
  const std::vector<std::string> peers = addSchedules(race, out.size(), chunk, f);
  checkOutput(race, out);
  // One library's idle threads spin for a while, and would slow the next library down. The run that wakes
  // them is a warm-up too.
  race.restBetweenRuns().warmUps(0).target("gpurt", peers, 0.95).run();
}

void raceTriad(Race& race, std::size_t n) {
  const auto b = randomBuffer<double>(n, 1);
  const auto c = randomBuffer<double>(n, 2);
  gpurt::Buffer<double> a(n);
  raceSchedules(race.bytes(24.0 * static_cast<double>(n)), 1 << 15,
                Triad<double>{a.data(), b.data(), c.data()}, a);
}

// Iterates the logistic map: `heavySteps` times for the indices below `heavyEnd`, and `steps` for the rest.
struct Iterate {
  double* out;
  std::size_t heavyEnd;
  int heavySteps;
  int steps;

  void operator()(std::size_t i) const {
    double x = Random<double>{}(i);
    for (int step = i < heavyEnd ? heavySteps : steps; step > 0; --step) x = 3.9 * x * (1 - x);
    out[i] = x;
  }
};

void raceIteration(Race& race, std::size_t n, std::size_t chunk, int heavySteps, int steps) {
  gpurt::Buffer<double> out(n);
  raceSchedules(race, chunk, Iterate{out.data(), n / 10, heavySteps, steps}, out);
}

using FloatMap = Map<Affine<float>, float, float>;

// These take their own copies, since g++ vectorizes no loop that reads them through a lambda's captures.
void simdLoop(std::size_t n, FloatMap f) {
#pragma omp simd
  for (std::size_t i = 0; i < n; ++i) f(i);
}

void plainLoop(std::size_t n, FloatMap f) {
  for (std::size_t i = 0; i < n; ++i) f(i);
}

// In the cache, so that a loop that is not vectorized shows, and so does the cost of the call.
void raceLightLoop(Race& race, std::size_t n) {
  const auto in = randomBuffer<float>(n);
  gpurt::Buffer<float> out(n);
  const FloatMap f{{}, in.data(), out.data()};
  race.add("gpurt", [&] { gpurt::parallelFor(n, f); });
  race.add("omp simd", [&] { simdLoop(n, f); });
  race.add("obvious: plain loop", [&] { plainLoop(n, f); });
  checkOutput(race, out);
  race.target("gpurt", {"obvious: plain loop"}, 0).run();
}

// Not in a lambda, through whose captures g++ does not vectorize it.
template <class T>
T sumWithOpenMp(const T* data, std::size_t n) {
  T sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (std::size_t i = 0; i < n; ++i) sum += data[i];
  return sum;
}

template <class T>
void raceSum(Race& race, std::size_t n) {
  // Small whole numbers, so that OpenMP's running sums are exact too and can be checked.
  gpurt::Buffer<T> values(n);
  T* data = values.data();
  gpurt::parallelFor(
      n, [=](std::size_t i) { data[i] = static_cast<T>(2 * static_cast<int>(scramble(i) % 8) - 7); });
  T result = 0;
  race.add("gpurt", [&] { result = gpurt::parallelSum(n, Load<T>{data}); }).add("openmp", [&] {
    result = sumWithOpenMp(data, n);
  });
  race.check([&] { result = -1; }, [&] { return result; });
  race.bytes(static_cast<double>(n * sizeof(T))).target("gpurt", {"openmp"}, 1.0).run();
}

[[maybe_unused]] const bool registered =
    addRace("cpu/triad", 15, [](Race& race) { raceTriad(race, 1 << 26); }) &&
    addRace("scaling/cpu-triad", 3, [](Race& race) { raceTriad(race, std::size_t{10} << 26); }) &&
    addRace("cpu/compute", 9, [](Race& race) { raceIteration(race, 1 << 19, 256, 200, 200); }) &&
    addRace("cpu/skewed", 5, [](Race& race) { raceIteration(race, 1 << 19, 64, 1620, 20); }) &&
    addRace("cpu/handful", 15, [](Race& race) { raceIteration(race, 8, 1, 0, 1000000); }) &&
    addRace("cpu/vectorized", 31,
            [](Race& race) { raceLightLoop(race.batch(1000).target("gpurt", {"omp simd"}, 0.95), 2048); }) &&
    addRace(
        "cpu/64-indices", 31,
        [](Race& race) { raceLightLoop(race.batch(10000).targetWithin("gpurt", "omp simd", 100e-9), 64); }) &&
    addRace("cpu/sum-f32", 15, [](Race& race) { raceSum<float>(race, 1 << 27); }) &&
    addRace("cpu/sum-f64", 15, [](Race& race) { raceSum<double>(race, 1 << 27); });

}  // namespace
}  // namespace bench
