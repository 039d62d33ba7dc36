// The stand-in's allocations, copies and fills.
#include <hip/hip_version.h>

#include <cstdint>
#include <cstring>
#include <iterator>

#include "runtime.hpp"

namespace fake {
namespace {

// The device knows a registered array by an address with this bit set, which no host could read.
constexpr std::uintptr_t AliasBit = std::uintptr_t{1} << 60;
bool registersInPlace = false;

char* onHost(const void* address) {
  return reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(address) & ~AliasBit);
}

const Object* holderOf(const void* address) {
  const auto after = state.objects.upper_bound(onHost(address));
  if (after == state.objects.begin()) return nullptr;
  const auto& [start, object] = *std::prev(after);
  return onHost(address) < static_cast<const char*>(start) + object.bytes ? &object : nullptr;
}

Kind kindOf(const void* address) {
  return holderOf(address) != nullptr ? holderOf(address)->kind : Kind::Pageable;
}

void* onDevice(const void* address) {
  const bool hasAlias = kindOf(address) == Kind::Registered && !registersInPlace;
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) | (hasAlias ? AliasBit : 0));
}

// The vendors refuse a range that starts in their memory and leaves it.
void requireRange(const void* start, std::size_t bytes) {
  require(start != nullptr);
  require(holderOf(start) == nullptr || holderOf(start) == holderOf(onHost(start) + bytes - 1));
}

void* allocate(Kind kind, std::size_t bytes) {
  require(bytes <= DeviceBytes - (kind == Kind::Device ? deviceBytesInUse() : 0), hipErrorOutOfMemory);
  return bytes != 0 ? create(kind, bytes) : nullptr;
}

// HIP's two frees take each other's memory.
void release(void* block) {
  refuseInStrictCapture();
  if (block == nullptr) return;
  require(state.objects.count(block) != 0 && kindOf(block) != Kind::Registered);
  state.timeline.reach(state.timeline.endOfDevice(ownerOf(block)));
  destroy(block);
}

void copyRows(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t rows,
              void* stream) {
  if (width == 0 || rows == 0) return;
  require(width <= dstPitch && width <= srcPitch, hipErrorInvalidPitchValue);
  requireRange(dst, dstPitch * (rows - 1) + width);
  requireRange(src, srcPitch * (rows - 1) + width);
  const char* from = onHost(src);
  // A pageable source is read before the call returns, and a pageable target is written.
  const auto early = kindOf(src) == Kind::Pageable
                         ? std::make_shared<std::vector<char>>(from, from + srcPitch * (rows - 1) + width)
                         : nullptr;
  add(stream, [=] {
    for (size_t row = 0; row < rows; ++row)
      std::memcpy(onHost(dst) + row * dstPitch, (early ? early->data() : from) + row * srcPitch, width);
  });
  if (kindOf(dst) == Kind::Pageable) state.timeline.reach(state.timeline.endOf(queueOf(stream)));
}

}  // namespace

std::size_t deviceBytesInUse() {
  std::size_t bytes = 0;
  for (const auto& [address, object] : state.objects)
    bytes += object.device == currentDevice() && object.kind == Kind::Device ? object.bytes : 0;
  return bytes;
}

int ownerOf(const void* address) {
  require(holderOf(address) != nullptr);
  return holderOf(address)->device;
}

Work copying(void* dst, const void* src, std::size_t bytes) {
  requireRange(dst, bytes);
  requireRange(src, bytes);
  return [=] { std::memcpy(onHost(dst), onHost(src), bytes); };
}

Work filling(void* dst, int value, std::size_t bytes) {
  require(kindOf(dst) != Kind::Pageable);
  requireRange(dst, bytes);
  return [=] { std::memset(onHost(dst), value, bytes); };
}

void registerInPlace(bool inPlace) { registersInPlace = inPlace; }

bool isCoherent(const void* address) {
  return locked([&] {
    if (kindOf(address) != Kind::Pinned) return false;
    const unsigned flags = holderOf(address)->flags;
    const bool asked = flags == 0 || (flags & (hipHostMallocMapped | hipHostMallocCoherent)) != 0;
    return asked && (flags & hipHostMallocNonCoherent) == 0;
  });
}

extern "C" {

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return call(__func__, [&] {
    *total = DeviceBytes;
    *free = DeviceBytes - deviceBytesInUse();
  });
}

hipError_t hipMalloc(void** block, size_t bytes) {
  return call(__func__, [&] {
    refuseInStrictCapture();
    *block = allocate(Kind::Device, bytes);
  });
}

hipError_t hipMallocManaged(void** block, size_t bytes, unsigned flags) {
  return call(__func__, [&] {
    require(bytes != 0 && (flags == hipMemAttachGlobal || flags == hipMemAttachHost));
    if (version() >= 700) refuseInStrictCapture();
    *block = allocate(Kind::Managed, bytes);
  });
}

hipError_t hipHostMalloc(void** block, size_t bytes, unsigned flags) {
  return call(__func__, [&] {
    refuseInStrictCapture();
    *block = allocate(Kind::Pinned, bytes);
    if (*block != nullptr) use(*block).flags = flags;
  });
}

hipError_t hipFree(void* block) {
  return call(__func__, [&] { release(block); });
}

hipError_t hipHostFree(void* block) {
  return call(__func__, [&] { release(block); });
}

hipError_t hipHostRegister(void* array, size_t bytes, unsigned) {
  return call(__func__, [&] {
    refuseInStrictCapture();
    require(array != nullptr && bytes != 0);
    state.objects[array] = {currentDevice(), Kind::Registered, bytes};
  });
}

hipError_t hipHostUnregister(void* array) {
  return call(__func__, [&] {
    require(array != nullptr);
    require(kindOf(array) == Kind::Registered, hipErrorHostMemoryNotRegistered);
    state.timeline.reach(state.timeline.endOfDevice(ownerOf(array)));
    state.objects.erase(array);
  });
}

hipError_t hipHostGetDevicePointer(void** mapped, void* array, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0 && kindOf(array) != Kind::Pageable);
    *mapped = onDevice(array);
  });
}

// The struct and its values are those of the headers, whichever version is acted.
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* address) {
  return call(__func__, [&] {
    const Kind kind = kindOf(address);
    *attributes = {};
#if HIP_VERSION_MAJOR >= 6
    require(address != nullptr || version() >= 700);
    hipMemoryType& type = attributes->type;
    constexpr hipMemoryType Managed = hipMemoryTypeManaged;
    type = hipMemoryTypeUnregistered;
    attributes->device = hipInvalidDeviceId;
    if (kind == Kind::Pageable) return;
#else
    require(kind != Kind::Pageable);
    hipMemoryType& type = attributes->memoryType;
    constexpr hipMemoryType Managed = hipMemoryTypeHost;
#endif
    type = kind == Kind::Managed ? Managed : kind == Kind::Device ? hipMemoryTypeDevice : hipMemoryTypeHost;
    attributes->isManaged = kind == Kind::Managed ? 1 : 0;
    attributes->device = ownerOf(address);
    attributes->hostPointer = kind != Kind::Device ? onHost(address) : nullptr;
    attributes->devicePointer = onDevice(address);
  });
}

hipError_t hipMemPrefetchAsync(const void* start, size_t bytes, int device, hipStream_t stream) {
  return call(__func__, [&] {
    require(bytes != 0);
    requireRange(start, bytes);
    require(device >= hipCpuDeviceId && device < DeviceCount, hipErrorInvalidDevice);
    require(kindOf(start) != Kind::Pageable, hipErrorNotSupported);
    add(stream, [] {});
  });
}

hipError_t hipMemsetAsync(void* dst, int value, size_t bytes, hipStream_t stream) {
  return call(__func__, [&] {
    if (bytes != 0) add(stream, filling(dst, value, bytes));
  });
}

hipError_t hipMemcpyAsync(void* dst, const void* src, size_t bytes, hipMemcpyKind, hipStream_t stream) {
  return call(__func__, [&] { copyRows(dst, bytes, src, bytes, bytes, 1, stream); });
}

hipError_t hipMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t rows, hipMemcpyKind, hipStream_t stream) {
  return call(__func__, [&] { copyRows(dst, dpitch, src, spitch, width, rows, stream); });
}

}  // extern "C"
}  // namespace fake
