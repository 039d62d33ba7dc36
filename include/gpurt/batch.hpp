/// \file
/// Batches, which make a time step of many small loops cost little more than one launch.
#pragma once

#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/handle.hpp>
#include <type_traits>
#include <utility>

namespace gpurt {

/// Runs a function with its loops deferred, and replays the work that repeats as a CUDA or HIP graph. A batch
/// caches those graphs, so keep it alive across time steps. It is move-only, one thread at a time may use it,
/// and errors go to the failure handler. Its destructor may block until its work has finished.
class Batch {
 public:
  /// Creates a batch. This does not select a back end.
  Batch() { detail::check(gpurt_batch_create(&batch_.pointer), "Batch", {}); }

  /// Calls `f()` and returns its result. During `f`, this thread's calls without a stream stay in order but
  /// do not block, unless they move data to or from the host or synchronize. Afterwards `run` blocks until
  /// the work has finished, unless it is given a `stream` or has merged into an outer batch. If `f` throws,
  /// the work that it has issued still runs.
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

/// Returns the native stream on which to queue your own kernel or library call, as in
/// `nativeStream<cudaStream_t>()`. Inside a batch it submits the deferred work and returns the batch's
/// stream, so call it again after each gpurt call. Outside a batch it returns null, the default stream. The
/// caller does not own the stream. Does not block. Thread-safe.
template <class Native = void*>
Native nativeStream(detail::Caller caller = {}) {
  void* lent = nullptr;
  detail::check(gpurt_stream_native(nullptr, &lent), "nativeStream", caller);
  return static_cast<Native>(lent);
}

}  // namespace gpurt
