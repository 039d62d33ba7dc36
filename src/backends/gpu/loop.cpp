#include "backends/gpu/loop.hpp"

#include <algorithm>
#include <future>
#include <gpurt/detail/portable/walk.hpp>

#include "backends/call_sites.hpp"
#include "base/clock.hpp"

namespace gpurt::core {
namespace {

// Keeps a grid under HIP's 2^32 threads, and lets kernels count in 32 bits.
constexpr std::uint64_t LargestLaunch = std::uint64_t{1} << 31;

// A cheap functor gets several indices per thread, because starting blocks would otherwise be the bottleneck.
// An expensive one gets one, which balances the load. Its registers give the first guess, and the time of a
// large call a better one.
constexpr std::uint32_t LightRegisters = 40;
// Several indices, and the addresses that are made of them, take registers without being work.
constexpr std::uint32_t LightRegistersOverBoxes = 64;
constexpr std::uint32_t LightLocalBytes = 64;
constexpr double LightNanosPerIndexAndMultiprocessor = 6;
constexpr std::uint64_t LaunchNanos = 30000;
constexpr int SlowCallsBetweenTimings = 16;

// The same on every GPU, so that a reduction has the same kernel on each.
constexpr std::uint64_t FewValues = 65536;

// A fault sets no flag, and beside a longer loop the vendor's slower wait does not count.
constexpr std::uint64_t LongestWatchNanos = 500000;
// Only the vendor's own wait prints what kernels have printed, so the flag may not replace all of them.
constexpr unsigned SignalsBetweenWaits = 128;

constexpr auto Relaxed = std::memory_order_relaxed;

const gpurt_abi_variant& variantOf(const Loop& loop) {
  const gpurt_abi_variant& variant = loop.described->variants[loop.variant];
  if (variant.launch == nullptr) fail(GPURT_ERROR_INVALID_VALUE, "the loop has no code for a GPU");
  return variant;
}

class GpuLoop {
 public:
  GpuLoop(const Gpu& gpu, const Loop& loop, const LoopTarget& target)
      : gpu_(gpu),
        loop_(loop),
        described_(*loop.described),
        target_(target),
        variant_(variantOf(loop)),
        site_(callSite(described_, variant_.launch, target.device).onGpu) {}

  Progress run() const {
    inspectOnce();
    // A reduction has a light and a heavy kernel, in which the compiler may have fused its functor's
    // arithmetic differently. Its bits must not depend on a clock, so it learns nothing. Teams have no
    // choice.
    const bool learns = target_.waits && !has(GPURT_ABI_LOOP_HOST_ARRAYS) &&
                        described_.reduce_range == nullptr && described_.team_size == 0 &&
                        waves(described_.count) >= 2;
    // A long wait says nothing about this loop unless its predecessors had finished.
    const bool timedAlone = learns && site_.slowCallsUntilTimed.load(Relaxed) <= 0;
    if (timedAlone) gpu_.streams.synchronize(target_.stream);
    std::uint32_t* flag = target_.waits ? usableFlag() : nullptr;
    queue(flag);
    if (!target_.waits) return Progress::Queued;
    if (target_.holder != nullptr) target_.holder->letGo();
    const std::uint64_t start = roughNanos();
    const Progress progress = wait(flag);
    if (learns) learn(roughNanos() - start, timedAlone);
    return progress;
  }

 private:
  bool has(gpurt_abi_loop_flags flag) const noexcept { return (described_.flags & flag) != 0; }

  // How many times `count` threads would fill the device.
  std::uint64_t waves(std::uint64_t count) const noexcept {
    const gpurt_device_properties& device = gpu_.facts.properties;
    return count / static_cast<std::uint64_t>(device.multiprocessors * device.threads_per_multiprocessor);
  }

  void inspectOnce() const {
    if (variant_.inspect == nullptr || site_.inspected.load(std::memory_order_acquire)) return;
    gpurt_abi_kernel_traits traits{};
    traits.size = sizeof traits;
    raiseIfFailed(variant_.inspect(&described_, &traits));
    site_.canOverlap = traits.can_overlap != 0;
    const std::uint32_t most = has(GPURT_ABI_LOOP_OVER_BOXES) ? LightRegistersOverBoxes : LightRegisters;
    site_.light = site_.hasFewRegisters = traits.registers <= most && traits.local_bytes <= LightLocalBytes;
    // printf passes its arguments in local memory, and leaves no other sign.
    site_.mayPrint = traits.local_bytes != 0;
    site_.inspected = true;
  }

  // Watching a flag ends a short wait sooner than the vendor would.
  std::uint32_t* usableFlag() const noexcept {
    // Where pages do not migrate, only the vendor's wait hands managed memory back to the host.
    const bool flagSuffices = gpu_.facts.migratesPages && gpu_.facts.fenceReachesHost;
    if (!has(GPURT_ABI_LOOP_SIGNALS) || !flagSuffices || site_.mayPrint.load(Relaxed)) return nullptr;
    return site_.signals.fetch_add(1, Relaxed) % SignalsBetweenWaits != 0 ? loop_.flag : nullptr;
  }

  void record(void* event) const {
    if (event != nullptr) gpu_.streams.recordEvent(event, target_.stream);
  }

  // Whether so many threads leave most of the device free.
  bool isSmall(std::uint64_t threads) const noexcept { return waves(4 * threads) == 0; }

  // A thread of a light reduction takes its values one after the other. That pays if the device is full, or
  // if a single block then does it all.
  bool runsAsLight() const noexcept {
    if (!site_.light.load(Relaxed)) return false;
    const std::uint64_t oneBlock = std::uint64_t{variant_.block_size} * variant_.items_per_thread;
    return described_.reduce_range == nullptr || described_.count <= oneBlock || described_.count > FewValues;
  }

  void queue(std::uint32_t* flag) const {
    try {
      record(target_.startEvent);
      record(loop_.startEvent);
      has(GPURT_ABI_LOOP_FRESH_THREAD) ? launchFromFreshThread(flag) : launchParts(flag);
      record(loop_.stopEvent);
      record(target_.stopEvent);
    } catch (const Failure&) {
      // Earlier parts may still be running, and using memory that the caller is about to free.
      attempt([&] { gpu_.streams.synchronize(target_.stream); });
      throw;
    }
  }

  void launchFromFreshThread(std::uint32_t* flag) const {
    // Each thread then has a stream of its own, and only waits can order the two.
    const bool perThread = gpu_.streams.identify(target_.stream).perThread;
    if (perThread) gpu_.streams.synchronize(target_.stream);
    std::async(std::launch::async, [&] {
      const DeviceScope scope(gpu_.devices, target_.device);
      launchParts(flag);
      if (perThread) gpu_.streams.synchronize(target_.stream);
    }).get();
  }

  void launchParts(std::uint32_t* flag) const {
    gpurt_abi_launch part{};
    part.size = sizeof part;
    part.overlap = site_.canOverlap.load(Relaxed) ? 1 : 0;
    part.light = runsAsLight() ? 1 : 0;
    part.large_and_lean = site_.hasFewRegisters.load(Relaxed) && waves(described_.count) >= 2 ? 1 : 0;
    part.native_stream = target_.stream;
    part.result = loop_.result;
    part.done = flag;
    part.scratch_owner = target_.scratchOwner;
    const std::uint64_t mostItems = part.light != 0 ? std::max(1U, variant_.items_per_thread) : 1;
    const std::uint64_t threadsEach = std::max<std::uint64_t>(1, described_.team_size);
    if (target_.holder != nullptr) {
      const std::uint64_t threads =
          described_.count * threadsEach / (described_.reduce_range != nullptr ? mostItems : 1);
      part.holder = target_.holder;
      part.trail = target_.trail | (isSmall(threads) ? detail::TrailAdmitsNext : 0);
    }
    // A team of one may have a block to itself, and a grid has fewer than 2^31 blocks.
    const std::uint64_t largest = described_.team_size != 0 ? LargestLaunch / 2 / threadsEach : LargestLaunch;
    const std::uint64_t step = has(GPURT_ABI_LOOP_WHOLE) ? described_.count : largest;
    for (; part.first < described_.count; part.first += step) {
      part.count = std::min(step, described_.count - part.first);
      part.in = static_cast<const char*>(described_.in) + part.first * described_.in_element_bytes;
      part.out = static_cast<char*>(described_.out) + part.first * described_.out_element_bytes;
      // The chunks of a pipeline fill the device between them.
      const std::uint64_t items = has(GPURT_ABI_LOOP_HOST_ARRAYS) ? mostItems : waves(part.count);
      part.items_per_thread = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(items, 1, mostItems));
      raiseIfFailed(variant_.launch(&described_, &part));
    }
  }

  Progress wait(const std::uint32_t* flag) const {
    const auto isSet = [flag] { return __atomic_load_n(flag, __ATOMIC_ACQUIRE) != 0; };
    if (flag != nullptr && holdsWithin(LongestWatchNanos, isSet)) return Progress::Signalled;
    gpu_.streams.synchronize(target_.stream);
    return Progress::Finished;
  }

  void learn(std::uint64_t nanos, bool timedAlone) const noexcept {
    const double indicesEach = static_cast<double>(described_.count) / gpu_.facts.properties.multiprocessors;
    const bool quick =
        static_cast<double>(nanos) < double{LaunchNanos} + LightNanosPerIndexAndMultiprocessor * indicesEach;
    if (quick || timedAlone) site_.light.store(quick, Relaxed);
    if (timedAlone) {
      site_.slowCallsUntilTimed.store(SlowCallsBetweenTimings, Relaxed);
    } else if (quick) {
      site_.slowCallsUntilTimed.store(1, Relaxed);
    } else {
      site_.slowCallsUntilTimed.fetch_sub(1, Relaxed);
    }
  }

  const Gpu& gpu_;
  const Loop& loop_;
  const gpurt_abi_loop& described_;
  const LoopTarget& target_;
  const gpurt_abi_variant& variant_;
  CallSite::OnGpu& site_;
};

}  // namespace

Progress runOnGpu(const Gpu& gpu, const Loop& loop, const LoopTarget& target) {
  return GpuLoop(gpu, loop, target).run();
}

}  // namespace gpurt::core
