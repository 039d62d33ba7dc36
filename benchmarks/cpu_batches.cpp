// What a batch costs on the host back end, where it has no launches to save.
#include "steps.hpp"

namespace bench {
namespace {

void raceBatch(Race& race) {
  Steps steps(SmallGrid);
  gpurt::Batch batch;
  race.add("batch", [&] { batch.run([&] { steps.step(SamePattern); }); });
  race.add("no batch", [&] { steps.step(SamePattern); });
  race.check([&] { steps.reset(); }, [&] { return digestOfHost(steps.data(), steps.bytes()); });
  race.target("batch", {"no batch"}, 0.95).batch(100).run();
}

[[maybe_unused]] const bool registered = addRace("batch/host", 31, raceBatch);

}  // namespace
}  // namespace bench
