#include "memory/copy.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "memory/pointers.hpp"
#include "memory/staging.hpp"
#include "queue/profiled.hpp"
#include "queue/progress.hpp"
#include "queue/streams.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

std::uintptr_t addressOf(const void* pointer) noexcept { return reinterpret_cast<std::uintptr_t>(pointer); }

// One side of an operation, known to stay inside its allocation.
class Side {
 public:
  Side(Backend& backend, const char* name, const void* pointer, std::size_t bytes)
      : name_(name),
        pointer_(&required(static_cast<const char*>(pointer), name)),
        pointee_(locate(backend, pointer)) {
    const std::optional<Allocation>& holder = pointee_.allocation;
    if (holder && requireInside(*holder, name, pointer, bytes)) return;
    if (bytes > PTRDIFF_MAX || addressOf(pointer) + bytes < bytes) {
      fail(GPURT_ERROR_INVALID_VALUE, "`%s` cannot hold %zu bytes; is the size negative?", name, bytes);
    }
    const bool isPinned = kind() == MemoryKind::Mapped || kind() == MemoryKind::Registered;
    partlyPinned_ = holder || (isPinned && backend.memory.locate(pointer_ + bytes - 1).kind != kind());
  }

  MemoryKind kind() const noexcept { return pointee_.kind; }
  bool onDevice() const noexcept { return kind() == MemoryKind::Device; }
  bool isOn(const Stream& stream) const noexcept { return onDevice() && device() == stream.device; }
  bool pageable() const noexcept { return kind() == MemoryKind::Host || kind() == MemoryKind::Unknown; }
  bool hostOnly() const noexcept {
    return kind() == MemoryKind::Host || kind() == MemoryKind::Pinned || kind() == MemoryKind::Registered;
  }
  // It starts in pinned memory and ends outside it, which the vendors refuse.
  bool partlyPinned() const noexcept { return partlyPinned_; }
  int device() const noexcept { return pointee_.device; }

  std::string description() const {
    if (pointee_.allocation)
      return format("`%s` is in %s", name_, pointee_.allocation->description().c_str());
    return format("`%s` (%p) is %s memory", name_, static_cast<const void*>(pointer_), kindName(kind()));
  }

  void noteUseOn(const Stream& stream) const {
    if (!stream.isImplied() && onDevice() && device() != stream.device) noteUseByOtherDevice(pointer_);
  }

  void requireOn(bool deviceSide, const char* direction) const {
    if (deviceSide ? !hostOnly() : !onDevice()) return;
    fail(GPURT_ERROR_INVALID_VALUE, "the direction is %s, but %s; are the arguments swapped?", direction,
         description().c_str());
  }

 private:
  const char* name_;
  const char* pointer_;
  Pointee pointee_;
  bool partlyPinned_ = false;
};

void checkDirection(gpurt_memcpy_kind kind, const Side& dst, const Side& src) {
  if (kind == GPURT_MEMCPY_DEFAULT) return;
  constexpr const char* Names[] = {"host to host", "host to device", "device to host", "device to device"};
  dst.requireOn(kind == GPURT_MEMCPY_HOST_TO_DEVICE || kind == GPURT_MEMCPY_DEVICE_TO_DEVICE, Names[kind]);
  src.requireOn(kind == GPURT_MEMCPY_DEVICE_TO_HOST || kind == GPURT_MEMCPY_DEVICE_TO_DEVICE, Names[kind]);
}

std::size_t extentOf(const Rows& rows, std::size_t pitch, const char* name) {
  if (pitch < rows.width) {
    fail(GPURT_ERROR_INVALID_VALUE, "`%s` is %zu, less than the width of %zu", name, pitch, rows.width);
  }
  std::size_t extent = 0;
  if (__builtin_mul_overflow(pitch, rows.count - 1, &extent) ||
      __builtin_add_overflow(extent, rows.width, &extent)) {
    fail(GPURT_ERROR_INVALID_VALUE, "%zu rows at a pitch of %zu overflow the address space", rows.count,
         pitch);
  }
  return extent;
}

// Rows may interleave without touching, as when one column of a grid is copied to another.
bool overlaps(const Rows& rows, std::size_t dstExtent, std::size_t srcExtent) noexcept {
  const std::uintptr_t dst = addressOf(rows.dst);
  const std::uintptr_t src = addressOf(rows.src);
  if (dst >= src + srcExtent || src >= dst + dstExtent) return false;
  for (std::size_t dstRow = 0, srcRow = 0; dstRow < rows.count && srcRow < rows.count;) {
    const std::uintptr_t to = dst + dstRow * rows.dstPitch;
    const std::uintptr_t from = src + srcRow * rows.srcPitch;
    if (std::max(to, from) - std::min(to, from) < rows.width) return true;
    ++(to < from ? dstRow : srcRow);
  }
  return false;
}

// Without a stream, work goes to the device that owns the memory.
Stream streamFor(Backend& backend, const gpurt_stream* handle, const Side& side) {
  return handle == nullptr && side.onDevice() ? Stream::defaultOf(side.device())
                                              : streamOrDefault(backend, handle);
}

// Whether the CPU's threads must, or should, move the host's side of a copy.
bool needsStaging(Backend& backend, const Stream& stream, const Rows& rows, const Side& dst,
                  const Side& src) {
  if (!backend.memory.isAcrossBus()) return false;
  if (dst.partlyPinned() || src.partlyPinned()) return true;
  const bool crossesFromPageable = (dst.onDevice() && src.pageable()) || (src.onDevice() && dst.pageable());
  return crossesFromPageable && stream.isImplied() && rows.count == 1 && stagingPays(backend, rows.width);
}

void stageCopy(Backend& backend, const Stream& stream, const Rows& rows, const Side& dst, const Side& src) {
  const WholeCall profiled(rows.width * rows.count, true);
  const bool crosses = dst.onDevice() || src.onDevice();
  // The pipeline itself waits for the default stream.
  if (!crosses || !stream.isImplied()) waitForStream(backend, stream);
  if (dst.onDevice()) return stagedUpload(backend, dst.device(), rows);
  if (src.onDevice()) return stagedDownload(backend, src.device(), rows);
  submitToCpu(rows);
}

}  // namespace

void copyRows(const Rows& rows, gpurt_memcpy_kind kind, const gpurt_stream* handle) {
  if (kind < GPURT_MEMCPY_HOST_TO_HOST || kind > GPURT_MEMCPY_DEFAULT) {
    fail(GPURT_ERROR_INVALID_VALUE, "`kind` is %d, which is no GPURT_MEMCPY_ constant", kind);
  }
  if (rows.width == 0 || rows.count == 0) return;
  const std::size_t dstExtent = extentOf(rows, rows.dstPitch, "dst_pitch");
  const std::size_t srcExtent = extentOf(rows, rows.srcPitch, "src_pitch");
  Backend& running = backend();
  const Side dst(running, "dst", rows.dst, dstExtent);
  const Side src(running, "src", rows.src, srcExtent);
  checkDirection(kind, dst, src);
  if (overlaps(rows, dstExtent, srcExtent)) {
    fail(GPURT_ERROR_INVALID_VALUE, "`dst` (%p) and `src` (%p) overlap; copy through another buffer",
         rows.dst, rows.src);
  }

  const Stream stream = streamFor(running, handle, dst.onDevice() ? dst : src);
  if (stream.isImplied() && src.onDevice() && src.device() != stream.device)
    waitForStream(running, Stream::defaultOf(src.device()));
  if (needsStaging(running, stream, rows, dst, src)) return stageCopy(running, stream, rows, dst, src);
  dst.noteUseOn(stream);
  src.noteUseOn(stream);
  Command command(stream, rows);
  command.staysOnDevice = dst.isOn(stream) && src.isOn(stream);
  submit(running, command);
}

void storeBytes(void* dst, const void* src, std::size_t bytes) {
  if (dst == src) return;
  if (src != nullptr && (startedBackend() == nullptr || backendAbandoned())) {
    const std::optional<Allocation> target = findAllocation(dst);
    const std::optional<Allocation> source = findAllocation(src);
    if (target && target->kind == MemoryKind::Host && target->live && target->holds(dst, bytes) &&
        (!source || source->kind == MemoryKind::Host)) {
      std::memmove(dst, src, bytes);
      return;
    }
  }
  copyRows(Rows::flat(dst, src, bytes), GPURT_MEMCPY_DEFAULT, nullptr);
}

void fillBytes(void* pointer, int value, std::size_t bytes, const gpurt_stream* handle) {
  if (bytes == 0) return;
  Backend& running = backend();
  const Side dst(running, "dst", pointer, bytes);
  const Stream stream = streamFor(running, handle, dst);
  const Fill fill{pointer, bytes, static_cast<unsigned char>(value), dst.kind()};
  // The CPU fills its own memory faster, but only the device can do so in a stream's order.
  if (dst.pageable() || dst.partlyPinned() || (dst.hostOnly() && stream.isImplied())) {
    waitForStream(running, stream);
    return submitToCpu(fill);
  }
  dst.noteUseOn(stream);
  Command command(stream, fill);
  command.staysOnDevice = dst.isOn(stream);
  submit(running, command);
}

void prefetch(const void* pointer, std::size_t bytes, int device, const gpurt_stream* handle) {
  Backend& running = backend();
  if (device != GPURT_CPU_DEVICE) requireDevice(running.devices, device);
  if (bytes == 0) return;
  const Side memory(running, "pointer", pointer, bytes);
  if (memory.kind() != MemoryKind::Managed) {
    fail(GPURT_ERROR_INVALID_VALUE, "%s; only managed memory can be prefetched",
         memory.description().c_str());
  }
  const bool onTarget = handle == nullptr && device != GPURT_CPU_DEVICE;
  Command command(onTarget ? Stream::defaultOf(device) : streamOrDefault(running, handle),
                  Prefetch{pointer, bytes, device});
  command.staysOnDevice = device != GPURT_CPU_DEVICE;
  submit(running, command);
}

}  // namespace gpurt::core
