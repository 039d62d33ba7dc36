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
// What the application may be lent. The host back end has nothing.
void* nativeStream(const gpurt_stream* handle);
// Null gives the default stream of this thread's device.
Stream streamOrDefault(Backend& backend, const gpurt_stream* handle);

// Asks the back end, without entering the stream's device unless the handle needs that.
inline Capture captureOf(Backend& backend, const Stream& stream) {
  if (!stream.identity.perThread) return backend.streams.captureOf(stream.native);
  const DeviceScope scope(backend.devices, stream.device);
  return backend.streams.captureOf(stream.native);
}

// A new native stream on the current device.
Stream openStream(Backend& backend, int device, StreamOrder order);

}  // namespace gpurt::core
