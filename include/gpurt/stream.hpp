/// \file
/// RAII owners of streams, events and pinned memory. They are move-only, their const members are thread-safe,
/// and errors go to the failure handler.
#pragma once

#include <cstddef>
#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/handle.hpp>

namespace gpurt {

/// Owns an event: a marker in a stream, for synchronization and timing. Move-only.
class Event {
 public:
  /// Creates an event on this thread's device.
  Event() { detail::check(gpurt_event_create(&event_.pointer), "Event", {}); }

  /// Records the event: it completes when the work queued on `stream` so far has finished. Without a stream,
  /// the call blocks until the earlier work on the event's device has finished.
  void record(gpurt_stream* stream = nullptr, detail::Caller caller = {}) const {
    detail::check(gpurt_event_record(*this, stream), "Event::record", caller);
  }
  /// Blocks until the event has completed.
  void synchronize(detail::Caller caller = {}) const {
    detail::check(gpurt_event_synchronize(*this), "Event::synchronize", caller);
  }
  /// Whether the event has completed. Does not block.
  bool isDone(detail::Caller caller = {}) const {
    int done = 0;
    detail::check(gpurt_event_query(*this, &done), "Event::isDone", caller);
    return done != 0;
  }
  /// Blocks until both events have completed, and returns the time from `start` to this one.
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

/// Owns a stream: an in-order queue of asynchronous work on one device. Move-only. The destructor
/// synchronizes the stream, unless it came from wrap().
class Stream {
 public:
  /// Creates a stream on this thread's device.
  Stream() { detail::check(gpurt_stream_create(&stream_.pointer), "Stream", {}); }

  /// Wraps the application's `cudaStream_t` or `hipStream_t`, without owning it. See gpurt_stream_wrap().
  static Stream wrap(void* native, detail::Caller caller = {}) { return {native, caller}; }

  /// Returns the native stream, as in `native<cudaStream_t>()`, without passing ownership. It is null on the
  /// host back end.
  template <class Native = void*>
  Native native(detail::Caller caller = {}) const {
    void* lent = nullptr;
    detail::check(gpurt_stream_native(*this, &lent), "Stream::native", caller);
    return static_cast<Native>(lent);
  }
  /// Blocks until the work queued so far has finished.
  void synchronize(detail::Caller caller = {}) const {
    detail::check(gpurt_stream_synchronize(*this), "Stream::synchronize", caller);
  }
  /// Whether all queued work has finished. Does not block.
  bool isDone(detail::Caller caller = {}) const {
    int done = 0;
    detail::check(gpurt_stream_query(*this, &done), "Stream::isDone", caller);
    return done != 0;
  }
  /// Makes later work on this stream wait for `event`. Does not block the caller.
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

/// Pins (page-locks) the application's host array for its own lifetime. It does not own the array, and must
/// not outlive it. The destructor synchronizes every device in use.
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
