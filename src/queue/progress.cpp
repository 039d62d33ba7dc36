#include "queue/progress.hpp"

#include <algorithm>
#include <atomic>

#include "backends/devices.hpp"
#include "backends/trails.hpp"
#include "base/clock.hpp"
#include "queue/exit_wait.hpp"
#include "queue/open_batch.hpp"

namespace gpurt::core {
namespace {

constexpr auto Relaxed = std::memory_order_relaxed;

std::atomic<Ticket> tickets{0};
std::atomic<ProgressListener> progressListener{nullptr};

// The stream on which this thread has queued work: ImmediateStream for none, and EveryStream for several.
thread_local StreamId usedByThisThread = ImmediateStream;

// A kernel retires a microsecond or two after its signal. The bound is for the application's own work, which
// it may have queued since.
constexpr std::uint64_t RetireNanos = 200000;

// The streams whose last loop was signalled, by a hash of their id.
struct Retiring {
  std::atomic<StreamId> stream{EveryStream};
  std::atomic<std::uint64_t> until{0};
};
constexpr std::size_t RetiringSlots = 64;
Retiring retiring[RetiringSlots];

Retiring& slotOf(StreamId stream) noexcept {
  // Some ids are addresses, whose low bits are all alike.
  return retiring[(stream ^ stream >> 6 ^ stream >> 12) % RetiringSlots];
}

std::uint64_t nanosToRetire(StreamId stream) noexcept {
  const Retiring& slot = slotOf(stream);
  if (slot.stream.load(Relaxed) != stream) return 0;
  const std::uint64_t now = roughNanos();
  return std::max(now, slot.until.load(Relaxed)) - now;
}

}  // namespace

Ticket nextTicket() noexcept {
  const Ticket next = tickets.load(Relaxed) + 1;
  tickets.store(next, std::memory_order_release);
  return next;
}

Ticket lastTicket() noexcept { return tickets.load(); }

void listenToProgress(ProgressListener listener) noexcept {
  progressListener.store(listener, std::memory_order_release);
}

void notePassed(int device, StreamId stream, Ticket ticket) {
  clearTrail(stream == EveryStream ? DefaultStream : stream);
  if (const ProgressListener listener = progressListener.load(std::memory_order_acquire))
    listener(device, stream, ticket);
}

void waitForStream(Backend& backend, const Stream& stream) {
  finishOpenBatch();
  const DeviceScope scope(backend.devices, stream.device);
  const Ticket ticket = lastTicket();
  backend.streams.synchronize(stream.native);
  notePassed(stream.device, stream.identity.id, ticket);
}

bool isStreamDone(Backend& backend, const Stream& stream) {
  stream.isImplied() ? finishOpenBatch() : flushOpenBatch();
  const DeviceScope scope(backend.devices, stream.device);
  const Ticket ticket = lastTicket();
  if (!holdsWithin(nanosToRetire(stream.identity.id), [&] { return backend.streams.isDone(stream.native); }))
    return false;
  notePassed(stream.device, stream.identity.id, ticket);
  return true;
}

void waitForDevice(Backend& backend, int device) {
  finishOpenBatch();
  const DeviceScope scope(backend.devices, device);
  const Ticket ticket = lastTicket();
  backend.devices.synchronize();
  notePassed(device, EveryStream, ticket);
}

void waitForAllDevices(Backend& backend) {
  finishOpenBatch();
  forgetUnfinishedWork();
  for (const int device : devicesInUse(backend.devices)) waitForDevice(backend, device);
}

// The default stream is done only when the others are, so both of these concern it too.
void noteSignalled(const Stream& stream) noexcept {
  const std::uint64_t until = roughNanos() + RetireNanos;
  for (const StreamId id : {stream.identity.id, DefaultStream}) {
    slotOf(id).until.store(until, Relaxed);
    slotOf(id).stream.store(id, Relaxed);
  }
  noteUnfinishedWork();
}

bool takeOtherQueuings(const Stream& stream) noexcept {
  const StreamId used = std::exchange(usedByThisThread, stream.identity.id);
  return used != ImmediateStream && used != stream.identity.id;
}

void noteUsed(const Stream& stream) noexcept {
  StreamId& used = usedByThisThread;
  used = used == ImmediateStream || used == stream.identity.id ? stream.identity.id : EveryStream;
}

void noteQueued(const Stream& stream) noexcept {
  noteUsed(stream);
  for (const StreamId id : {stream.identity.id, DefaultStream}) {
    if (slotOf(id).stream.load(Relaxed) == id) slotOf(id).stream.store(EveryStream, Relaxed);
  }
  noteUnfinishedWork();
}

}  // namespace gpurt::core
