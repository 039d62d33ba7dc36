#pragma once

#include "backends/gpu/devices.hpp"
#include "backends/gpu/loop.hpp"
#include "backends/interface/work.hpp"
#include "backends/markers.hpp"

namespace gpurt::core {

template <class Vendor>
class GpuWork final : public Work {
 public:
  GpuWork(GpuDevices<Vendor>& runtime, Streams& streams) : runtime_(runtime), streams_(streams) {}

  Progress runLoop(const Loop& loop, const LoopTarget& target) override {
    const LoopMarker marker(*loop.described);
    return runOnGpu({runtime_, streams_, runtime_.factsOf(target.device)}, loop, target);
  }

  void copy(const Rows& rows, void* stream) override {
    // Pitches are limited to 2^31 - 1. Rows that far apart are few, so they go one by one.
    constexpr std::size_t LargestPitch = 0x7fffffff;
    if (rows.count > 1 && rows.dstPitch <= LargestPitch && rows.srcPitch <= LargestPitch) {
      GPURT_VENDOR_CALL(Memcpy2DAsync, rows.dst, rows.dstPitch, rows.src, rows.srcPitch, rows.width,
                        rows.count, Vendor::InferDirection, native(stream));
      return;
    }
    for (std::size_t row = 0; row < rows.count; ++row) {
      GPURT_VENDOR_CALL(MemcpyAsync, static_cast<char*>(rows.dst) + row * rows.dstPitch,
                        static_cast<const char*>(rows.src) + row * rows.srcPitch, rows.width,
                        Vendor::InferDirection, native(stream));
    }
  }

  void fill(const Fill& fill, void* stream) override {
    void* dst = fill.dst;
    // The device may know an array that was pinned in place by another address.
    if (fill.kind == MemoryKind::Registered) GPURT_VENDOR_CALL(HostGetDevicePointer, &dst, fill.dst, 0);
    GPURT_VENDOR_CALL(MemsetAsync, dst, fill.value, fill.bytes, native(stream));
  }

  void prefetch(const Prefetch& prefetch, void* stream) override {
    const int gpu = prefetch.device == GPURT_CPU_DEVICE ? runtime_.current() : prefetch.device;
    if (!runtime_.factsOf(gpu).migratesPages) return;
    const auto result =
        runtime_.vendor.MemPrefetchAsync(prefetch.pointer, prefetch.bytes, prefetch.device, native(stream));
    if (result != status::NotSupported) return runtime_.check(result, "MemPrefetchAsync");
    static_cast<void>(runtime_.vendor.GetLastError());
  }

  bool runsAnyCompilersLoops() const noexcept override { return false; }
  bool usesLaunchSettings() const noexcept override { return true; }

 private:
  static auto native(void* stream) noexcept { return static_cast<typename Vendor::Stream>(stream); }

  GpuDevices<Vendor>& runtime_;
  Streams& streams_;
};

}  // namespace gpurt::core
