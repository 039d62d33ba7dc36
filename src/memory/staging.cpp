#include "memory/staging.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "backends/host/threads.hpp"
#include "base/process.hpp"
#include "memory/allocation.hpp"
#include "memory/block_cache.hpp"
#include "memory/cache.hpp"
#include "memory/stream_ordered.hpp"
#include "memory/streaming_copy.hpp"
#include "queue/profiled.hpp"
#include "queue/progress.hpp"
#include "queue/streams.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t Kibibyte = 1024;
// More threads copy no faster, and only queue for the driver.
constexpr int MostWorkers = 12;
constexpr std::size_t LargestSinglePiece = 256 * Kibibyte;
constexpr std::size_t SmallestChunk = 128 * Kibibyte;
constexpr std::size_t LargestChunk = 2048 * Kibibyte;
constexpr std::size_t ChunksPerWorker = 4;
constexpr std::size_t SlotsPerWorker = 2;
constexpr std::size_t SmallestStagedCopy = 4096 * Kibibyte;
constexpr std::size_t StagingBudget = 512 * Kibibyte * Kibibyte;

struct IdleStreams {
  std::vector<Stream> streams;
};

Stream borrowStream(Backend& backend, int device) {
  {
    const Lock lock(Mutex::Staging);
    std::vector<Stream>& idle = immortal<IdleStreams>().streams;
    const auto found =
        std::find_if(idle.begin(), idle.end(), [&](const Stream& s) { return s.device == device; });
    if (found != idle.end()) {
      const Stream stream = *found;
      idle.erase(found);
      return stream;
    }
  }
  return openStream(backend, device, StreamOrder::Independent);
}

void returnStream(const Stream& stream) {
  const Lock lock(Mutex::Staging);
  immortal<IdleStreams>().streams.push_back(stream);
}

// One chunk's buffers and stream, taken on first use.
class Slot {
 public:
  Slot(Backend& backend, int device) : backend_(backend), device_(device) {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  ~Slot() {
    if (stream_.isImplied()) return;
    attempt([&] { releaseInOrder(stream_, onDevice); });
    if (count != 0 || onDevice != nullptr) attempt([&] { waitForStream(backend_, stream_); });
    attempt([&] { releaseUnused(pinned); });
    attempt([&] { returnStream(stream_); });
  }

  void prepare(std::size_t pinnedBytes, std::size_t deviceBytes) {
    if (!stream_.isImplied()) return;
    stream_ = borrowStream(backend_, device_);
    pinned = static_cast<char*>(allocateMapped(device_, pinnedBytes));
    onDevice = static_cast<char*>(allocateInOrder(stream_, deviceBytes));
  }

  const Stream& stream() const noexcept { return stream_; }
  void copy(void* dst, const void* src, std::size_t bytes) const {
    submit(backend_, stream_, Rows::flat(dst, src, bytes));
  }

  char* pinned = nullptr;
  char* onDevice = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;  // 0 while nothing is in flight

 private:
  Backend& backend_;
  int device_;
  Stream stream_;  // the implied one until a stream is borrowed
};

struct Plan {
  std::size_t count;
  std::size_t chunk;
  int threads;
  int workers;  // the threads that have work
  std::size_t pinnedBytes;
  std::size_t deviceBytes;
};

// Every worker gets the same number of chunks, and few of them, since calls to the driver take turns.
Plan planFor(std::size_t count, std::size_t elementBytes) {
  const auto divideUp = [](std::size_t a, std::size_t b) { return (a + b - 1) / b; };
  const std::size_t slotLimit = std::max(LargestChunk, elementBytes + BaseAlignment);
  const std::size_t affordable = StagingBudget / SlotsPerWorker / BlockCache::sizeClass(slotLimit);
  const int threads = std::min(threadsFor(nanosToMove(count * elementBytes)), processorCount());
  const auto useful = static_cast<std::size_t>(std::min(threads, MostWorkers));
  const std::size_t wanted = divideUp(count * elementBytes, SmallestChunk);
  const std::size_t workers = std::max<std::size_t>(1, std::min({useful, wanted, affordable}));
  const std::size_t turns = std::max(std::min(wanted / workers, ChunksPerWorker),
                                     divideUp(count, workers * ((slotLimit - BaseAlignment) / elementBytes)));
  const std::size_t chunk = divideUp(count, workers * turns);
  // Powers of two, so that calls of different sizes find each other's buffers in the cache.
  std::size_t slotBytes = SmallestChunk;
  while (slotBytes < chunk * elementBytes + BaseAlignment) slotBytes *= 2;
  return {count, chunk, threads, static_cast<int>(workers), std::min(slotBytes, slotLimit), 0};
}

// Each worker alternates between its slots: while the device works on one, it empties and refills the other.
template <class Start, class Finish>
void runPipeline(Backend& backend, int device, const Plan& plan, const Start& start, const Finish& finish) {
  waitForStream(backend, Stream::defaultOf(device));
  std::atomic<std::size_t> next{0};
  ProfileRow* const call = WholeCall::current();
  runOnThreads(plan.workers > 1 ? plan.threads : 1, [&](int index, int /*size*/) {
    if (index >= plan.workers) return;
    const WholeCall profiled(call);
    const DeviceScope scope(backend.devices, device);
    std::array<Slot, SlotsPerWorker> slots{{{backend, device}, {backend, device}}};
    std::size_t idleSlots = 0;
    for (std::size_t turn = 0; idleSlots < SlotsPerWorker; ++turn) {
      Slot& slot = slots[turn % SlotsPerWorker];
      if (slot.count != 0) {
        waitForStream(backend, slot.stream());
        finish(slot);
      }
      slot.first = std::min(next.fetch_add(plan.chunk), plan.count);
      slot.count = std::min(plan.chunk, plan.count - slot.first);
      if (slot.count == 0) {
        ++idleSlots;
        continue;
      }
      slot.prepare(plan.pinnedBytes, plan.deviceBytes);
      start(slot);
    }
  });
}

// A small job needs neither threads nor a stream of its own.
void transformInOnePiece(Backend& backend, int device, const HostArrays& arrays, SubmitChunk submitChunk) {
  const std::size_t inBytes = arrays.count * arrays.inElementBytes;
  const std::size_t outBytes = arrays.count * arrays.outElementBytes;
  const MappedScratch scratch(device, alignedUp(inBytes) + outBytes);
  char* results = scratch.data() + alignedUp(inBytes);
  // Work queued on gpurt's streams may still be writing the input.
  waitForStream(backend, Stream::defaultOf(device));
  std::memcpy(scratch.data(), arrays.in, inBytes);
  submitChunk(scratch.data(), results, arrays.count, Stream::defaultOf(device));
  std::memcpy(arrays.out, results, outBytes);
}

// Calls move(dst, src, buffer, bytes) for the part of each row that belongs to the slot's chunk.
template <class Move>
void forEachRun(const Rows& rows, const Slot& slot, const Move& move) {
  for (std::size_t done = 0; done < slot.count;) {
    const std::size_t row = (slot.first + done) / rows.width;
    const std::size_t column = (slot.first + done) % rows.width;
    const std::size_t bytes = std::min(rows.width - column, slot.count - done);
    move(static_cast<char*>(rows.dst) + row * rows.dstPitch + column,
         static_cast<const char*>(rows.src) + row * rows.srcPitch + column, slot.pinned + done, bytes);
    done += bytes;
  }
}

}  // namespace

bool stagingPays(Backend& backend, std::size_t bytes) {
  if (bytes < SmallestStagedCopy) return false;
  // Pinning buffers anew for each copy would cost more than staging gains.
  const Plan plan = planFor(bytes, 1);
  return plan.workers > 1 && pinnedCacheLimit(backend) >=
                                 plan.pinnedBytes * SlotsPerWorker * static_cast<std::size_t>(plan.workers);
}

void stagedUpload(Backend& backend, int device, const Rows& rows) {
  const auto start = [&](const Slot& slot) {
    forEachRun(rows, slot, [&](char* dst, const char* src, char* buffer, std::size_t bytes) {
      streamingCopy(buffer, src, bytes);
      slot.copy(dst, buffer, bytes);
    });
  };
  runPipeline(backend, device, planFor(rows.width * rows.count, 1), start, [](const Slot&) {});
}

void stagedDownload(Backend& backend, int device, const Rows& rows) {
  const auto start = [&](const Slot& slot) {
    forEachRun(rows, slot, [&](char* /*dst*/, const char* src, char* buffer, std::size_t bytes) {
      slot.copy(buffer, src, bytes);
    });
  };
  const auto finish = [&](const Slot& slot) {
    forEachRun(rows, slot, [](char* dst, const char* /*src*/, char* buffer, std::size_t bytes) {
      streamingCopy(dst, buffer, bytes);
    });
  };
  runPipeline(backend, device, planFor(rows.width * rows.count, 1), start, finish);
}

void stagedTransform(Backend& backend, int device, const HostArrays& arrays, SubmitChunk submitChunk) {
  const std::size_t inSize = arrays.inElementBytes;
  const std::size_t outSize = arrays.outElementBytes;
  if (arrays.count * (inSize + outSize) <= LargestSinglePiece)
    return transformInOnePiece(backend, device, arrays, submitChunk);

  Plan plan = planFor(arrays.count, inSize + outSize);
  const std::size_t outOffset = alignedUp(plan.chunk * inSize);
  // A kernel that reads and writes pinned memory itself needs one driver call a chunk instead of three. Large
  // or oddly sized elements would cross the bus in fragments, so they are copied.
  const bool direct = inSize <= 32 && outSize <= 16 && (outSize & (outSize - 1)) == 0;
  if (!direct) plan.deviceBytes = plan.pinnedBytes;
  const auto start = [&](const Slot& slot) {
    streamingCopy(slot.pinned, static_cast<const char*>(arrays.in) + slot.first * inSize,
                  slot.count * inSize);
    if (direct) return submitChunk(slot.pinned, slot.pinned + outOffset, slot.count, slot.stream());
    slot.copy(slot.onDevice, slot.pinned, slot.count * inSize);
    submitChunk(slot.onDevice, slot.onDevice + outOffset, slot.count, slot.stream());
    slot.copy(slot.pinned + outOffset, slot.onDevice + outOffset, slot.count * outSize);
  };
  const auto finish = [&](const Slot& slot) {
    streamingCopy(static_cast<char*>(arrays.out) + slot.first * outSize, slot.pinned + outOffset,
                  slot.count * outSize);
  };
  runPipeline(backend, device, plan, start, finish);
}

void destroyIdleStagingStreams(Backend& backend) {
  const Lock lock(Mutex::Staging);
  for (std::vector<Stream>& idle = immortal<IdleStreams>().streams; !idle.empty(); idle.pop_back()) {
    const DeviceScope scope(backend.devices, idle.back().device);
    backend.streams.destroy(idle.back().native);
  }
}

}  // namespace gpurt::core
