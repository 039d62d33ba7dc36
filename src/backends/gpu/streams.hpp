#pragma once

#include <atomic>

#include "backends/gpu/devices.hpp"
#include "backends/interface/streams.hpp"

namespace gpurt::core {

template <class Vendor>
class GpuStreams final : public Streams {
  using Stream = typename Vendor::Stream;
  using Event = typename Vendor::Event;

 public:
  explicit GpuStreams(GpuDevices<Vendor>& runtime) : runtime_(runtime) {}

  void* create(StreamOrder order) override {
    Stream stream{};
    GPURT_VENDOR_CALL(StreamCreateWithFlags, &stream, order == StreamOrder::Independent ? NonBlocking : 0);
    return stream;
  }

  void destroy(void* stream) override { GPURT_VENDOR_CALL(StreamDestroy, native(stream)); }

  StreamIdentity identify(void* stream) override {
    const auto handle = reinterpret_cast<std::uintptr_t>(stream);
    if (handle == 0 || handle == LegacyHandle) return {};
    if (handle == PerThreadHandle) {
      thread_local const StreamId ofThisThread = newId();
      return {ofThisThread, false, true};
    }
    // Asking any more would end the capture. An id of its own only keeps the handle from sharing blocks.
    if (captureOf(stream) != NoCapture) return {newId(), false, false};
    unsigned flags = 0;
    std::uint64_t number = 0;
    GPURT_VENDOR_CALL(StreamGetFlags, native(stream), &flags);
    GPURT_VENDOR_CALL(numberStream, native(stream), &number);
    return {DefaultStream + 1 + number, (flags & NonBlocking) == 0, false};
  }

  void synchronize(void* stream) override { GPURT_VENDOR_CALL(StreamSynchronize, native(stream)); }
  bool isDone(void* stream) override {
    return isReady(runtime_.vendor.StreamQuery(native(stream)), "StreamQuery");
  }

  void* createEvent() override {
    Event event{};
    GPURT_VENDOR_CALL(EventCreate, &event);
    return event;
  }

  void destroyEvent(void* event) override { GPURT_VENDOR_CALL(EventDestroy, static_cast<Event>(event)); }

  void recordEvent(void* event, void* stream) override {
    GPURT_VENDOR_CALL(EventRecord, static_cast<Event>(event), native(stream));
  }

  void waitForEvent(void* stream, void* event) override {
    GPURT_VENDOR_CALL(StreamWaitEvent, native(stream), static_cast<Event>(event), 0);
  }

  void synchronizeEvent(void* event) override {
    GPURT_VENDOR_CALL(EventSynchronize, static_cast<Event>(event));
  }

  bool isEventDone(void* event) override {
    return isReady(runtime_.vendor.EventQuery(static_cast<Event>(event)), "EventQuery");
  }

  bool mayAskAbout(void* event) override { return runtime_.vendor.mayAskAbout(static_cast<Event>(event)); }

  double secondsBetween(void* start, void* stop) override {
    float milliseconds = 0;
    GPURT_VENDOR_CALL(EventElapsedTime, &milliseconds, static_cast<Event>(start), static_cast<Event>(stop));
    return static_cast<double>(milliseconds) / 1000;
  }

  Capture captureOf(void* stream) override {
    Capture capture = NoCapture;
    // The default stream cannot be captured, and asking fails while another is.
    if (reinterpret_cast<std::uintptr_t>(stream) > LegacyHandle)
      GPURT_VENDOR_CALL(findCapture, native(stream), &capture);
    return capture;
  }

  void afterCapturedGraph(void* stream, void (*finish)(void*), void* context) override {
    GPURT_VENDOR_CALL(afterCapturedGraph, native(stream), finish, context);
  }

  int relaxCaptureMode() override {
    auto mode = Vendor::RelaxedCapture;
    GPURT_VENDOR_CALL(ThreadExchangeStreamCaptureMode, &mode);
    return mode;
  }

  void restoreCaptureMode(int earlier) noexcept override {
    auto mode = static_cast<typename Vendor::CaptureMode>(earlier);
    static_cast<void>(runtime_.vendor.ThreadExchangeStreamCaptureMode(&mode));
  }

 private:
  // These have the same values in both runtimes.
  static constexpr unsigned NonBlocking = 1;
  static constexpr std::uintptr_t LegacyHandle = 1, PerThreadHandle = 2;

  static Stream native(void* stream) noexcept { return static_cast<Stream>(stream); }

  // Above every number and address that a vendor gives.
  StreamId newId() noexcept { return (StreamId{1} << 63) + ++inventedIds_; }

  bool isReady(typename Vendor::Status result, const char* call) {
    if (result == status::NotReady) return false;
    runtime_.check(result, call);
    return true;
  }

  GpuDevices<Vendor>& runtime_;
  std::atomic<std::uint64_t> inventedIds_{0};
};

}  // namespace gpurt::core
