/// \file
/// Owners for streams, events and pinned arrays. They can be moved but not copied, their const members are
/// thread-safe, and they report to the failure handler.
#pragma once

#include <cstddef>
#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/handle.hpp>

namespace gpurt {

/// A point in a stream's work.
class Event {
 public:
  /// Creates an event on this thread's device.
  Event() { detail::check(gpurt_event_create(&event_.pointer), "Event", {}); }

  /// Marks the end of the work queued so far. Without a stream, it waits for that work.
  void record(gpurt_stream* stream = nullptr, detail::Caller caller = {}) const {
    detail::check(gpurt_event_record(*this, stream), "Event::record", caller);
  }
  /// Waits until the event has happened.
  void synchronize(detail::Caller caller = {}) const {
    detail::check(gpurt_event_synchronize(*this), "Event::synchronize", caller);
  }
  /// Whether it has happened. Does not wait.
  bool isDone(detail::Caller caller = {}) const {
    int done = 0;
    detail::check(gpurt_event_query(*this, &done), "Event::isDone", caller);
    return done != 0;
  }
  /// Waits for both events, and gives the time from `start` to this one.
  double secondsSince(gpurt_event* start, detail::Caller caller = {}) const {
    double seconds = 0;
    detail::check(gpurt_event_elapsed_seconds(&seconds, start, *this), "Event::secondsSince", caller);
    return seconds;
  }
  /// The C handle, still owned by this object.
  operator gpurt_event*() const noexcept { return event_.pointer; }

 private:
  detail::Handle<gpurt_event, gpurt_event_destroy> event_;
};

/// A queue of work on one device. Destroying one that gpurt created waits for its work.
class Stream {
 public:
  /// Creates a stream on this thread's device.
  Stream() { detail::check(gpurt_stream_create(&stream_.pointer), "Stream", {}); }

  /// Shares the application's `cudaStream_t` or `hipStream_t`. See gpurt_stream_wrap().
  static Stream wrap(void* native, detail::Caller caller = {}) { return {native, caller}; }

  /// Lends the native stream, as in `native<cudaStream_t>()`. Null on the host back end.
  template <class Native = void*>
  Native native(detail::Caller caller = {}) const {
    void* lent = nullptr;
    detail::check(gpurt_stream_native(*this, &lent), "Stream::native", caller);
    return static_cast<Native>(lent);
  }
  /// Waits for the work queued so far.
  void synchronize(detail::Caller caller = {}) const {
    detail::check(gpurt_stream_synchronize(*this), "Stream::synchronize", caller);
  }
  /// Whether all queued work has finished. Does not wait.
  bool isDone(detail::Caller caller = {}) const {
    int done = 0;
    detail::check(gpurt_stream_query(*this, &done), "Stream::isDone", caller);
    return done != 0;
  }
  /// Makes later work on this stream wait for `event`. The caller does not wait.
  void waitFor(gpurt_event* event, detail::Caller caller = {}) const {
    detail::check(gpurt_stream_wait_event(*this, event), "Stream::waitFor", caller);
  }
  /// The C handle, still owned by this object.
  operator gpurt_stream*() const noexcept { return stream_.pointer; }

 private:
  Stream(void* wrapped, detail::Caller caller) {
    detail::check(gpurt_stream_wrap(&stream_.pointer, wrapped), "Stream::wrap", caller);
  }

  detail::Handle<gpurt_stream, gpurt_stream_destroy> stream_;
};

/// Keeps an array of the application's page-locked. It must not outlive the array.
class ScopedPin {
 public:
  /// Pins `count` elements.
  template <class T>
  [[nodiscard]] ScopedPin(T* array, std::size_t count, detail::Caller caller = {}) {
    void* address = const_cast<void*>(static_cast<const void*>(array));
    detail::check(gpurt_mem_pin(address, detail::bytesOf(count, sizeof(T))), "ScopedPin", caller);
    if (count != 0) array_.pointer = address;
  }

 private:
  detail::Handle<void, gpurt_mem_unpin> array_;
};

}  // namespace gpurt
