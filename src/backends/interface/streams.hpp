#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace gpurt::core {

// Names one order of work on a device. Two handles have the same id only if they share that order.
using StreamId = std::uint64_t;
// Its work is complete when the call that queued it returns.
constexpr StreamId ImmediateStream = 0;
constexpr StreamId DefaultStream = 1;

struct StreamIdentity {
  StreamId id = DefaultStream;
  // The default stream waits for this one.
  bool precedesDefault = true;
  // The handle means another stream on each thread, so `id` holds only for the thread that asked.
  bool perThread = false;
};

// The number of the capture that is turning a stream's work into a graph.
using Capture = std::uint64_t;
constexpr Capture NoCapture = 0;

// Internal streams do not wait for the default stream; those that applications get do.
enum class StreamOrder { WithDefault, Independent };

// A back end's native streams and events, on the current device. A null stream is the default one. Only the
// calls that synchronize make the host wait.
class Streams {
 public:
  virtual void* create(StreamOrder order) = 0;
  virtual void destroy(void* stream) = 0;
  // Throws if the back end cannot use this handle.
  virtual StreamIdentity identify(void* stream) = 0;
  virtual void synchronize(void* stream) = 0;
  virtual bool isDone(void* stream) = 0;

  virtual void* createEvent() = 0;
  virtual void destroyEvent(void* event) = 0;
  virtual void recordEvent(void* event, void* stream) = 0;
  // Holds back the stream's later work until the event's last recording has happened.
  virtual void waitForEvent(void* stream, void* event) = 0;
  virtual void synchronizeEvent(void* event) = 0;
  virtual bool isEventDone(void* event) = 0;
  // False while isEventDone would end a capture of the application's, even in the relaxed mode.
  virtual bool mayAskAbout(void* /*event*/) { return true; }
  // Both events must have happened.
  virtual double secondsBetween(void* start, void* stop) = 0;

  virtual Capture captureOf(void* /*stream*/) { return NoCapture; }
  // Calls `finish`, on any thread, once the graph being captured can never run again. A vendor that cannot
  // tell never does.
  virtual void afterCapturedGraph(void* /*stream*/, void (* /*finish*/)(void*), void* /*context*/) {}
  // Lets this thread allocate and query while a capture is open. Returns what restoreCaptureMode needs.
  virtual int relaxCaptureMode() { return 0; }
  virtual void restoreCaptureMode(int /*mode*/) noexcept {}

 protected:
  ~Streams() = default;
};

// For housekeeping, which can ask again later.
inline bool isKnownToBeDone(Streams& streams, void* event) {
  return streams.mayAskAbout(event) && streams.isEventDone(event);
}

// Keeps gpurt's housekeeping from spoiling a capture of the application's.
class RelaxedCaptureScope {
 public:
  explicit RelaxedCaptureScope(Streams& streams) : streams_(streams), mode_(streams.relaxCaptureMode()) {}
  ~RelaxedCaptureScope() { streams_.restoreCaptureMode(mode_); }
  RelaxedCaptureScope(const RelaxedCaptureScope&) = delete;
  RelaxedCaptureScope& operator=(const RelaxedCaptureScope&) = delete;

 private:
  Streams& streams_;
  int mode_;
};

// For housekeeping on the device. The default stream would spoil a capture of the application's.
class PrivateStream {
 public:
  explicit PrivateStream(Streams& streams)
      : streams_(streams), native_(streams.create(StreamOrder::Independent)) {}
  ~PrivateStream() {
    attempt([&] { streams_.destroy(native_); });
  }
  PrivateStream(const PrivateStream&) = delete;
  PrivateStream& operator=(const PrivateStream&) = delete;

  void* native() const noexcept { return native_; }

 private:
  Streams& streams_;
  void* native_;
};

}  // namespace gpurt::core
