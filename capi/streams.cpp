#include "queue/streams.hpp"

#include "backends/choice.hpp"
#include "batches/batches.hpp"
#include "boundary.hpp"
#include "queue/events.hpp"
#include "queue/progress.hpp"

using namespace gpurt::core;

gpurt_error gpurt_stream_create(gpurt_stream** stream) {
  return atBoundary(__func__, [&] { produce(stream, "stream", createStream); });
}

gpurt_error gpurt_stream_wrap(gpurt_stream** stream, void* native) {
  return atBoundary(__func__, [&] { produce(stream, "stream", [&] { return wrapStream(native); }); });
}

gpurt_error gpurt_stream_destroy(gpurt_stream* stream) {
  return cleanUpAtBoundary(__func__, [&] {
    requireOutsideBatches(stream);
    destroyStream(stream);
  });
}

gpurt_error gpurt_stream_native(gpurt_stream* stream, void** native) {
  return atBoundary(__func__, [&] { produce(native, "native", [&] { return nativeStream(stream); }); });
}

gpurt_error gpurt_stream_synchronize(gpurt_stream* stream) {
  return atBoundary(__func__, [&] { waitForStream(backend(), streamOrDefault(backend(), stream)); });
}

gpurt_error gpurt_stream_query(gpurt_stream* stream, int* done) {
  return atBoundary(__func__, [&] {
    produce(done, "done",
            [&] { return isStreamDone(backend(), streamOrDefault(backend(), stream)) ? 1 : 0; });
  });
}

gpurt_error gpurt_stream_wait_event(gpurt_stream* stream, gpurt_event* event) {
  return atBoundary(__func__, [&] { makeStreamWait(stream, event); });
}

gpurt_error gpurt_event_create(gpurt_event** event) {
  return atBoundary(__func__, [&] { produce(event, "event", createEvent); });
}

gpurt_error gpurt_event_destroy(gpurt_event* event) {
  return cleanUpAtBoundary(__func__, [&] { destroyEvent(event); });
}

gpurt_error gpurt_event_record(gpurt_event* event, gpurt_stream* stream) {
  return atBoundary(__func__, [&] { recordEvent(event, stream); });
}

gpurt_error gpurt_event_synchronize(gpurt_event* event) {
  return atBoundary(__func__, [&] { waitForEvent(event); });
}

gpurt_error gpurt_event_query(gpurt_event* event, int* done) {
  return atBoundary(__func__, [&] { produce(done, "done", [&] { return isEventDone(event) ? 1 : 0; }); });
}

gpurt_error gpurt_event_elapsed_seconds(double* seconds, gpurt_event* start, gpurt_event* stop) {
  return atBoundary(__func__,
                    [&] { produce(seconds, "seconds", [&] { return secondsBetween(start, stop); }); });
}
