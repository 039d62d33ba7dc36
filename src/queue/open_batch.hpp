// The batch that a thread has open, as the layers below it see it.
#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "queue/command.hpp"

namespace gpurt::core {

class OpenBatch {
 public:
  virtual const Stream& stream() const noexcept = 0;
  // In place of submitting the command.
  virtual void take(Backend& backend, Command& command) = 0;

  // Queues what is held.
  virtual void flush() = 0;
  // Also waits, if a call has returned that would have waited outside the batch.
  virtual void finish() = 0;
  // For clean-up, which has nobody to tell: a later call reports a failure.
  virtual void flushQuietly() noexcept = 0;
  virtual void finishQuietly() noexcept = 0;
  // Sees to it that work which is queued on `other` from now on comes after the batch's.
  virtual void makeWayFor(const Stream& other) = 0;
  // Before the application queues work of its own on the batch's stream.
  virtual void lendStream() = 0;

  // Device memory for the batch's later work.
  virtual void* allocate(std::size_t bytes) = 0;
  // Frees it without a wait. False if that would not be safe.
  virtual bool release(void* pointer) = 0;

 protected:
  ~OpenBatch() = default;
};

// Of all threads, so that a program without batches pays for one load.
inline std::atomic<unsigned> openBatchCount{0};
inline thread_local OpenBatch* batchOfThisThread = nullptr;
// Counts those too that openBatch() does not give.
inline thread_local unsigned batchDepth = 0;

// Null if there is none, on a back end that runs all work at once, and during a BatchPause.
inline OpenBatch* openBatch() noexcept {
  return openBatchCount.load(std::memory_order_relaxed) != 0 ? batchOfThisThread : nullptr;
}

inline void flushOpenBatch() {
  if (OpenBatch* batch = openBatch()) batch->flush();
}

inline void finishOpenBatch() {
  if (OpenBatch* batch = openBatch()) batch->finish();
}

inline void finishOpenBatchQuietly() noexcept {
  if (OpenBatch* batch = openBatch()) batch->finishQuietly();
}

// The stream on which a loop for `named` will run.
inline Stream streamInBatch(const Stream& named) noexcept {
  const OpenBatch* batch = named.isImplied() ? openBatch() : nullptr;
  return batch != nullptr && batch->stream().device == named.device ? batch->stream() : named;
}

// Hides the batch from the calls that gpurt itself makes to run its work.
class BatchPause {
 public:
  BatchPause() noexcept : paused_(std::exchange(batchOfThisThread, nullptr)) {}
  ~BatchPause() { batchOfThisThread = paused_; }
  BatchPause(const BatchPause&) = delete;
  BatchPause& operator=(const BatchPause&) = delete;

 private:
  OpenBatch* paused_;
};

}  // namespace gpurt::core
