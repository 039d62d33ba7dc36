#pragma once

#include <gpurt/abi.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpurt::core {

enum class MemoryKind : std::uint8_t {
  Host = GPURT_ABI_MEMORY_HOST,
  Device = GPURT_ABI_MEMORY_DEVICE,
  Managed = GPURT_ABI_MEMORY_MANAGED,
  Pinned = GPURT_ABI_MEMORY_PINNED,
  Mapped = GPURT_ABI_MEMORY_MAPPED,
  Registered,  // the application's array, pinned in place, which the device may know by another address
  Unknown
};

constexpr std::size_t BaseAlignment = 256;
constexpr std::size_t Mebibyte = std::size_t{1} << 20;
// The default bound on a cache that holds the host's memory.
constexpr std::size_t HostSideCacheBytes = 256 * Mebibyte;

constexpr std::size_t alignedUp(std::size_t bytes, std::size_t step = BaseAlignment) noexcept {
  return (bytes + step - 1) / step * step;
}

struct Location {
  MemoryKind kind = MemoryKind::Unknown;
  int device = 0;
};

// A back end's allocator.
class Memory {
 public:
  // Device, Managed or Pinned memory, or on the host back end Host memory, aligned to BaseAlignment. Pinned
  // memory is mapped too.
  virtual void* allocate(MemoryKind kind, std::size_t bytes) = 0;
  virtual void release(MemoryKind kind, void* pointer) = 0;
  virtual void pin(void* pointer, std::size_t bytes) = 0;
  virtual void unpin(void* pointer) = 0;
  // Offers the name of the block that holds `address`, for the back end's own reports.
  virtual void label(const void* /*address*/, const char* /*text*/) {}

  // For a pointer that gpurt did not allocate.
  virtual Location locate(const void* pointer) = 0;
  // Names the freed block that held the address, if the back end remembers one.
  virtual std::string describeFreed(const void* /*address*/) { return ""; }
  // Whether loops are given the benefit of the doubt where that kind is Unknown.
  virtual bool loopsMayReachUnknown() const noexcept { return true; }

  // Whether a bus lies between host and device, so that host arrays and results cross it in pinned memory.
  virtual bool isAcrossBus() const noexcept = 0;
  // False if every allocation must be a fresh block.
  virtual bool allowsCaching() const noexcept { return true; }
  virtual std::size_t defaultCacheBytes(int device) = 0;

 protected:
  ~Memory() = default;
};

}  // namespace gpurt::core
