#include "streams.hpp"

#include <memory>

#include "backend_choice.hpp"
#include "devices.hpp"
#include "handle_table.hpp"
#include "memory.hpp"

namespace gpurt::core {
namespace {

// What an event's last recording comes after. Guarded::Handles protects it.
struct Recording {
  std::uint64_t number = 0;
  std::uintptr_t stream = NoStream;
  FreeTicket freedBefore = 0;
};

struct Event {
  static constexpr const char* Noun = "event";

  void* native;
  int device;
  std::shared_ptr<Recording> recording = std::make_shared<Recording>();

  Recording lastRecording() const {
    const Lock lock(Guarded::Handles);
    return *recording;
  }
};

auto& streams() { return immortal<HandleTable<gpurt_stream, Stream>>(); }
auto& events() { return immortal<HandleTable<gpurt_event, Event>>(); }

template <class Table, class Handle, class Destroy>
void removeAndDestroy(Table& table, const Handle* handle, const Destroy& destroy) {
  if (handle == nullptr) return;
  const auto value = table.remove(handle);
  if (backendAbandoned()) return;
  try {
    Backend& running = backend();
    const DeviceScope scope(running, value.device);
    destroy(running, value);
  } catch (...) {
    table.restore(handle, value);
    throw;
  }
}

// If `hasHappened` says so, the cache may reuse what the event's stream freed before it.
template <class Test>
bool settleIfHappened(const Event& event, const Test& hasHappened) {
  const Recording before = event.lastRecording();
  if (!hasHappened(backend(), event.native)) return false;
  if (before.number != 0 && event.lastRecording().number == before.number) {
    settleFrees(event.device, before.stream, before.freedBefore);
  }
  return true;
}

}  // namespace

gpurt_stream* createStream() {
  Backend& running = backend();
  const int device = useCurrentDevice(running);
  return streams().add({running.createStream(StreamOrder::WithDefault), device, nextHandleNumber(), true});
}

gpurt_stream* wrapStream(void* native) {
  if (streams().holds(static_cast<gpurt_stream*>(native))) {
    fail(GPURT_ERROR_INVALID_VALUE, "this is a gpurt_stream already; wrap a cudaStream_t or hipStream_t");
  }
  Backend& running = backend();
  if (!running.isGpu() && native != nullptr) {
    fail(GPURT_ERROR_INVALID_VALUE, "the host back end is running, and it cannot use a GPU's stream");
  }
  return streams().add({native, useCurrentDevice(running), nextHandleNumber(), false});
}

void destroyStream(gpurt_stream* handle) {
  removeAndDestroy(streams(), handle, [](Backend& running, const Stream& stream) {
    if (!stream.owned) {
      // What it freed stays reserved for a stream that nobody can name again, until the device is waited for.
      if (cacheExceedsLimit(stream.device)) waitForDevice(running, stream.device);
      return;
    }
    waitForStream(running, stream);
    running.destroyStream(stream.native);
  });
}

Stream findStream(const gpurt_stream* handle) { return streams().get(handle); }

Stream streamOrDefault(Backend& backend, const gpurt_stream* handle) {
  return handle != nullptr ? findStream(handle) : Stream::defaultOf(useCurrentDevice(backend));
}

void waitForStream(Backend& backend, const Stream& stream) {
  const FreeTicket ticket = lastFreeTicket();
  backend.synchronizeStream(stream.native);
  settleFrees(stream.device, stream.id, ticket);
}

bool isStreamDone(Backend& backend, const Stream& stream) {
  const FreeTicket ticket = lastFreeTicket();
  if (!backend.streamDone(stream.native)) return false;
  settleFrees(stream.device, stream.id, ticket);
  return true;
}

void waitForDevice(Backend& backend, int device) {
  const FreeTicket ticket = lastFreeTicket();
  backend.synchronizeDevice();
  settleFrees(device, EveryStream, ticket);
}

gpurt_event* createEvent() {
  Backend& running = backend();
  const int device = useCurrentDevice(running);
  return events().add({running.createEvent(), device});
}

void destroyEvent(gpurt_event* handle) {
  removeAndDestroy(events(), handle,
                   [](Backend& running, const Event& event) { running.destroyEvent(event.native); });
}

void recordEvent(gpurt_event* handle, const gpurt_stream* stream) {
  const Event event = events().get(handle);
  const Stream queue = stream != nullptr ? findStream(stream) : Stream::defaultOf(event.device);
  if (queue.device != event.device) {
    fail(GPURT_ERROR_INVALID_VALUE, "the event belongs to device %d and the stream to device %d",
         event.device, queue.device);
  }
  Backend& running = backend();
  const DeviceScope scope(running, event.device);
  {
    const Lock lock(Guarded::Handles);
    const FreeTicket ticket = lastFreeTicket();
    running.recordEvent(event.native, queue.native);
    *event.recording = {event.recording->number + 1, queue.id, ticket};
  }
  if (queue.isDefault()) waitForStream(running, queue);
}

void waitForEvent(const gpurt_event* handle) {
  settleIfHappened(events().get(handle), [](Backend& running, void* native) {
    running.synchronizeEvent(native);
    return true;
  });
}

bool isEventDone(const gpurt_event* handle) {
  return settleIfHappened(events().get(handle),
                          [](Backend& running, void* native) { return running.eventDone(native); });
}

void* nativeEvent(const gpurt_event* handle) { return events().get(handle).native; }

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
  const DeviceScope scope(running, first.device);
  waitForEvent(start);
  waitForEvent(stop);
  return running.secondsBetween(first.native, last.native);
}

}  // namespace gpurt::core
