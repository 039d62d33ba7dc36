// The one interface between the runtime and a vendor. Arguments arrive checked; failures are thrown.
#pragma once

#include <gpurt/abi.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "error.hpp"

namespace gpurt::core {

enum class MemoryKind : std::uint8_t {
  Host = GPURT_ABI_MEMORY_HOST,
  Device = GPURT_ABI_MEMORY_DEVICE,
  Managed = GPURT_ABI_MEMORY_MANAGED,
  Pinned = GPURT_ABI_MEMORY_PINNED,
  Mapped = GPURT_ABI_MEMORY_MAPPED,
  Registered,  // the application's array, pinned in place
  Unknown
};

constexpr std::size_t BaseAlignment = 256;

constexpr std::size_t alignedUp(std::size_t bytes, std::size_t step = BaseAlignment) noexcept {
  return (bytes + step - 1) / step * step;
}

struct Location {
  MemoryKind kind = MemoryKind::Unknown;
  int device = 0;
};

struct Rows {
  static Rows flat(void* dst, const void* src, std::size_t bytes) noexcept {
    return {dst, bytes, src, bytes, bytes, 1};
  }

  void* dst;
  std::size_t dstPitch;
  const void* src;
  std::size_t srcPitch;
  std::size_t width;
  std::size_t count;
};

struct Grid {
  unsigned x, y, z;
  unsigned threads;
};

// Internal streams do not wait for the default stream; those that applications get do.
enum class StreamOrder { WithDefault, Independent };

class Backend {
 public:
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  gpurt_abi_backend id() const noexcept { return id_; }
  bool isGpu() const noexcept { return id_ != GPURT_ABI_HOST; }

  // At least 1: the host back end counts its emulated device.
  virtual int deviceCount() const noexcept = 0;
  virtual int currentDevice() = 0;
  virtual void setDevice(int device) = 0;
  // Makes `device` current for a while. Returns what leaveDevice needs, or NothingToRestore.
  static constexpr int NothingToRestore = -1;
  virtual int enterDevice(int device) = 0;
  virtual void leaveDevice(int device, int restore) noexcept = 0;
  // Everything but the free bytes, which need a context.
  virtual gpurt_device_properties describe(int device) = 0;
  virtual std::size_t freeBytes() = 0;
  virtual void synchronizeDevice() = 0;
  // Whether the host may touch managed memory while the device is at work.
  virtual bool migratesPages(int device) = 0;

  // Device, Managed or Pinned memory, or on the host back end Host memory, aligned to BaseAlignment. Pinned
  // memory is mapped too.
  virtual void* allocate(MemoryKind kind, std::size_t bytes) = 0;
  virtual void release(MemoryKind kind, void* pointer) = 0;
  virtual void pin(void* pointer, std::size_t bytes) = 0;
  virtual void unpin(void* pointer) = 0;
  // What the vendor knows of a pointer that gpurt did not allocate.
  virtual Location locate(const void* pointer) = 0;

  // These queue their work on a native stream, where null is the default one.
  virtual void copy(const Rows& rows, void* stream) = 0;
  virtual void fill(void* dst, unsigned char value, std::size_t bytes, void* stream) = 0;
  virtual void prefetch(const void* pointer, std::size_t bytes, int device, void* stream) = 0;

  // Streams and events belong to the current device. Only the calls that synchronize make the host wait.
  virtual void* createStream(StreamOrder order) = 0;
  virtual void destroyStream(void* stream) = 0;
  virtual void synchronizeStream(void* stream) = 0;
  virtual bool streamDone(void* stream) = 0;
  // Holds back the stream's later work until the event's last recording has happened.
  virtual void waitForEvent(void* stream, void* event) = 0;

  virtual void* createEvent() = 0;
  virtual void destroyEvent(void* event) = 0;
  virtual void recordEvent(void* event, void* stream) = 0;
  virtual void synchronizeEvent(void* event) = 0;
  virtual bool eventDone(void* event) = 0;
  // Both events must have happened.
  virtual double secondsBetween(void* start, void* stop) = 0;

  // Code compiled at run time, on the current device. On the host back end a symbol is a plain address.
  virtual void* loadModule(const std::string& image) = 0;
  virtual void unloadModule(void* module) = 0;
  virtual void* findFunction(void* module, const char* name) = 0;
  virtual void readConstant(void* module, const char* name, void* value, std::size_t bytes) = 0;
  // These two are for GPUs only.
  virtual void inspectFunction(void* function, gpurt_abi_kernel_traits& traits) = 0;
  virtual void launchFunction(void* function, const Grid& grid, void** arguments,
                              const gpurt_abi_launch& launch) = 0;

  // Turns a status of the vendor's runtime, of any copy of it, into a Failure.
  [[noreturn]] virtual void failWithStatus(int status, const char* call) = 0;

  // Names a stretch of this thread's work, if a profiler is attached.
  virtual bool profiled() const noexcept = 0;
  virtual void pushRange(const char* name) noexcept = 0;
  virtual void popRange() noexcept = 0;

 protected:
  explicit Backend(gpurt_abi_backend id) : id_(id) {}
  ~Backend() = default;

 private:
  gpurt_abi_backend id_;
};

// Each starts its runtime on first success, and otherwise throws the reason why it cannot run.
Backend& hostBackend();
Backend& cudaBackend();
Backend& hipBackend();

}  // namespace gpurt::core
