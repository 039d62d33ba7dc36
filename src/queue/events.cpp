#include "queue/events.hpp"

#include <memory>

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "base/handle_table.hpp"
#include "queue/open_batch.hpp"
#include "queue/progress.hpp"
#include "queue/streams.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

// What an event's last recording comes after. Mutex::Events protects it.
struct Recording {
  std::uint64_t number = 0;
  StreamId stream = ImmediateStream;
  Ticket before = 0;
};

struct Event {
  static constexpr const char* Noun = "event";

  void* native;
  int device;
  std::shared_ptr<Recording> recording = std::make_shared<Recording>();

  Recording lastRecording() const {
    const Lock lock(Mutex::Events);
    return *recording;
  }
};

auto& events() { return immortal<HandleTable<gpurt_event, Event>>(); }

template <class Test>
bool noteIfHappened(const Event& event, const Test& hasHappened) {
  flushOpenBatch();
  const Recording asked = event.lastRecording();
  if (!hasHappened(backend().streams, event.native)) return false;
  // If it was recorded again meanwhile, the answer may be about either recording.
  if (asked.number != 0 && event.lastRecording().number == asked.number)
    notePassed(event.device, asked.stream, asked.before);
  return true;
}

}  // namespace

gpurt_event* createEvent() {
  Backend& running = backend();
  const int device = useCurrentDevice(running.devices);
  return events().add({running.streams.createEvent(), device});
}

void destroyEvent(gpurt_event* handle) {
  events().destroy(handle, [](const Event& event) {
    if (backendAbandoned()) return;
    Backend& running = backend();
    const DeviceScope scope(running.devices, event.device);
    running.streams.destroyEvent(event.native);
  });
}

void recordEvent(gpurt_event* handle, const gpurt_stream* streamHandle) {
  const Event event = events().get(handle);
  const Stream stream = streamHandle != nullptr ? findStream(streamHandle) : Stream::defaultOf(event.device);
  if (stream.device != event.device) {
    fail(GPURT_ERROR_INVALID_VALUE, "the event belongs to device %d and the stream to device %d",
         event.device, stream.device);
  }
  Backend& running = backend();
  Command command(stream, RecordEvent{event.native});
  // Nothing may wait under the lock.
  command.waits = false;
  if (OpenBatch* batch = openBatch()) batch->makeWayFor(stream);
  {
    const BatchPause inOrder;
    const Lock lock(Mutex::Events);
    const Ticket before = lastTicket();
    submit(running, command);
    *event.recording = {event.recording->number + 1, stream.identity.id, before};
  }
  if (stream.isImplied()) waitForStream(running, stream);
}

void makeStreamWait(const gpurt_stream* streamHandle, const gpurt_event* handle) {
  Backend& running = backend();
  const Stream stream = streamOrDefault(running, streamHandle);
  submit(running, stream, WaitForEvent{events().get(handle).native});
}

void waitForEvent(const gpurt_event* handle) {
  finishOpenBatch();
  noteIfHappened(events().get(handle), [](Streams& streams, void* native) {
    streams.synchronizeEvent(native);
    return true;
  });
}

bool isEventDone(const gpurt_event* handle) {
  return noteIfHappened(events().get(handle),
                        [](Streams& streams, void* native) { return streams.isEventDone(native); });
}

double secondsBetween(const gpurt_event* start, const gpurt_event* stop) {
  const Event first = events().get(start);
  const Event last = events().get(stop);
  const bool started = first.lastRecording().number != 0;
  if (!started || last.lastRecording().number == 0) {
    fail(GPURT_ERROR_INVALID_VALUE, "the %s event has not been recorded", started ? "stop" : "start");
  }
  if (first.device != last.device) {
    fail(GPURT_ERROR_INVALID_VALUE, "the events belong to devices %d and %d", first.device, last.device);
  }
  Backend& running = backend();
  const DeviceScope scope(running.devices, first.device);
  waitForEvent(start);
  waitForEvent(stop);
  return running.streams.secondsBetween(first.native, last.native);
}

}  // namespace gpurt::core
