#include "checked/discrete_device.hpp"

#include "backends/host/loop.hpp"
#include "base/environment.hpp"
#include "base/process.hpp"
#include "checked/guard_pages.hpp"

namespace gpurt::core {
namespace {

// A bijection on [0, count): mixes the bits of the enclosing power of two until the result is in range.
class Shuffle {
 public:
  explicit Shuffle(std::uint64_t count) : count_(count), bits_(64 - __builtin_clzll(count | 3)) {
    static const std::uint64_t chosen = environmentNumber("GPURT_CHECKED_SEED", UINT64_MAX).value_or(1);
    seed_ = (chosen + 1) * Odd >> 7;
  }

  std::uint64_t operator()(std::uint64_t index) const noexcept {
    do {
      for (int round = 0; round < 3; ++round) {
        index = (index + (seed_ >> 8 * round)) * Odd & ~std::uint64_t{0} >> (64 - bits_);
        index ^= index >> bits_ / 2;
      }
    } while (index >= count_);
    return index;
  }

 private:
  static constexpr std::uint64_t Odd = 0x9e3779b97f4a7c15;
  std::uint64_t count_;
  int bits_;
  std::uint64_t seed_;
};

void shareShuffled(CallSite::OnHost& site, const Pieces& pieces) {
  const Shuffle shuffle(pieces.count);
  const auto runShuffled = [&](std::uint64_t begin, std::uint64_t end) {
    for (; begin < end; ++begin) {
      const std::uint64_t piece = shuffle(begin);
      if (!pieces.run(piece, piece + 1)) return false;
    }
    return true;
  };
  shareAmongThreads(site, {pieces.count, pieces.indicesEach, runShuffled});
}

class GuardPageMemory final : public Memory {
 public:
  void* allocate(MemoryKind kind, std::size_t bytes) override { return allocateBetweenGuards(kind, bytes); }
  void release(MemoryKind /*kind*/, void* pointer) override { releaseBetweenGuards(pointer); }
  void pin(void* pointer, std::size_t bytes) override { host_.pin(pointer, bytes); }
  void unpin(void* pointer) override { host_.unpin(pointer); }
  void label(const void* address, const char* text) override { labelBetweenGuards(address, text); }
  Location locate(const void* pointer) override { return host_.locate(pointer); }
  bool loopsMayReachUnknown() const noexcept override { return false; }
  bool isAcrossBus() const noexcept override { return host_.isAcrossBus(); }
  // Every block must have guards of its own.
  bool allowsCaching() const noexcept override { return false; }
  std::size_t defaultCacheBytes(int device) override { return host_.defaultCacheBytes(device); }

 private:
  Memory& host_ = hostBackend().memory;
};

// Device memory is open only while this works on it.
class CheckedWork final : public Work {
 public:
  Progress runLoop(const Loop& loop, const LoopTarget& /*target*/) override {
    const DeviceAccess access;
    runOnHost(loop, shareShuffled);
    requireCanariesIntact();
    return Progress::Finished;
  }

  void copy(const Rows& rows, void* stream) override {
    const DeviceAccess access;
    host_.copy(rows, stream);
  }

  void fill(const Fill& fill, void* stream) override {
    const DeviceAccess access;
    host_.fill(fill, stream);
  }

  void prefetch(const Prefetch& prefetch, void* stream) override { host_.prefetch(prefetch, stream); }
  bool runsAnyCompilersLoops() const noexcept override { return host_.runsAnyCompilersLoops(); }
  bool usesLaunchSettings() const noexcept override { return host_.usesLaunchSettings(); }

 private:
  Work& host_ = hostBackend().work;
};

struct Parts {
  Backend& host = hostBackend();
  GuardPageMemory memory;
  CheckedWork work;
  Backend backend{host.id, host.devices, memory, host.streams, work, host.modules};
};

}  // namespace

Backend& discreteHostBackend() { return immortal<Parts>().backend; }

}  // namespace gpurt::core
