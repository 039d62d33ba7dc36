// The one way from a command to the back end.
#pragma once

#include "backends/backend.hpp"
#include "queue/command.hpp"

namespace gpurt::core {

// Queues the command on its stream's device, and waits if it says so. An open batch takes it instead.
void submit(Backend& backend, Command& command);

// For a batch. The loop's kernels go to `holder`, and its scratch stays in the command unless it has run.
// The stream's device must be current.
Progress submitToHolder(Backend& backend, Command& command, LaunchHolder& holder, std::uint64_t trail);

template <class Kind>
void submit(Backend& backend, const Stream& stream, const Kind& action) {
  Command command(stream, action);
  submit(backend, command);
}

// For work on the host's own memory, whichever back end is running.
template <class Action>
void submitToCpu(const Action& action) {
  submit(hostBackend(), {nullptr, {ImmediateStream, false, false}, 0, Stream::Origin::Implied}, action);
}

// Sees every command, on the thread that submits it.
class Observer {
 public:
  // It may make the command wait, or refuse it by throwing.
  virtual void beforeSubmit(Command& command) = 0;
  // An argument of a run-time kernel that is about to be submitted.
  virtual void examineStruct(const void* /*value*/, std::size_t /*bytes*/, const char* /*kernel*/) {}

  Observer* next = nullptr;

 protected:
  ~Observer() = default;
};

// The observer must last as long as the process.
void addObserver(Observer& observer) noexcept;
bool hasObservers() noexcept;
// Part of submit. Alone, it is for a command that its caller only wants checked.
void showToObservers(Command& command);
void showStructToObservers(const void* value, std::size_t bytes, const char* kernel);

}  // namespace gpurt::core
