#include "loops/loop.hpp"

#include <cstring>
#include <new>

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "loops/index_faults.hpp"
#include "loops/tuning.hpp"
#include "loops/validation.hpp"
#include "memory/allocation.hpp"
#include "memory/staging.hpp"
#include "memory/stream_ordered.hpp"
#include "queue/open_batch.hpp"
#include "queue/profiled.hpp"
#include "queue/progress.hpp"
#include "queue/streams.hpp"
#include "queue/submit.hpp"
#include "queue/workspaces.hpp"

namespace gpurt::core {
namespace {

// Each chunk of the arrays becomes a loop of its own.
__attribute__((noinline)) void submitInChunks(Backend& backend, const Command& command) {
  const WholeCall profiled(command);
  const Stream& stream = command.stream;
  const Loop& whole = std::get<Loop>(command.action);
  const gpurt_abi_loop& loop = *whole.described;
  const auto record = [&](void* event) {
    if (event != nullptr) submit(backend, stream, RecordEvent{event});
  };
  if (!stream.isImplied()) waitForStream(backend, stream);
  record(whole.startEvent);
  stagedTransform(backend, stream.device,
                  {loop.in, loop.in_element_bytes, loop.out, loop.out_element_bytes, loop.count},
                  [&](const void* in, void* out, std::size_t count, const Stream& chunkStream) {
                    gpurt_abi_loop chunk = loop;
                    chunk.in = in;
                    chunk.out = out;
                    chunk.count = chunk.out_count = count;
                    Loop action{&chunk};
                    action.variant = whole.variant;
                    submit(backend, chunkStream, action);
                  });
  record(whole.stopEvent);
}

// The result, and a flag that announces it, cross the bus in mapped memory.
__attribute__((noinline)) void submitForResult(Backend& backend, Command& command) {
  Loop& action = std::get<Loop>(command.action);
  const gpurt_abi_loop& loop = *action.described;
  const MappedScratch mapped(command.stream.device, BaseAlignment + loop.result_bytes);
  action.flag = new (mapped.data()) std::uint32_t{0};
  action.result = mapped.data() + BaseAlignment;
  submit(backend, command);
  std::memcpy(loop.result, action.result, loop.result_bytes);
}

__attribute__((always_inline)) inline void run(Backend& backend, Command& command,
                                               const gpurt_abi_loop& loop) {
  const bool touchesHostMemory = (loop.flags & GPURT_ABI_LOOP_HOST_ARRAYS) != 0 || loop.result_bytes != 0;
  if (touchesHostMemory) command.waits = true;
  const bool mustBeWatched = (loop.flags & GPURT_ABI_LOOP_CHECKS_BOUNDS) != 0 && backend.memory.isAcrossBus();
  command.staysOnDevice = !touchesHostMemory && !mustBeWatched;
  if (!touchesHostMemory || !backend.memory.isAcrossBus()) return submit(backend, command);
  if (loop.result_bytes != 0) return submitForResult(backend, command);
  submitInChunks(backend, command);
}

__attribute__((noinline)) void runTuned(Backend& backend, Command& command, const gpurt_abi_loop& loop) {
  const DeviceScope scope(backend.devices, command.stream.device);
  TuningTrial trial(backend, loop, streamInBatch(command.stream));
  command.action = trial.action();
  run(backend, command, loop);
  trial.noteSubmitted();
}

// A GPU's fault can be laid at a loop's door only if the call waits for that loop.
__attribute__((noinline)) void runCheckingBounds(Backend& backend, Command& command,
                                                 const gpurt_abi_loop& loop, bool tuned) {
  if (backend.memory.isAcrossBus())
    command.waits = captureOf(backend, streamInBatch(command.stream)) == NoCapture;
  try {
    tuned ? runTuned(backend, command, loop) : run(backend, command, loop);
  } catch (const Failure& failure) {
    // HIP reports a trap as a failed launch. After other failures the mailbox may be gone with its context.
    const bool trapped =
        failure.code() == GPURT_ERROR_CONTEXT_LOST || failure.code() == GPURT_ERROR_LAUNCH_FAILED;
    const gpurt_abi_index_fault* fault = trapped ? faultInMailbox() : nullptr;
    if (fault == nullptr) throw;
    throw Failure(GPURT_ERROR_CONTEXT_LOST, describeIndexFault(*fault, &loop));
  }
}

}  // namespace

void runLoop(const gpurt_abi_loop& loop) {
  validateLoop(loop);
  const bool checkOnly = (loop.flags & GPURT_ABI_LOOP_CHECK_ONLY) != 0;
  if (loop.count == 0) {
    // The caller may take a call that returns a value as its wait for the stream.
    if (loop.result_bytes != 0 && loop.stream != nullptr && !checkOnly)
      waitForStream(backend(), findStream(loop.stream));
    return;
  }
  Backend& running = backend();
  if (checkOnly && !hasObservers()) return;
  // Not through streamOrDefault, whose copy of the stream would stall the processor for longer than a tiny
  // loop.
  const Loop action{&loop, loop.result};
  Command command = loop.stream != nullptr
                        ? Command(findStream(loop.stream), action)
                        : Command(Stream::defaultOf(useCurrentDevice(running.devices)), action);
  if (checkOnly) return showToObservers(command);
  if (loop.compiled_for != running.id)
    admitForeignLoop(static_cast<gpurt_abi_backend>(loop.compiled_for), running);
  const bool tuned = loop.variant_count > 1 && running.work.usesLaunchSettings();
  if ((loop.flags & GPURT_ABI_LOOP_CHECKS_BOUNDS) != 0)
    return runCheckingBounds(running, command, loop, tuned);
  tuned ? runTuned(running, command, loop) : run(running, command, loop);
}

void* allocateLaunchScratch(const gpurt_abi_launch& launch, std::size_t bytes) {
  return allocateScratch(required(static_cast<Command*>(launch.scratch_owner), "launch->scratch_owner"),
                         bytes);
}

Workspace findLaunchWorkspace(const gpurt_abi_launch& launch, std::size_t bytes) {
  Command& command = required(static_cast<Command*>(launch.scratch_owner), "launch->scratch_owner");
  Backend& running = backend();
  // The application's graph can be launched anywhere, also beside this stream's work.
  if (captureOf(running, command.stream) != NoCapture) return {};
  std::shared_ptr<const Workspace> found = workspaceOf(running, command.stream);
  if (!found) return {};
  const Workspace given{found->counters,
                        bytes <= Workspace::RoomBytes ? found->room : allocateScratch(command, bytes)};
  command.workspace = std::move(found);
  return given;
}

}  // namespace gpurt::core
