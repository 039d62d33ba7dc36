// Random numbers against cuRAND, and the scatter-add against atomic additions of doubles.
#include <curand.h>
#include <curand_kernel.h>

#include <gpurt/random.hpp>

#include "cuda_peers.hpp"
#include "team_workloads.hpp"

namespace bench {
namespace {

struct DrawOne {
  double* out;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { out[i] = gpurt::Random(1, i).uniform(); }
};

// It uses all four words of a block, as cuRAND's own generator does.
struct DrawTwo {
  double* out;
  std::size_t half;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    gpurt::Random random(1, i);
    out[i] = random.uniform();
    out[half + i] = random.uniform();
  }
};

struct DrawOneByCurand {
  double* out;
  __device__ void operator()(std::size_t i) const {
    curandStatePhilox4_32_10_t state;
    curand_init(1, i, 0, &state);
    out[i] = curand_uniform_double(&state);
  }
};

// The generators give different numbers, so only their first two moments can be compared.
struct Moments {
  const double* values;
  GPURT_HOST_DEVICE double operator()(std::size_t i) const { return values[i] + 1.5 * values[i] * values[i]; }
};

void ok(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS)
    throw std::runtime_error("cuRAND failed with " + std::to_string(status));
}

void raceUniform(Race& race) {
  constexpr std::size_t N = std::size_t{1} << 26;
  gpurt::Buffer<double> out(N);
  curandGenerator_t generator = nullptr;
  ok(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  ok(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DYNAMIC));
  ok(curandGenerateSeeds(generator));
  race.add("one an index", [&] { gpurt::parallelFor(N, DrawOne{out.data()}); });
  race.add("two an index", [&] { gpurt::parallelFor(N / 2, DrawTwo{out.data(), N / 2}); });
  race.add("curand", [&] {
    ok(curandGenerateUniformDouble(generator, out.data(), N));
    wait();
  });
  race.add("curand in a kernel", [&] { plainFor(N, DrawOneByCurand{out.data()}); });
  race.check([&] { out.fill(-5); }, [&] { return gpurt::parallelSum(N, Moments{out.data()}) / N; }, 1e-3);
  race.bytes(8.0 * N)
      .target("one an index", {"curand", "curand in a kernel"}, 1.3)
      .target("two an index", {"curand"}, 1.3)
      .run();
  ok(curandDestroyGenerator(generator));
}

struct AddAtomically {
  Deposits::Add source;
  double* sums;
  __device__ void operator()(std::size_t i) const { atomicAdd(sums + source.cellOf[i], source.values[i]); }
};

void raceScatter(Race& race, std::size_t cells, double target) {
  Deposits deposits(cells);
  deposits.addTo(race);
  const AddAtomically add{{deposits.cellOf.data(), deposits.values.data()}, deposits.sums.data()};
  race.add("atomics", [&] { plainFor(Deposits::Count, add); });
  race.target("no bound", {"atomics"}, target).target("bound", {"atomics"}, target).run();
}

[[maybe_unused]] const bool registered =
    addRace("random/uniform", 31, raceUniform) &&
    addRace("scatter/256", 15, [](Race& race) { raceScatter(race, 256, 12); }) &&
    addRace("scatter/2048", 15, [](Race& race) { raceScatter(race, 2048, 4); }) &&
    addRace("scatter/2^18", 15, [](Race& race) { raceScatter(race, 1 << 18, 0.5); }) &&
    addRace("scatter/2^24", 15, [](Race& race) { raceScatter(race, 1 << 24, 0.5); });

}  // namespace
}  // namespace bench
