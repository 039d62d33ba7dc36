#include "checked/device_loops.hpp"

#include <cfenv>
#include <cstring>
#include <utility>

#include "backends/host/threads.hpp"
#include "checked/changes.hpp"
#include "checked/findings.hpp"
#include "checked/guard_pages.hpp"
#include "checked/held_streams.hpp"
#include "checked/host_watch.hpp"
#include "checked/loop_checks.hpp"
#include "checked/shared_pages.hpp"
#include "checked/shuffled_loop.hpp"
#include "checked/signals.hpp"
#include "checked/work_names.hpp"
#include "queue/command.hpp"

namespace gpurt::core {
namespace {

constexpr const char* OverrunRemedy = "check the loop's range against its size";

// The blocks that the loop's arrays and the words of its functor point to.
struct Footprint {
  explicit Footprint(const gpurt_abi_loop& loop) {
    add(reinterpret_cast<std::uintptr_t>(loop.in));
    add(reinterpret_cast<std::uintptr_t>(loop.out));
    std::uintptr_t word = 0;
    for (std::size_t offset = 0; offset + sizeof word <= loop.functor_bytes; offset += sizeof word) {
      std::memcpy(&word, static_cast<const char*>(loop.functor) + offset, sizeof word);
      add(word);
    }
    blocks = joined(std::move(blocks));
    hostBlocks = joined(std::move(hostBlocks));
  }

  void add(std::uintptr_t address) {
    const std::optional<GuardedBlock> block = address != 0 ? blockAround(address) : std::nullopt;
    if (!block || !block->allocation.live) return;
    blocks.push_back(block->bytes());
    if (block->allocation.kind != MemoryKind::Device) hostBlocks.push_back(block->bytes());
  }

  Spans blocks;
  Spans hostBlocks;
};

// Gives the place of an overrun, or "".
std::string runGuarded(const Loop& loop, const Spans& blocks) {
  const DeviceAccess access;
  for (const Span& block : blocks) access.expectUseOf(block);
  runShuffled(loop);
  return access.findOverrun();
}

class HeldLoop final : public HeldWork {
 public:
  HeldLoop(Command command, const Footprint& footprint) : command_(std::move(command)) {
    command_.ownArguments();
    uses = footprint.blocks;
    hostTargets = footprint.hostBlocks;
    std::fegetenv(&environment_);
  }

  void watch() override {
    const auto runNow = [point = end] {
      const OnThisThread alone;
      runUpTo(point);
    };
    if (!hostTargets.empty()) watchForHost(number, {name(), 0, {}, hostTargets, runNow});
  }

  void run(bool awaited) override {
    if (awaited || hostTargets.empty()) return runInItsEnvironment();
    std::vector<Snapshot> before;
    // What another thread writes meanwhile would pass for the loop's work.
    for (const Span& span : isAloneWithWorkers() ? hostTargets : Spans()) {
      const std::optional<GuardedBlock> block = blockAround(span.begin);
      if (block && block->allocation.live) before.emplace_back(span, block->shape.elementBytes);
    }
    runInItsEnvironment();
    watchChanges(before);
  }

 private:
  const Loop& loop() const { return std::get<Loop>(command_.action); }
  std::string name() const { return describeLoop(*loop().described); }

  void runInItsEnvironment() const {
    std::fenv_t waiters;
    std::fegetenv(&waiters);
    std::fesetenv(&environment_);
    const std::string overrun = runGuarded(loop(), uses);
    std::fesetenv(&waiters);
    if (!overrun.empty())
      stopWith("write out of bounds: " + overrun + ", in " + name() + "; " + OverrunRemedy);
  }

  void watchChanges(const std::vector<Snapshot>& before) const {
    HostWatch watch{name(), 0, {}, {}, {}};
    for (const Snapshot& snapshot : before) {
      const Spans changes = snapshot.changes();
      watch.written.insert(watch.written.end(), changes.begin(), changes.end());
    }
    // Elements that kept their value lie among those that did not, and at the ends of the array.
    const std::size_t gap = canResumeFaults() ? BaseAlignment : 0;
    watch.closed = joined(watch.written, gap);
    for (Span& span : watch.closed) {
      const Span whole = blockAround(span.begin).value_or(GuardedBlock{}).bytes();
      if (span.begin - whole.begin <= gap) span.begin = whole.begin;
      if (whole.end - span.end <= gap) span.end = whole.end;
    }
    // On a stream, the host may well write what the loop does not use. A batch has no such need.
    if (command_.skipsWait) watch.readOnly = hostTargets;
    watchForHost(number, std::move(watch));
  }

  Command command_;
  std::fenv_t environment_{};
};

}  // namespace

Progress queueOnDevice(const Loop& loop, const LoopTarget& target) {
  const Footprint footprint(*loop.described);
  Command command(Stream{}, loop);
  command.skipsWait = target.skipsWait;
  // What a functor reaches in the host's own memory may be gone by the time of the wait.
  if (!target.waits && holdsWork(target.stream) && command.canOwnArguments() &&
      !hasShownHostPointer(*loop.described)) {
    const WatchPause pause(WatchPause::OfSharedPages);
    const auto held = std::make_shared<HeldLoop>(std::move(command), footprint);
    hold(target.stream, held);
    // Closing what the loop only reads would make the application's system calls on it fail.
    if (!footprint.hostBlocks.empty() && !canWatchSharedPages()) runUpTo(held->end);
    return Progress::Queued;
  }
  const WatchPause pause(WatchPause::OfEverything);
  if (target.waits) {
    heldStreams().synchronize(target.stream);
  } else {
    runEarlierWork(target.stream);
  }
  const std::string overrun = runGuarded(loop, footprint.blocks);
  if (!overrun.empty()) {
    fail(GPURT_ERROR_INVALID_VALUE, "write out of bounds: %s, in %s; %s", overrun.c_str(),
         describeLoop(*loop.described).c_str(), OverrunRemedy);
  }
  return target.waits ? Progress::Finished : Progress::Queued;
}

}  // namespace gpurt::core
