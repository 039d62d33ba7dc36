#pragma once

#include <algorithm>
#include <atomic>

#include "backends/gpu/devices.hpp"
#include "backends/interface/memory.hpp"

namespace gpurt::core {

template <class Vendor>
class GpuMemory final : public Memory {
 public:
  explicit GpuMemory(GpuDevices<Vendor>& runtime) : runtime_(runtime) {}

  void* allocate(MemoryKind kind, std::size_t bytes) override {
    void* pointer = nullptr;
    if (kind == MemoryKind::Device) {
      GPURT_VENDOR_CALL(Malloc, &pointer, bytes);
    } else if (kind == MemoryKind::Managed) {
      GPURT_VENDOR_CALL(MallocManaged, &pointer, bytes, AttachGlobal);
    } else {
      GPURT_VENDOR_CALL(HostAlloc, &pointer, bytes, Portable | Mapped);
    }
    if (!hasAllocated_.exchange(true)) noteGpuStarted();
    if (reinterpret_cast<std::uintptr_t>(pointer) % BaseAlignment != 0) {
      release(kind, pointer);
      fail(GPURT_ERROR_NOT_SUPPORTED, "the runtime gave a block that is not aligned to 256 bytes");
    }
    return pointer;
  }

  void release(MemoryKind kind, void* pointer) override {
    if (kind == MemoryKind::Pinned) {
      GPURT_VENDOR_CALL(FreeHost, pointer);
    } else {
      GPURT_VENDOR_CALL(Free, pointer);
    }
  }

  void pin(void* pointer, std::size_t bytes) override {
    GPURT_VENDOR_CALL(HostRegister, pointer, bytes, Portable | Mapped);
  }
  void unpin(void* pointer) override { GPURT_VENDOR_CALL(HostUnregister, pointer); }

  Location locate(const void* pointer) override {
    Location location;
    GPURT_VENDOR_CALL(locate, pointer, &location);
    return location;
  }

  bool isAcrossBus() const noexcept override { return true; }

  std::size_t defaultCacheBytes(int device) override {
    constexpr std::size_t MostBytes = 1024 * Mebibyte;
    constexpr std::size_t ShareOfCard = 32;
    return std::min<std::size_t>(MostBytes, runtime_.factsOf(device).properties.total_bytes / ShareOfCard);
  }

 private:
  // Flags with the same values in both runtimes.
  static constexpr unsigned Portable = 1, Mapped = 2, AttachGlobal = 1;

  GpuDevices<Vendor>& runtime_;
  std::atomic<bool> hasAllocated_{false};
};

}  // namespace gpurt::core
