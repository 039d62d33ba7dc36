#include "queue/submit.hpp"

#include <atomic>

#include "profile/profile.hpp"
#include "queue/open_batch.hpp"
#include "queue/profiled.hpp"
#include "queue/progress.hpp"

namespace gpurt::core {
namespace {

std::atomic<Observer*> firstObserver{nullptr};

class Runner {
 public:
  Runner(Backend& backend, Command& command)
      : target{command.stream.native, command.stream.device, command.waits, &command, command.skipsWait},
        backend_(backend) {}

  Progress operator()(const Loop& loop) const { return backend_.work.runLoop(loop, target); }

  template <class Kind>
  Progress operator()(const Kind& action) const {
    if (target.startEvent != nullptr) queue(RecordEvent{target.startEvent});
    queue(action);
    if (target.stopEvent != nullptr) queue(RecordEvent{target.stopEvent});
    if (!target.waits) return Progress::Queued;
    backend_.streams.synchronize(native());
    return Progress::Finished;
  }

  LoopTarget target;

 private:
  void* native() const noexcept { return target.stream; }

  void queue(const Rows& rows) const { backend_.work.copy(rows, native()); }
  void queue(const Fill& fill) const { backend_.work.fill(fill, native()); }
  void queue(const Prefetch& prefetch) const { backend_.work.prefetch(prefetch, native()); }
  void queue(const RecordEvent& record) const { backend_.streams.recordEvent(record.event, native()); }
  void queue(const WaitForEvent& wait) const { backend_.streams.waitForEvent(native(), wait.event); }
  void queue(const Free& /*free*/) const {}

  Backend& backend_;
};

__attribute__((noinline)) Progress runProfiled(Backend& backend, Command& command, Runner runner) {
  ProfileRow* row = countInProfile(command);
  if (row == nullptr) return std::visit(runner, command.action);
  Stopwatch stopwatch(backend, command.stream.device, command.stream.native);
  runner.target.startEvent = stopwatch.startEvent();
  runner.target.stopEvent = stopwatch.stopEvent();
  const Progress progress = std::visit(runner, command.action);
  stopwatch.credit(*row, couldBeBatched(command));
  return progress;
}

void noteProgress(const Stream& stream, Progress progress, Ticket before) {
  if (progress == Progress::Queued) return noteQueued(stream);
  if (progress == Progress::Signalled) noteSignalled(stream);
  notePassed(stream.device, stream.identity.id, before);
}

}  // namespace

void submit(Backend& backend, Command& command) {
  if (OpenBatch* batch = openBatch()) return batch->take(backend, command);
  showToObservers(command);
  // A free gives the device nothing to do.
  if (const Free* free = std::get_if<Free>(&command.action))
    return free->release(backend, command.stream, free->block, false);
  const DeviceScope scope(backend.devices, command.stream.device);
  const Ticket before = lastTicket();
  Progress progress = Progress::Queued;
  try {
    progress = isProfiled() ? runProfiled(backend, command, Runner(backend, command))
                            : std::visit(Runner(backend, command), command.action);
  } catch (...) {
    command.releaseScratch(backend, false);
    throw;
  }
  command.releaseScratch(backend, progress != Progress::Queued);
  noteProgress(command.stream, progress, before);
}

Progress submitToHolder(Backend& backend, Command& command, LaunchHolder& holder, std::uint64_t trail) {
  showToObservers(command);
  const Ticket before = lastTicket();
  Runner runner(backend, command);
  runner.target.holder = &holder;
  runner.target.trail = trail;
  const Progress progress = runner(std::get<Loop>(command.action));
  if (progress == Progress::Queued) return progress;
  command.releaseScratch(backend, true);
  noteProgress(command.stream, progress, before);
  return progress;
}

void addObserver(Observer& observer) noexcept {
  observer.next = firstObserver.load();
  while (!firstObserver.compare_exchange_weak(observer.next, &observer)) {
  }
}

bool hasObservers() noexcept { return firstObserver.load(std::memory_order_acquire) != nullptr; }

void showToObservers(Command& command) {
  for (Observer* observer = firstObserver.load(std::memory_order_acquire); observer != nullptr;
       observer = observer->next) {
    observer->beforeSubmit(command);
  }
}

void showStructToObservers(const void* value, std::size_t bytes, const char* kernel) {
  for (Observer* observer = firstObserver.load(std::memory_order_acquire); observer != nullptr;
       observer = observer->next) {
    observer->examineStruct(value, bytes, kernel);
  }
}

}  // namespace gpurt::core
