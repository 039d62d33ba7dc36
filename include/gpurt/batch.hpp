/// \file
/// Batches, which make a time step of many small loops cost little more than one launch.
#pragma once

#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/handle.hpp>
#include <type_traits>
#include <utility>

namespace gpurt {

/// Runs functions whose loops do not wait, and replays the work that repeats as a graph. Keep it alive across
/// the steps, since it remembers what it has run. It can be moved but not copied, one thread at a time may
/// use it, and it reports to the failure handler. Destroying it may wait for its work.
class Batch {
 public:
  /// Creates a batch. It does not choose a back end.
  Batch() { detail::check(gpurt_batch_create(&batch_.pointer), "Batch", {}); }

  /// Calls `f()` and returns what that does. Meanwhile this thread's calls without a stream keep their order,
  /// but wait only if they give data to the host or take it from there. At the end it waits for the work,
  /// unless that goes to `stream` or another batch is open. If `f` throws, its work so far still runs.
  template <class F>
  auto run(F&& f, gpurt_stream* stream = nullptr, detail::Caller caller = {}) -> decltype(f()) {
    Open open(*this, stream, caller);
    if constexpr (std::is_void_v<decltype(f())>) {
      f();
      open.end();
    } else {
      decltype(f()) result = f();
      open.end();
      if constexpr (std::is_rvalue_reference_v<decltype(f())>) {
        return std::move(result);
      } else {
        return result;
      }
    }
  }

  /// The C handle, still owned by this object.
  operator gpurt_batch*() const noexcept { return batch_.pointer; }

 private:
  class Open {
   public:
    Open(gpurt_batch* batch, gpurt_stream* stream, detail::Caller caller) : batch_(batch), caller_(caller) {
      detail::check(gpurt_batch_begin(batch, stream), "Batch::run", caller);
    }
    ~Open() {
      if (!hasEnded_) gpurt_abi_abandon_batch(batch_);
    }
    Open(const Open&) = delete;
    Open& operator=(const Open&) = delete;

    void end() {
      detail::check(gpurt_batch_end(batch_), "Batch::run", caller_);
      hasEnded_ = true;
    }

   private:
    gpurt_batch* batch_;
    detail::Caller caller_;
    bool hasEnded_ = false;
  };

  detail::Handle<gpurt_batch, gpurt_batch_destroy> batch_;
};

/// The stream for the application's own kernel or library call, as in `nativeStream<cudaStream_t>()`. Inside
/// a batch it queues what is held and lends the batch's stream, so ask again after each call of gpurt's.
/// Elsewhere it is null, the default stream. It does not wait.
template <class Native = void*>
Native nativeStream(detail::Caller caller = {}) {
  void* lent = nullptr;
  detail::check(gpurt_stream_native(nullptr, &lent), "nativeStream", caller);
  return static_cast<Native>(lent);
}

}  // namespace gpurt
