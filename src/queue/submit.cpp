#include "queue/submit.hpp"

#include <atomic>

#include "queue/progress.hpp"

namespace gpurt::core {
namespace {

std::atomic<Observer*> firstObserver{nullptr};

class Runner {
 public:
  Runner(Backend& backend, Command& command) : backend_(backend), command_(command) {}

  Progress operator()(const Loop& loop) const {
    return backend_.work.runLoop(loop, {native(), command_.stream.device, command_.waits, &command_});
  }

  template <class Kind>
  Progress operator()(const Kind& action) const {
    queue(action);
    if (!command_.waits) return Progress::Queued;
    backend_.streams.synchronize(native());
    return Progress::Finished;
  }

 private:
  void* native() const noexcept { return command_.stream.native; }

  void queue(const Rows& rows) const { backend_.work.copy(rows, native()); }
  void queue(const Fill& fill) const { backend_.work.fill(fill, native()); }
  void queue(const Prefetch& prefetch) const { backend_.work.prefetch(prefetch, native()); }
  void queue(const RecordEvent& record) const { backend_.streams.recordEvent(record.event, native()); }
  void queue(const WaitForEvent& wait) const { backend_.streams.waitForEvent(native(), wait.event); }
  void queue(const Free& /*free*/) const {}

  Backend& backend_;
  Command& command_;
};

}  // namespace

void submit(Backend& backend, Command& command) {
  showToObservers(command);
  // A free gives the device nothing to do.
  if (const Free* free = std::get_if<Free>(&command.action))
    return free->release(backend, command.stream, free->block, false);
  const DeviceScope scope(backend.devices, command.stream.device);
  const Ticket before = lastTicket();
  Progress progress = Progress::Queued;
  try {
    progress = std::visit(Runner(backend, command), command.action);
  } catch (...) {
    command.releaseScratch(backend, false);
    throw;
  }
  command.releaseScratch(backend, progress != Progress::Queued);
  if (progress == Progress::Queued) return noteQueued(command.stream);
  if (progress == Progress::Signalled) noteSignalled(command.stream);
  notePassed(command.stream.device, command.stream.identity.id, before);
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
