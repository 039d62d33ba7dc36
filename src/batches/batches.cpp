#include "batches/batches.hpp"

#include <memory>
#include <utility>

#include "backends/choice.hpp"
#include "base/handle_table.hpp"
#include "batches/recorder.hpp"
#include "profile/profile.hpp"
#include "queue/streams.hpp"

namespace gpurt::core {
namespace {

struct Batch {
  Recorder recorder;
  // Under Mutex::Batches. Whoever sets `isOpen` has the rest to itself.
  bool isOpen = false;
  const gpurt_stream* stream = nullptr;
  const gpurt_batch* handle = nullptr;

  Batch* outer = nullptr;
  // The recorder that the thread had before. Unless `records` is set, it still has.
  OpenBatch* outerRecorder = nullptr;
  bool records = false;
};

struct Entry {
  static constexpr const char* Noun = "batch";
  std::shared_ptr<Batch> batch;
};

auto& batches() { return immortal<HandleTable<gpurt_batch, Entry>>(); }

// An open batch cannot be destroyed.
thread_local Batch* innermost = nullptr;

void markClosed(Batch& batch) noexcept {
  const Lock lock(Mutex::Batches);
  batch.isOpen = false;
  batch.stream = nullptr;
}

bool isOpenHere(const gpurt_batch* handle) noexcept {
  const Batch* batch = innermost;
  while (batch != nullptr && batch->handle != handle) batch = batch->outer;
  return batch != nullptr;
}

void endInnermost() {
  Batch& batch = *std::exchange(innermost, innermost->outer);
  const auto close = [&] {
    --batchDepth;
    if (batch.records) {
      batchOfThisThread = batch.outerRecorder;
      --openBatchCount;
    }
    markClosed(batch);
  };
  try {
    if (batch.records) batch.recorder.end();
  } catch (...) {
    close();
    throw;
  }
  close();
}

void abandonInnermost() noexcept {
  try {
    endInnermost();
  } catch (const std::exception& failure) {
    // A fault is printed anyway if nobody has been told of it.
    const auto* known = dynamic_cast<const Failure*>(&failure);
    if (known != nullptr && known->code() == GPURT_ERROR_CONTEXT_LOST) return printUnreportedLoss();
    if (!gpuInherited()) warn("the work of a batch that was left early failed: %s", failure.what());
  }
}

// Its calls have returned, so their work must not be lost with the thread, or with the process.
struct EndOfThread {
  EndOfThread() = default;
  ~EndOfThread() {
    if (innermost != nullptr && !gpuInherited())
      warn(
          "a thread ended inside a batch, whose work runs now; each gpurt_batch_begin needs a "
          "gpurt_batch_end");
    while (innermost != nullptr) abandonInnermost();
  }
  EndOfThread(const EndOfThread&) = delete;
  EndOfThread& operator=(const EndOfThread&) = delete;
};

bool startRecording(Batch& batch, const gpurt_stream* handle) {
  Backend& running = backend();
  const Stream stream = streamOrDefault(running, handle);
  if (OpenBatch* outer = openBatch()) {
    const Stream& theirs = outer->stream();
    if (stream.device == theirs.device && (stream.isImplied() || stream.identity.id == theirs.identity.id))
      return false;
    // A wait inside the inner batch will know nothing of this one.
    outer->finish();
    outer->makeWayFor(stream);
  }
  return batch.recorder.begin(running, stream);
}

}  // namespace

gpurt_batch* createBatch() {
  if (isProfiled()) addTo(&BatchCounts::batches);
  return batches().add({std::make_shared<Batch>()});
}

void destroyBatch(const gpurt_batch* handle) {
  batches().destroy(handle, [](const Entry& entry) {
    const Lock lock(Mutex::Batches);
    if (entry.batch->isOpen) fail(GPURT_ERROR_INVALID_VALUE, "the batch is still open; end it first");
  });
}

void beginBatch(const gpurt_batch* handle, const gpurt_stream* stream) {
  if (handle == nullptr)
    fail(GPURT_ERROR_INVALID_VALUE,
         "the batch is null; create it first, and do not use one that has been moved from");
  [[maybe_unused]] thread_local const EndOfThread endOfThread;
  std::shared_ptr<Batch> batch;
  {
    const Lock lock(Mutex::Batches);
    batch = batches().get(handle).batch;
    if (batch->isOpen) {
      fail(GPURT_ERROR_INVALID_VALUE,
           isOpenHere(handle) ? "the batch is open already; end it first, or nest another one inside it"
                              : "another thread has the batch open; give each thread a batch of its own");
    }
    batch->handle = handle;
    batch->isOpen = true;
    batch->stream = stream;
  }
  try {
    batch->records = startRecording(*batch, stream);
  } catch (...) {
    markClosed(*batch);
    throw;
  }
  batch->outer = std::exchange(innermost, batch.get());
  if (batchDepth++ == 0 && isProfiled()) addTo(&BatchCounts::runs);
  if (!batch->records) return;
  batch->outerRecorder = std::exchange(batchOfThisThread, &batch->recorder);
  ++openBatchCount;
}

void endBatch(const gpurt_batch* handle) {
  if (innermost != nullptr && innermost->handle == handle) return endInnermost();
  if (isOpenHere(handle))
    fail(GPURT_ERROR_INVALID_VALUE, "a batch that was begun inside this one is still open; end it first");
  const Lock lock(Mutex::Batches);
  fail(GPURT_ERROR_INVALID_VALUE, batches().get(handle).batch->isOpen
                                      ? "another thread began the batch, and must end it"
                                      : "the batch is not open; each end needs a begin");
}

void abandonBatch(const gpurt_batch* handle) noexcept {
  while (isOpenHere(handle)) abandonInnermost();
}

void requireOutsideBatches(const gpurt_stream* stream) {
  if (stream == nullptr) return;
  bool isInUse = false;
  const Lock lock(Mutex::Batches);
  batches().forEach([&](const Entry& entry) { isInUse |= entry.batch->stream == stream; });
  if (isInUse) fail(GPURT_ERROR_INVALID_VALUE, "an open batch has the stream; end the batch first");
}

void dropGraphs() {
  finishOpenBatch();
  GraphCache dropped;  // destroyed after the lock is released, since that may wait
  const Lock lock(Mutex::Batches);
  batches().forEach([&](const Entry& entry) {
    Batch& batch = *entry.batch;
    if (!batch.isOpen || isOpenHere(batch.handle)) batch.recorder.giveUpGraphs(dropped);
  });
}

}  // namespace gpurt::core
