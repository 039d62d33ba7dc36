#include "queue/streams.hpp"

#include <atomic>

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "base/handle_table.hpp"
#include "queue/open_batch.hpp"
#include "queue/progress.hpp"
#include "queue/workspaces.hpp"

namespace gpurt::core {
namespace {

auto& streams() { return immortal<HandleTable<gpurt_stream, Stream>>(); }

// A thread tends to name one stream over and over, so it remembers the last until any is destroyed.
std::atomic<std::uint64_t> destructions{1};
struct LastFound {
  const gpurt_stream* handle = nullptr;
  std::uint64_t destructions = 0;
  Stream stream;
};
thread_local LastFound lastFound;

}  // namespace

Stream openStream(Backend& backend, int device, StreamOrder order) {
  void* native = backend.streams.create(order);
  try {
    return {native, backend.streams.identify(native), device, Stream::Origin::Created};
  } catch (const Failure&) {
    attempt([&] { backend.streams.destroy(native); });
    throw;
  }
}

gpurt_stream* createStream() {
  Backend& running = backend();
  return streams().add(openStream(running, useCurrentDevice(running.devices), StreamOrder::WithDefault));
}

gpurt_stream* wrapStream(void* native) {
  if (streams().holds(static_cast<gpurt_stream*>(native))) {
    fail(GPURT_ERROR_INVALID_VALUE, "this is a gpurt_stream already; wrap a cudaStream_t or hipStream_t");
  }
  Backend& running = backend();
  const int device = useCurrentDevice(running.devices);
  return streams().add({native, running.streams.identify(native), device, Stream::Origin::Wrapped});
}

void destroyStream(gpurt_stream* handle) {
  streams().destroy(handle, [](const Stream& stream) {
    ++destructions;
    // The application may have destroyed a wrapped stream already.
    if (stream.origin == Stream::Origin::Wrapped || backendAbandoned()) return;
    Backend& running = backend();
    const DeviceScope scope(running.devices, stream.device);
    finishOpenBatchQuietly();
    const BatchPause finished;
    waitForStream(running, stream);
    retireWorkspace(stream);
    running.streams.destroy(stream.native);
  });
}

Stream findStream(const gpurt_stream* handle) {
  const std::uint64_t destroyed = destructions.load(std::memory_order_acquire);
  LastFound& last = lastFound;
  if (last.handle != handle || last.destructions != destroyed) {
    Stream stream = streams().get(handle);
    if (stream.identity.perThread) stream.identity = startedBackend()->streams.identify(stream.native);
    last = {handle, destroyed, stream};
  }
  return last.stream;
}

void* nativeStream(const gpurt_stream* handle) {
  OpenBatch* batch = openBatch();
  if (handle == nullptr && batch == nullptr) return nullptr;
  const Stream stream =
      handle != nullptr ? findStream(handle) : streamInBatch(streamOrDefault(backend(), nullptr));
  if (batch != nullptr && handle == nullptr && stream.device == batch->stream().device) {
    batch->lendStream();
  } else if (batch != nullptr) {
    batch->makeWayFor(stream);
  }
  if (startedBackend()->id == GPURT_ABI_HOST) return nullptr;
  noteUsed(stream);
  return stream.native;
}

Stream streamOrDefault(Backend& backend, const gpurt_stream* handle) {
  return handle != nullptr ? findStream(handle) : Stream::defaultOf(useCurrentDevice(backend.devices));
}

}  // namespace gpurt::core
