#include "streams.hpp"

#include "backend_choice.hpp"
#include "boundary.hpp"
#include "devices.hpp"

using namespace gpurt::core;

namespace {

template <class Action>
void onStream(const gpurt_stream* handle, const Action& action) {
  Backend& running = backend();
  const Stream stream = streamOrDefault(running, handle);
  const DeviceScope scope(running, stream.device);
  action(running, stream);
}

}  // namespace

gpurt_error gpurt_stream_create(gpurt_stream** stream) {
  return guarded(__func__, [&] { produce(stream, "stream", createStream); });
}

gpurt_error gpurt_stream_wrap(gpurt_stream** stream, void* native) {
  return guarded(__func__, [&] { produce(stream, "stream", [&] { return wrapStream(native); }); });
}

gpurt_error gpurt_stream_destroy(gpurt_stream* stream) {
  return guarded(__func__, [&] { destroyStream(stream); });
}

gpurt_error gpurt_stream_native(gpurt_stream* stream, void** native) {
  return guarded(__func__, [&] {
    produce(native, "native", [&] { return stream != nullptr ? findStream(stream).native : nullptr; });
  });
}

gpurt_error gpurt_stream_synchronize(gpurt_stream* stream) {
  return guarded(__func__, [&] { onStream(stream, waitForStream); });
}

gpurt_error gpurt_stream_query(gpurt_stream* stream, int* done) {
  return guarded(__func__, [&] {
    int& result = output(done, "done");
    onStream(stream,
             [&](Backend& running, const Stream& queue) { result = isStreamDone(running, queue) ? 1 : 0; });
  });
}

gpurt_error gpurt_stream_wait_event(gpurt_stream* stream, gpurt_event* event) {
  return guarded(__func__, [&] {
    onStream(stream, [&](Backend& running, const Stream& queue) {
      running.waitForEvent(queue.native, nativeEvent(event));
      if (queue.isDefault()) waitForStream(running, queue);
    });
  });
}

gpurt_error gpurt_event_create(gpurt_event** event) {
  return guarded(__func__, [&] { produce(event, "event", createEvent); });
}

gpurt_error gpurt_event_destroy(gpurt_event* event) {
  return guarded(__func__, [&] { destroyEvent(event); });
}

gpurt_error gpurt_event_record(gpurt_event* event, gpurt_stream* stream) {
  return guarded(__func__, [&] { recordEvent(event, stream); });
}

gpurt_error gpurt_event_synchronize(gpurt_event* event) {
  return guarded(__func__, [&] { waitForEvent(event); });
}

gpurt_error gpurt_event_query(gpurt_event* event, int* done) {
  return guarded(__func__, [&] { produce(done, "done", [&] { return isEventDone(event) ? 1 : 0; }); });
}

gpurt_error gpurt_event_elapsed_seconds(double* seconds, gpurt_event* start, gpurt_event* stop) {
  return guarded(__func__, [&] { produce(seconds, "seconds", [&] { return secondsBetween(start, stop); }); });
}
