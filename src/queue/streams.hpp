// Streams behind their public handles.
#pragma once

#include "backends/backend.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

gpurt_stream* createStream();
gpurt_stream* wrapStream(void* native);
void destroyStream(gpurt_stream* handle);
// The stream that the handle means on this thread.
Stream findStream(const gpurt_stream* handle);
// Null gives the default stream of this thread's device.
Stream streamOrDefault(Backend& backend, const gpurt_stream* handle);

// A new native stream on the current device.
Stream openStream(Backend& backend, int device, StreamOrder order);

}  // namespace gpurt::core
