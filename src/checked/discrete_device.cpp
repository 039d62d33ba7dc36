#include "checked/discrete_device.hpp"

#include "base/process.hpp"
#include "checked/device_copies.hpp"
#include "checked/device_loops.hpp"
#include "checked/faults.hpp"
#include "checked/guard_pages.hpp"
#include "checked/held_streams.hpp"
#include "checked/signals.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

class HoldingDevices final : public Devices {
 public:
  void synchronize() override { heldStreams().synchronize(nullptr); }

  void requireUsable() const override { host_.requireUsable(); }
  bool abandoned() const noexcept override { return host_.abandoned(); }
  [[noreturn]] void failWithStatus(int status, const char* call) override {
    host_.failWithStatus(status, call);
    __builtin_unreachable();
  }
  int count() const noexcept override { return host_.count(); }
  int gpuCount() const noexcept override { return host_.gpuCount(); }
  gpurt_device_properties describe(int device) override { return host_.describe(device); }
  int current() override { return host_.current(); }
  void makeCurrent(int device) override { host_.makeCurrent(device); }
  int enter(int device) override { return host_.enter(device); }
  void leave(int device, int restore) noexcept override { host_.leave(device, restore); }
  std::size_t freeBytes() override { return host_.freeBytes(); }

 private:
  Devices& host_ = hostBackend().devices;
};

class GuardPageMemory final : public Memory {
 public:
  void* allocate(MemoryKind kind, std::size_t bytes) override { return allocateBetweenGuards(kind, bytes); }
  void release(MemoryKind /*kind*/, void* pointer) override { releaseBetweenGuards(pointer); }
  void pin(void* pointer, std::size_t bytes) override { host_.pin(pointer, bytes); }
  void unpin(void* pointer) override { host_.unpin(pointer); }
  void label(const void* address, const char* text) override { labelBetweenGuards(address, text); }
  Location locate(const void* pointer) override { return host_.locate(pointer); }
  std::string describeFreed(const void* address) override {
    const std::optional<GuardedBlock> block = blockAround(reinterpret_cast<std::uintptr_t>(address));
    return block && !block->allocation.live ? block->allocation.description() : "";
  }
  bool loopsMayReachUnknown() const noexcept override { return false; }
  bool isAcrossBus() const noexcept override { return host_.isAcrossBus(); }
  // Every block must have guards of its own.
  bool allowsCaching() const noexcept override { return false; }
  std::size_t defaultCacheBytes(int device) override { return host_.defaultCacheBytes(device); }

 private:
  Memory& host_ = hostBackend().memory;
};

// A free reaches no back end, so this observes them.
class HoldingWork final : public Work, public Observer {
 public:
  HoldingWork() { addObserver(*this); }

  Progress runLoop(const Loop& loop, const LoopTarget& target) override {
    return queueOnDevice(loop, target);
  }
  void copy(const Rows& rows, void* stream) override { queueOnDevice(rows, stream); }
  void fill(const Fill& fill, void* stream) override { queueOnDevice(fill, stream); }
  void beforeSubmit(Command& command) override {
    if (const Free* free = std::get_if<Free>(&command.action))
      queueFreeOnDevice(free->block, command.stream.native);
  }

  void prefetch(const Prefetch& prefetch, void* /*stream*/) override { host_.prefetch(prefetch, nullptr); }
  bool runsAnyCompilersLoops() const noexcept override { return host_.runsAnyCompilersLoops(); }
  bool usesLaunchSettings() const noexcept override { return host_.usesLaunchSettings(); }

 private:
  Work& host_ = hostBackend().work;
};

struct Parts {
  Parts() { setSignalHandler(onSignal); }

  Backend& host = hostBackend();
  HoldingDevices devices;
  GuardPageMemory memory;
  HoldingWork work;
  Backend backend{host.id, devices, memory, heldStreams(), work, host.modules};
};

}  // namespace

Backend& discreteHostBackend() { return immortal<Parts>().backend; }

}  // namespace gpurt::core
