#include "checked/checked.hpp"

#include <unistd.h>

#include "base/environment.hpp"
#include "base/process.hpp"
#include "checked/discrete_device.hpp"
#include "checked/loop_checks.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {
namespace {

pid_t checkedProcess = 0;

bool readSwitch() noexcept {
  attempt([] { checkedProcess = environmentNumber("GPURT_CHECKED", 1).value_or(0) != 0 ? getpid() : 0; });
  return checkedProcess != 0;
}

// So that a GPU's fault is reported by the call that caused it.
class LoopWaiter final : public Observer {
 public:
  void beforeSubmit(Command& command) override {
    if (std::holds_alternative<Loop>(command.action)) command.waits = true;
  }
};

// The priority puts it after the destructors of globals when the library is linked statically.
__attribute__((destructor(101))) void listLeaks() {
  if (!checked() || checkedProcess != getpid()) return;
  attempt([] {
    for (const Allocation& leaked : liveAllocations())
      warn("leak: %s was never freed", leaked.description().c_str());
  });
}

}  // namespace

bool checked() noexcept {
  static const bool on = readSwitch();
  return on;
}

Backend& withChecks(Backend& chosen) {
  if (!checked()) return chosen;
  addObserver(immortal<LoopChecker>());
  if (chosen.id == GPURT_ABI_HOST) return discreteHostBackend();
  addObserver(immortal<LoopWaiter>());
  return chosen;
}

}  // namespace gpurt::core
