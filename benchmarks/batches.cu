// Steps of 20 loops in a batch, against hand-made graphs, raw launches and the same calls without a batch.
#include <deque>

#include "step_graphs.hpp"

namespace bench {
namespace {

enum class Wait { AtTheEnd, EachStep };

void raceSameSequence(Race& race, std::size_t points, Wait waits, int stepsInARow, double targetOverObvious) {
  Steps steps(points);
  const gpurt::Stream stream;
  gpurt::Batch batch;
  const auto step = [&] { steps.step(SamePattern); };
  race.add("gpurt", [&] { waits == Wait::EachStep ? batch.run(step) : batch.run(step, stream); });

  const PeerStream own;
  std::vector<std::string> peers, obvious;
  const auto addPeer = [&](const std::string& name, const Race::Action& queueStep) {
    race.add(peers.emplace_back(name), [&own, waits, queueStep] {
      queueStep();
      if (waits == Wait::EachStep) own.synchronize();
    });
  };
  std::deque<UpdatedGraph> updated;
  std::deque<TableGraph> withTable;
  for (const unsigned block : {128U, 256U, 512U}) {
    const std::string size = " " + std::to_string(block);
    addPeer(obvious.emplace_back("obvious: raw" + size), [&, block] {
      steps.launchStep(SamePattern, [&](std::size_t n, auto f) { own.forEach(n, block, f); });
    });
    addPeer("overlapping" + size, [&, block] {
      steps.launchStep(SamePattern, [&](std::size_t n, auto f) { own.forEach<true>(n, block, f); });
    });
    addPeer("updated graph" + size,
            [graph = &updated.emplace_back(steps, own, block)] { graph->queueStep(); });
    addPeer("graph with a table" + size,
            [graph = &withTable.emplace_back(steps, own, block)] { graph->queueStep(); });
  }
  race.check([&] { steps.reset(); }, [&] { return digestOfDevice(steps.data(), steps.bytes()); });
  race.target("gpurt", peers, 0).target("gpurt", obvious, targetOverObvious).batch(stepsInARow, wait).run();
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
    addRace("batch/20-loops-stream", 15,
            [](Race& race) { raceSameSequence(race, SmallGrid, Wait::AtTheEnd, 200, 3.5); }) &&
    addRace("batch/20-loops-wait", 15,
            [](Race& race) { raceSameSequence(race, SmallGrid, Wait::EachStep, 200, 2.0); }) &&
    addRace("batch/large", 7, [](Race& race) { raceSameSequence(race, 1 << 26, Wait::EachStep, 2, 1.0); }) &&
    addRace("batch/never-repeats", 15, [](Race& race) { raceNewSequences(race, 1); }) &&
    addRace("batch/rarely-repeats", 15, [](Race& race) { raceNewSequences(race, 4); });

}  // namespace
}  // namespace bench
