#include "streams.hpp"

#include <atomic>
#include <memory>

#include "backend_choice.hpp"
#include "devices.hpp"
#include "handle_table.hpp"
#include "memory.hpp"

namespace gpurt::core {
namespace {

struct Event {
  static constexpr const char* Noun = "event";

  void* native;
  int device;
  std::shared_ptr<std::atomic<bool>> recorded = std::make_shared<std::atomic<bool>>(false);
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

}  // namespace

gpurt_stream* createStream() {
  Backend& running = backend();
  const int device = useCurrentDevice(running);
  return streams().add({running.createStream(StreamOrder::WithDefault), device, nextHandleNumber(), true});
}

gpurt_stream* wrapStream(void* native) {
  Backend& running = backend();
  if (!running.isGpu() && native != nullptr) {
    fail(GPURT_ERROR_INVALID_VALUE, "the host back end is running, and it cannot use a GPU's stream");
  }
  return streams().add({native, useCurrentDevice(running), nextHandleNumber(), false});
}

void destroyStream(gpurt_stream* handle) {
  removeAndDestroy(streams(), handle, [](Backend& running, const Stream& stream) {
    if (!stream.owned) return;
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
  running.recordEvent(event.native, queue.native);
  *event.recorded = true;
  if (queue.isDefault()) waitForStream(running, queue);
}

void* nativeEvent(const gpurt_event* handle) { return events().get(handle).native; }

double secondsBetween(const gpurt_event* start, const gpurt_event* stop) {
  const Event first = events().get(start);
  const Event last = events().get(stop);
  if (!*first.recorded || !*last.recorded) {
    fail(GPURT_ERROR_INVALID_VALUE, "the %s event has not been recorded", *first.recorded ? "stop" : "start");
  }
  if (first.device != last.device) {
    fail(GPURT_ERROR_INVALID_VALUE, "the events belong to devices %d and %d", first.device, last.device);
  }
  Backend& running = backend();
  const DeviceScope scope(running, first.device);
  running.synchronizeEvent(first.native);
  running.synchronizeEvent(last.native);
  return running.secondsBetween(first.native, last.native);
}

}  // namespace gpurt::core
