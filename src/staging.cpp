#include "staging.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "devices.hpp"
#include "environment.hpp"
#include "memory.hpp"
#include "process.hpp"
#include "team.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t Kibibyte = 1024;
std::size_t knob(const char* n, std::size_t d) { return environmentNumber(n, 1 << 30).value_or(d); }
#define MostWorkers static_cast<int>(knob("K_WORKERS", 12))
#define LargestChunk (knob("K_MAX", 2048) * Kibibyte)
#define SmallestChunk (knob("K_MIN", 256) * Kibibyte)
#define ChunksPerWorker knob("K_PER", 4)
#define DirectBytes (knob("K_DIRECT", 256) * Kibibyte)
constexpr std::size_t SlotsPerWorker = 2;
constexpr std::size_t SmallestStagedCopy = 4096 * Kibibyte;
constexpr std::size_t StagingBudget = 512 * Kibibyte * Kibibyte;

std::size_t aligned(std::size_t bytes) noexcept {
  return (bytes + BaseAlignment - 1) / BaseAlignment * BaseAlignment;
}

Rows flat(void* dst, const void* src, std::size_t bytes) noexcept {
  return {dst, bytes, src, bytes, bytes, 1};
}

struct IdleStreams {
  std::vector<Stream> streams;
};

Stream borrowStream(Backend& backend, int device) {
  {
    const Lock lock(Guarded::Staging);
    std::vector<Stream>& idle = immortal<IdleStreams>().streams;
    const auto found =
        std::find_if(idle.begin(), idle.end(), [&](const Stream& s) { return s.device == device; });
    if (found != idle.end()) {
      const Stream stream = *found;
      idle.erase(found);
      return stream;
    }
  }
  void* native = backend.createStream(StreamOrder::Independent);
  return {native, device, reinterpret_cast<std::uintptr_t>(native), true};
}

void returnStream(const Stream& stream) {
  const Lock lock(Guarded::Staging);
  immortal<IdleStreams>().streams.push_back(stream);
}

// One chunk's buffers and stream, taken on first use.
class Slot {
 public:
  Slot(Backend& backend, int device) : backend_(backend), device_(device) {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  ~Slot() {
    if (!stream_.owned) return;
    attempt([&] { releaseInOrder(stream_, onDevice); });
    attempt([&] { waitForStream(backend_, stream_); });
    attempt([&] { releaseIdle(pinned); });
    attempt([&] { returnStream(stream_); });
  }

  void prepare(std::size_t pinnedBytes, std::size_t deviceBytes) {
    if (stream_.owned) return;
    stream_ = borrowStream(backend_, device_);
    pinned = static_cast<char*>(allocate(MemoryKind::Mapped, pinnedBytes));
    onDevice = static_cast<char*>(allocateInOrder(stream_, deviceBytes));
  }

  void* stream() const noexcept { return stream_.native; }

  char* pinned = nullptr;
  char* onDevice = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;  // 0 while nothing is in flight

 private:
  Backend& backend_;
  int device_;
  Stream stream_;
};

struct Plan {
  std::size_t count;
  std::size_t chunk;
  int workers;
  std::size_t pinnedBytes;
  std::size_t deviceBytes;
};

Plan planFor(std::size_t count, std::size_t elementBytes) {
  const auto threads = static_cast<std::size_t>(std::min(teamSizeWithinAffinity(), MostWorkers));
  // Powers of two, so that calls of different sizes find each other's buffers in the cache.
  std::size_t chunkBytes = SmallestChunk;
  while (chunkBytes < LargestChunk && chunkBytes * threads * ChunksPerWorker < count * elementBytes)
    chunkBytes *= 2;
  const std::size_t chunk = std::max<std::size_t>(1, (chunkBytes - BaseAlignment) / elementBytes);
  const std::size_t slotBytes = std::max(chunkBytes, elementBytes + BaseAlignment);
  const std::size_t affordable =
      std::max<std::size_t>(1, StagingBudget / SlotsPerWorker / BlockCache::sizeClass(slotBytes));
  const std::size_t workers = std::min({threads, (count + chunk - 1) / chunk, affordable});
  return {count, chunk, static_cast<int>(workers), slotBytes, 0};
}

// Each worker alternates between its slots: while the device works on one, it empties and refills the other.
template <class Start, class Finish>
void runPipeline(Backend& backend, int device, const Plan& plan, const Start& start, const Finish& finish) {
  waitForStream(backend, Stream::defaultOf(device));
  std::atomic<std::size_t> next{0};
  runTeam(plan.workers, [&](int /*index*/, int /*size*/) {
    const DeviceScope scope(backend, device);
    std::array<Slot, SlotsPerWorker> slots{{{backend, device}, {backend, device}}};
    std::size_t idleSlots = 0;
    for (std::size_t turn = 0; idleSlots < SlotsPerWorker; ++turn) {
      Slot& slot = slots[turn % SlotsPerWorker];
      if (slot.count != 0) {
        backend.synchronizeStream(slot.stream());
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

// The kernel reads and writes pinned memory itself, which saves a small job the latency of two copies.
void transformDirectly(Backend& backend, int device, const HostArrays& arrays,
                       const QueueKernel& queueKernel) {
  const std::size_t inBytes = arrays.count * arrays.inElementBytes;
  const std::size_t outBytes = arrays.count * arrays.outElementBytes;
  const MappedScratch scratch(aligned(inBytes) + outBytes);
  char* results = scratch.data() + aligned(inBytes);
  // Work queued on gpurt's streams may still be writing the input.
  waitForStream(backend, Stream::defaultOf(device));
  std::memcpy(scratch.data(), arrays.in, inBytes);
  queueKernel(scratch.data(), results, arrays.count, nullptr);
  waitForStream(backend, Stream::defaultOf(device));
  std::memcpy(arrays.out, results, outBytes);
}

}  // namespace

bool stagingPays(std::size_t bytes) {
  if (bytes < SmallestStagedCopy) return false;
  // Pinning buffers anew for each copy would cost more than staging gains.
  const Plan plan = planFor(bytes, 1);
  return plan.workers > 1 &&
         pinnedCacheLimit() >= plan.pinnedBytes * SlotsPerWorker * static_cast<std::size_t>(plan.workers);
}

void stagedUpload(Backend& backend, int device, void* dst, const void* src, std::size_t bytes) {
  const auto start = [&](const Slot& slot) {
    std::memcpy(slot.pinned, static_cast<const char*>(src) + slot.first, slot.count);
    backend.copy(flat(static_cast<char*>(dst) + slot.first, slot.pinned, slot.count), slot.stream());
  };
  runPipeline(backend, device, planFor(bytes, 1), start, [](const Slot&) {});
}

void stagedDownload(Backend& backend, int device, void* dst, const void* src, std::size_t bytes) {
  const auto start = [&](const Slot& slot) {
    backend.copy(flat(slot.pinned, static_cast<const char*>(src) + slot.first, slot.count), slot.stream());
  };
  const auto finish = [&](const Slot& slot) {
    std::memcpy(static_cast<char*>(dst) + slot.first, slot.pinned, slot.count);
  };
  runPipeline(backend, device, planFor(bytes, 1), start, finish);
}

void stagedTransform(Backend& backend, int device, const HostArrays& arrays, const QueueKernel& queueKernel) {
  const std::size_t inSize = arrays.inElementBytes;
  const std::size_t outSize = arrays.outElementBytes;
  if (arrays.count * (inSize + outSize) <= DirectBytes)
    return transformDirectly(backend, device, arrays, queueKernel);

  Plan plan = planFor(arrays.count, inSize + outSize);
  plan.deviceBytes = plan.pinnedBytes;
  const std::size_t outOffset = aligned(plan.chunk * inSize);
  const std::size_t mode = knob("K_MODE", 0);
  const auto start = [&](const Slot& slot) {
    std::memcpy(slot.pinned, static_cast<const char*>(arrays.in) + slot.first * inSize, slot.count * inSize);
    if (mode < 2) backend.copy(flat(slot.onDevice, slot.pinned, slot.count * inSize), slot.stream());
    queueKernel(mode < 2 ? slot.onDevice : slot.pinned, (mode ? slot.pinned : slot.onDevice) + outOffset,
                slot.count, slot.stream());
    if (!mode)
      backend.copy(flat(slot.pinned + outOffset, slot.onDevice + outOffset, slot.count * outSize),
                   slot.stream());
  };
  const auto finish = [&](const Slot& slot) {
    std::memcpy(static_cast<char*>(arrays.out) + slot.first * outSize, slot.pinned + outOffset,
                slot.count * outSize);
  };
  runPipeline(backend, device, plan, start, finish);
}

void destroyIdleStagingStreams(Backend& backend) {
  const Lock lock(Guarded::Staging);
  for (std::vector<Stream>& idle = immortal<IdleStreams>().streams; !idle.empty(); idle.pop_back()) {
    const DeviceScope scope(backend, idle.back().device);
    backend.destroyStream(idle.back().native);
  }
}

}  // namespace gpurt::core
