// Steps of 20 loops in a batch, against raw launches and against the same calls without one.
#include "steps.hpp"
#include "twin_stream.hpp"

namespace bench {
namespace {

template <class F>
__global__ void rawKernel(F f, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) f(i);
}

enum class Wait { AtTheEnd, EachStep };

void raceRawLaunches(Race& race, std::size_t points, Wait waits, int stepsInARow, double ratio) {
  Steps steps(points);
  const gpurt::Stream stream;
  gpurt::Batch batch;
  const auto step = [&] { steps.step(SamePattern); };
  race.add("gpurt", [&] { waits == Wait::EachStep ? batch.run(step) : batch.run(step, stream); });

  const TwinStream rawStream;
  std::vector<std::string> peers;
  for (const unsigned block : {128U, 256U, 512U}) {
    race.add(peers.emplace_back("raw " + std::to_string(block)), [&, block] {
      steps.launchStep(SamePattern, [&](std::size_t n, auto f) {
        rawStream.launch(rawKernel<decltype(f)>, static_cast<unsigned>(n), block, f,
                         static_cast<unsigned>(n));
      });
      if (waits == Wait::EachStep) rawStream.synchronize();
    });
  }
  race.check([&] { steps.reset(); }, [&] { return digestOfDevice(steps.data(), steps.bytes()); });
  race.target("gpurt", peers, ratio).batch(stepsInARow, wait).run();
}

// Each of 2^60 sequences of kernels runs `times` times in a row, and then never again. So any graph is wasted
// work. A time is that of those steps together. Without a batch the loops are queued, the faster way.
void raceNewSequences(Race& race, int times) {
  Steps steps(SmallGrid);
  std::uint64_t pattern = 0;
  const auto add = [&](const char* name, const Race::Action& step) {
    race.add(name, [&pattern, times, step] {
      ++pattern;
      for (int time = 0; time < times; ++time) step();
    });
  };
  const gpurt::Stream stream;
  gpurt::Batch queued, waiting;
  add("batch", [&] { queued.run([&] { steps.step(pattern); }, stream); });
  add("no batch", [&] { steps.step(pattern, stream); });
  add("batch and wait", [&] { waiting.run([&] { steps.step(pattern); }); });
  add("no batch and wait", [&] {
    steps.step(pattern, stream);
    stream.synchronize();
  });

  const auto reset = [&] {
    steps.reset();
    pattern = std::uint64_t{1} << 32;  // beyond the warm-ups' patterns, which must not come again
  };
  race.check(reset, [&] { return digestOfDevice(steps.data(), steps.bytes()); });
  race.target("batch", {"no batch"}, 0.95).target("batch and wait", {"no batch and wait"}, 0.95);
  race.batch(200 / times, wait).run();
}

[[maybe_unused]] const bool registered =
    addRace("batch/20-loops-stream", 31,
            [](Race& race) { raceRawLaunches(race, SmallGrid, Wait::AtTheEnd, 200, 3.5); }) &&
    addRace("batch/20-loops-wait", 31,
            [](Race& race) { raceRawLaunches(race, SmallGrid, Wait::EachStep, 200, 2.0); }) &&
    addRace("batch/large", 15, [](Race& race) { raceRawLaunches(race, 1 << 26, Wait::EachStep, 4, 1.0); }) &&
    addRace("batch/never-repeats", 31, [](Race& race) { raceNewSequences(race, 1); }) &&
    addRace("batch/rarely-repeats", 31, [](Race& race) { raceNewSequences(race, 4); });

}  // namespace
}  // namespace bench
