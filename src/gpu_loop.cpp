// Loops on a GPU. The library decides how to launch; the application's own code does the launching.
#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

#include "call_sites.hpp"
#include "checked/checked.hpp"
#include "devices.hpp"
#include "loop.hpp"
#include "memory.hpp"
#include "staging.hpp"
#include "streams.hpp"
#include "tuning.hpp"

namespace gpurt::core {
namespace {

// Keeps a grid under HIP's 2^32 threads, and lets kernels count in 32 bits.
constexpr std::uint64_t LargestLaunch = std::uint64_t{1} << 31;

// With one index a thread, a light functor is bound by how fast blocks start, so it gets several. A heavy one
// would only lose balance. Its registers give the first guess, and the time of each large call a better one.
constexpr std::uint32_t LightRegisters = 40;
constexpr std::uint32_t LightLocalBytes = 64;
constexpr double LightNanosPerIndexAndMultiprocessor = 6;
constexpr double LaunchNanos = 30000;

void raiseIfFailed(gpurt_error error) {
  if (error != GPURT_SUCCESS) throw Failure(error, lastErrorDetail());
}

class ProfilerRange {
 public:
  ProfilerRange(Backend& backend, const gpurt_abi_loop& loop) : backend_(backend) {
    if (backend.profiled()) backend.pushRange(nameOf(loop).c_str());
  }
  ~ProfilerRange() {
    if (backend_.profiled()) backend_.popRange();
  }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;

 private:
  Backend& backend_;
};

class DeviceScratch {
 public:
  explicit DeviceScratch(const Stream& stream) : stream_(stream) {}
  ~DeviceScratch() {
    for (void* block : blocks_) attempt([&] { releaseInOrder(stream_, block); });
  }
  DeviceScratch(const DeviceScratch&) = delete;
  DeviceScratch& operator=(const DeviceScratch&) = delete;

  void* add(std::size_t bytes) {
    blocks_.push_back(nullptr);
    return blocks_.back() = allocateInOrder(stream_, bytes);
  }

 private:
  const Stream& stream_;
  std::vector<void*> blocks_;
};

// Mapped memory for a loop's result. Watching a flag beside it ends a short wait sooner than the driver
// would.
class Result {
 public:
  Result(Backend& backend, const gpurt_abi_loop& loop, int device)
      : loop_(loop), memory_(device, loop.result_bytes != 0 ? BaseAlignment + loop.result_bytes : 0) {
    // Elsewhere, only the driver's wait hands managed memory back to the host.
    if (memory_.data() != nullptr && (loop.flags & GPURT_ABI_LOOP_SIGNALS) != 0 &&
        backend.migratesPages(device)) {
      flag_ = new (memory_.data()) std::uint32_t{0};
    }
  }

  void* value() const noexcept {
    return memory_.data() != nullptr ? memory_.data() + BaseAlignment : nullptr;
  }
  std::uint32_t* flag() const noexcept { return flag_; }

  // The flag vouches only for frees that came before the launch.
  FreeTicket freedBefore() const noexcept { return freedBefore_; }

  bool arrivesSoon() const noexcept {
    if (flag_ == nullptr) return false;
    for (const std::uint64_t start = roughNanos(); static_cast<double>(roughNanos() - start) < LaunchNanos;) {
      if (__atomic_load_n(flag_, __ATOMIC_ACQUIRE) != 0) return true;
    }
    return false;
  }

  void deliver() const noexcept {
    if (value() != nullptr) std::memcpy(loop_.result, value(), loop_.result_bytes);
  }

 private:
  const gpurt_abi_loop& loop_;
  MappedScratch memory_;
  std::uint32_t* flag_ = nullptr;
  FreeTicket freedBefore_ = lastFreeTicket();
};

class Launcher {
 public:
  Launcher(const gpurt_abi_loop& loop, const gpurt_abi_variant& variant, const gpurt_device_properties& gpu,
           int device)
      : loop_(loop), variant_(variant), gpu_(gpu), site_(callSite(loop, variant.launch, device)) {
    if (variant.inspect == nullptr || site_.inspected.load(std::memory_order_acquire)) return;
    gpurt_abi_kernel_traits traits{sizeof traits, 0, 0, 0};
    raiseIfFailed(variant.inspect(&loop, &traits));
    site_.canOverlap = traits.can_overlap != 0;
    site_.light = traits.registers <= LightRegisters && traits.local_bytes <= LightLocalBytes;
    site_.inspected = true;
  }

  void queue(gpurt_abi_launch launch) const {
    launch.size = sizeof launch;
    launch.overlap = site_.canOverlap.load(std::memory_order_relaxed) ? 1 : 0;
    launch.light = site_.light.load(std::memory_order_relaxed) ? 1 : 0;
    const std::uint64_t mostItems = launch.light != 0 ? variant_.items_per_thread : 1;
    // The chunks of a pipeline fill the device between them.
    const std::uint64_t fills =
        (loop_.flags & GPURT_ABI_LOOP_HOST_ARRAYS) != 0 ? mostItems : waves(launch.count);
    launch.items_per_thread =
        static_cast<std::uint32_t>(std::max<std::uint64_t>(1, std::min(fills, mostItems)));
    raiseIfFailed(variant_.launch(&loop_, &launch));
  }

  void queueAll(const Stream& stream, const Result& result) const {
    DeviceScratch scratch(stream);
    const std::uint64_t step = (loop_.flags & GPURT_ABI_LOOP_WHOLE) != 0 ? loop_.count : LargestLaunch;
    for (std::uint64_t first = 0; first < loop_.count; first += step) {
      gpurt_abi_launch launch{};
      launch.native_stream = stream.native;
      launch.first = first;
      launch.count = std::min(step, loop_.count - first);
      launch.in = static_cast<const char*>(loop_.in) + first * loop_.in_element_bytes;
      launch.out = static_cast<char*>(loop_.out) + first * loop_.out_element_bytes;
      launch.result = result.value();
      launch.done = result.flag();
      launch.scratch_owner = &scratch;
      queue(launch);
    }
  }

  void waitAndLearn(Backend& backend, const Stream& stream, const Result& result) const {
    const std::uint64_t start = roughNanos();
    result.arrivesSoon() ? settleFrees(stream.device, stream.id, result.freedBefore())
                         : waitForStream(backend, stream);
    if (waves(loop_.count) < 2) return;
    const double lightNanos = LaunchNanos + LightNanosPerIndexAndMultiprocessor *
                                                static_cast<double>(loop_.count) / gpu_.multiprocessors;
    site_.light.store(static_cast<double>(roughNanos() - start) < lightNanos, std::memory_order_relaxed);
  }

 private:
  // How many times `count` threads would fill the device.
  std::uint64_t waves(std::uint64_t count) const noexcept {
    return count / static_cast<std::uint64_t>(gpu_.multiprocessors * gpu_.threads_per_multiprocessor);
  }

  const gpurt_abi_loop& loop_;
  const gpurt_abi_variant& variant_;
  const gpurt_device_properties& gpu_;
  CallSite& site_;
};

}  // namespace

void runOnGpu(Backend& backend, const gpurt_abi_loop& loop) {
  const Stream stream = streamOrDefault(backend, loop.stream);
  const DeviceScope scope(backend, stream.device);
  const ProfilerRange range(backend, loop);
  TuningTrial trial(backend, loop, stream);
  const Launcher launcher(loop, trial.variant(), describeDevice(backend, stream.device), stream.device);

  if ((loop.flags & GPURT_ABI_LOOP_HOST_ARRAYS) != 0) {
    if (!stream.isDefault()) waitForStream(backend, stream);
    trial.start();
    stagedTransform(
        backend, stream.device,
        {loop.in, loop.in_element_bytes, loop.out, loop.out_element_bytes, loop.count},
        [&](const void* in, void* out, std::size_t count, void* nativeStream) {
          launcher.queue({0, 0, 0, 0, nativeStream, 0, count, in, out, nullptr, nullptr, nullptr});
        });
    return trial.stop();
  }

  const Result result(backend, loop, stream.device);
  trial.start();
  try {
    launcher.queueAll(stream, result);
    trial.stop();
    if (stream.isDefault() || loop.result_bytes != 0 || checked())
      launcher.waitAndLearn(backend, stream, result);
  } catch (const Failure&) {
    // Earlier parts may still be running, and using memory that the caller is about to free.
    attempt([&] { backend.synchronizeStream(stream.native); });
    throw;
  }
  result.deliver();
}

void* allocateLaunchScratch(const gpurt_abi_launch& launch, std::size_t bytes) {
  return required(static_cast<DeviceScratch*>(launch.scratch_owner), "launch->scratch_owner").add(bytes);
}

}  // namespace gpurt::core
