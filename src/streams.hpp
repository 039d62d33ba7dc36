// Streams and events behind their public handles.
#pragma once

#include <cstdint>

#include "backends/backend.hpp"

namespace gpurt::core {

struct Stream {
  static constexpr const char* Noun = "stream";
  static constexpr std::uintptr_t DefaultId = 1;

  void* native = nullptr;
  int device = 0;
  std::uintptr_t id = DefaultId;
  bool owned = false;

  // Calls without a stream use the device's default one, and wait for it.
  static Stream defaultOf(int device) noexcept { return {nullptr, device, DefaultId, false}; }
  bool isDefault() const noexcept { return id == DefaultId; }
};

gpurt_stream* createStream();
gpurt_stream* wrapStream(void* native);
void destroyStream(gpurt_stream* handle);
Stream findStream(const gpurt_stream* handle);
// Null gives the default stream of this thread's device.
Stream streamOrDefault(Backend& backend, const gpurt_stream* handle);

// These also let the cache reuse what was freed before the wait. The device must be current.
void waitForStream(Backend& backend, const Stream& stream);
bool isStreamDone(Backend& backend, const Stream& stream);
void waitForDevice(Backend& backend, int device);

gpurt_event* createEvent();
void destroyEvent(gpurt_event* handle);
void recordEvent(gpurt_event* handle, const gpurt_stream* stream);
void waitForEvent(const gpurt_event* handle);
bool isEventDone(const gpurt_event* handle);
void* nativeEvent(const gpurt_event* handle);
double secondsBetween(const gpurt_event* start, const gpurt_event* stop);

}  // namespace gpurt::core
