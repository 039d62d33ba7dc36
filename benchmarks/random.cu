// Random numbers against cuRAND.
#include <curand.h>
#include <curand_kernel.h>

#include <gpurt/random.hpp>
#include <gpurt/reduce.hpp>

#include "peer_stream.hpp"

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

// A thread starts its generator once, and uses every word of it.
__global__ void drawManyByCurand(double2* out, std::size_t pairs) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  curandStatePhilox4_32_10_t state;
  curand_init(1, thread, 0, &state);
  for (std::size_t pair = thread; pair < pairs; pair += std::size_t{gridDim.x} * blockDim.x)
    out[pair] = curand_uniform2_double(&state);
}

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
  race.add("curand with many a thread", [&, blocks = 64 * multiprocessorCount()] {
    drawManyByCurand<<<blocks, 256>>>(reinterpret_cast<double2*>(out.data()), N / 2);
    wait();
  });
  race.add("curand with one a thread", [&] { plainFor(N, DrawOneByCurand{out.data()}); });
  race.check([&] { out.fill(-5); }, [&] { return gpurt::parallelSum(N, Moments{out.data()}) / N; }, 1e-3);
  for (const char* ours : {"one an index", "two an index"}) {
    race.target(ours, {"curand", "curand with one a thread", "curand with many a thread"}, 0);
    race.target(ours, {"curand"}, 1.3);
  }
  race.bytes(8.0 * N).run();
  ok(curandDestroyGenerator(generator));
}

[[maybe_unused]] const bool registered = addRace("random/uniform", 31, raceUniform);

}  // namespace
}  // namespace bench
