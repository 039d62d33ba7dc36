// The back end for CUDA and HIP. A Vendor supplies the types, the bound calls and the real differences.
#pragma once

#include <atomic>
#include <cstdio>
#include <string>
#include <utility>

#include "backends/backend.hpp"
#include "process.hpp"

namespace gpurt::core {

// The calls that both vendors spell alike after their prefix.
#define GPURT_COMMON_VENDOR_CALLS(X)                                                                         \
  X(GetDeviceCount, int*)                                                                                    \
  X(GetDevice, int*)                                                                                         \
  X(SetDevice, int)                                                                                          \
  X(MemGetInfo, std::size_t*, std::size_t*)                                                                  \
  X(Malloc, void**, std::size_t)                                                                             \
  X(MallocManaged, void**, std::size_t, unsigned)                                                            \
  X(Free, void*)                                                                                             \
  X(HostRegister, void*, std::size_t, unsigned)                                                              \
  X(HostUnregister, void*)                                                                                   \
  X(MemcpyAsync, void*, const void*, std::size_t, CopyKind, Stream)                                          \
  X(Memcpy2DAsync, void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, CopyKind, Stream) \
  X(MemsetAsync, void*, int, std::size_t, Stream)                                                            \
  X(StreamCreateWithFlags, Stream*, unsigned)                                                                \
  X(StreamDestroy, Stream)                                                                                   \
  X(StreamSynchronize, Stream)                                                                               \
  X(StreamQuery, Stream)                                                                                     \
  X(StreamWaitEvent, Stream, Event, unsigned)                                                                \
  X(EventCreate, Event*)                                                                                     \
  X(EventDestroy, Event)                                                                                     \
  X(EventRecord, Event, Stream)                                                                              \
  X(EventSynchronize, Event)                                                                                 \
  X(EventQuery, Event)                                                                                       \
  X(EventElapsedTime, float*, Event, Event)

template <class StatusType, class StreamType, class EventType, class CopyKindType>
struct VendorCalls {
  using Status = StatusType;
  using Stream = StreamType;
  using Event = EventType;
  using CopyKind = CopyKindType;

#define GPURT_DECLARE_CALL(name, ...) Status (*name)(__VA_ARGS__) = nullptr;
  GPURT_COMMON_VENDOR_CALLS(GPURT_DECLARE_CALL)
#undef GPURT_DECLARE_CALL
  Status (*DeviceSynchronize)() = nullptr;
  Status (*GetLastError)() = nullptr;
  Status (*HostAlloc)(void**, std::size_t, unsigned) = nullptr;
  Status (*FreeHost)(void*) = nullptr;
  const char* (*GetErrorString)(Status) = nullptr;

  int (*pushRange)(const char*) = nullptr;  // null unless a profiler is attached
  int (*popRange)() = nullptr;
};

// Both vendors give these statuses the same numbers.
namespace status {
constexpr int InvalidValue = 1, OutOfMemory = 2, Unloading = 4, InvalidConfiguration = 9;
constexpr int InsufficientDriver = 35, InvalidDeviceFunction = 98, NoDevice = 100, NoKernelImage = 209;
constexpr int NotReady = 600, IllegalAddress = 700, OutOfResources = 701, ContextDestroyed = 709,
              Assert = 710;
constexpr int AlreadyRegistered = 712, NotRegistered = 713, NotSupported = 801;
}  // namespace status

inline gpurt_error commonErrorFor(int vendorStatus) noexcept {
  switch (vendorStatus) {
    case status::InvalidValue:
    case status::AlreadyRegistered:
    case status::NotRegistered:
      return GPURT_ERROR_INVALID_VALUE;
    case status::OutOfMemory:
      return GPURT_ERROR_OUT_OF_MEMORY;
    case status::Unloading:
      return GPURT_ERROR_SHUTTING_DOWN;
    case status::InvalidConfiguration:
    case status::OutOfResources:
      return GPURT_ERROR_LAUNCH_FAILED;
    case status::InsufficientDriver:
      return GPURT_ERROR_DRIVER_MISMATCH;
    case status::InvalidDeviceFunction:
    case status::NoKernelImage:
      return GPURT_ERROR_NO_CODE_FOR_DEVICE;
    case status::NoDevice:
      return GPURT_ERROR_NO_DEVICE;
    case status::IllegalAddress:
    case status::Assert:
      return GPURT_ERROR_CONTEXT_LOST;
    case status::ContextDestroyed:
      return GPURT_ERROR_CONTEXT_DESTROYED;
    case status::NotSupported:
      return GPURT_ERROR_NOT_SUPPORTED;
    default:
      return GPURT_ERROR_SYSTEM;
  }
}

#define GPURT_VENDOR_CALL(name, ...) check(vendor_.name(__VA_ARGS__), #name)

template <class Vendor>
class GpuBackend final : public Backend {
  using Status = typename Vendor::Status;
  using Stream = typename Vendor::Stream;
  using Event = typename Vendor::Event;

 public:
  GpuBackend() : Backend(Vendor::Id) {
    const Status counted = vendor_.GetDeviceCount(&deviceCount_);
    if (counted != Status{}) vendor_.explainFailedStart(counted);
    check(counted, "GetDeviceCount");
    if (deviceCount_ == 0) fail(GPURT_ERROR_NO_DEVICE, "the driver reports no device");
    vendor_.finishStart();
    noteGpuStarted();
  }

  int deviceCount() const noexcept override { return deviceCount_; }

  int currentDevice() override {
    int device = 0;
    GPURT_VENDOR_CALL(GetDevice, &device);
    return device;
  }

  void setDevice(int device) override { GPURT_VENDOR_CALL(SetDevice, device); }

  int enterDevice(int device) override {
    int restore = NothingToRestore;
    GPURT_VENDOR_CALL(enterDevice, device, currentDevice(), &restore);
    return restore;
  }

  void leaveDevice(int device, int restore) noexcept override { vendor_.leaveDevice(device, restore); }

  gpurt_device_properties describe(int device) override {
    typename Vendor::Properties native{};
    GPURT_VENDOR_CALL(GetDeviceProperties, &native, device);
    gpurt_device_properties properties{};
    properties.multiprocessors = native.multiProcessorCount;
    properties.threads_per_multiprocessor = native.maxThreadsPerMultiProcessor;
    properties.warp_size = native.warpSize;
    properties.total_bytes = native.totalGlobalMem;
    std::snprintf(properties.name, sizeof properties.name, "%s", native.name);
    std::snprintf(properties.architecture, sizeof properties.architecture, "%s",
                  Vendor::architectureOf(native).c_str());
    return properties;
  }

  std::size_t freeBytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    GPURT_VENDOR_CALL(MemGetInfo, &free, &total);
    return free;
  }

  void synchronizeDevice() override { check(vendor_.DeviceSynchronize(), "DeviceSynchronize"); }

  bool migratesPages(int device) override { return vendor_.migratesPages(device); }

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
    GPURT_VENDOR_CALL(HostRegister, pointer, bytes, Portable);
  }
  void unpin(void* pointer) override { GPURT_VENDOR_CALL(HostUnregister, pointer); }

  Location locate(const void* pointer) override {
    Location location;
    GPURT_VENDOR_CALL(locate, pointer, &location);
    return location;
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

  void fill(void* dst, unsigned char value, std::size_t bytes, void* stream) override {
    GPURT_VENDOR_CALL(MemsetAsync, dst, value, bytes, native(stream));
  }

  void prefetch(const void* pointer, std::size_t bytes, int device, void* stream) override {
    const int target = device == GPURT_CPU_DEVICE ? currentDevice() : device;
    if (!vendor_.migratesPages(target)) return;
    const Status result = vendor_.MemPrefetchAsync(pointer, bytes, device, native(stream));
    if (result != status::NotSupported) check(result, "MemPrefetchAsync");
  }

  void* createStream(StreamOrder order) override {
    Stream stream{};
    GPURT_VENDOR_CALL(StreamCreateWithFlags, &stream, order == StreamOrder::Independent ? NonBlocking : 0);
    return stream;
  }

  void destroyStream(void* stream) override { GPURT_VENDOR_CALL(StreamDestroy, native(stream)); }
  void synchronizeStream(void* stream) override { GPURT_VENDOR_CALL(StreamSynchronize, native(stream)); }
  bool streamDone(void* stream) override {
    return isReady(vendor_.StreamQuery(native(stream)), "StreamQuery");
  }

  void waitForEvent(void* stream, void* event) override {
    GPURT_VENDOR_CALL(StreamWaitEvent, native(stream), static_cast<Event>(event), 0);
  }

  void* createEvent() override {
    Event event{};
    GPURT_VENDOR_CALL(EventCreate, &event);
    return event;
  }

  void destroyEvent(void* event) override { GPURT_VENDOR_CALL(EventDestroy, static_cast<Event>(event)); }

  void recordEvent(void* event, void* stream) override {
    GPURT_VENDOR_CALL(EventRecord, static_cast<Event>(event), native(stream));
  }

  void synchronizeEvent(void* event) override {
    GPURT_VENDOR_CALL(EventSynchronize, static_cast<Event>(event));
  }

  bool eventDone(void* event) override {
    return isReady(vendor_.EventQuery(static_cast<Event>(event)), "EventQuery");
  }

  double secondsBetween(void* start, void* stop) override {
    float milliseconds = 0;
    GPURT_VENDOR_CALL(EventElapsedTime, &milliseconds, static_cast<Event>(start), static_cast<Event>(stop));
    return static_cast<double>(milliseconds) / 1000;
  }

  void* loadModule(const std::string& image) override {
    typename Vendor::Module module{};
    checkModuleCall(vendor_.ModuleLoadData(&module, image.c_str()), "ModuleLoadData");
    return module;
  }

  void unloadModule(void* module) override {
    checkModuleCall(vendor_.ModuleUnload(nativeModule(module)), "ModuleUnload");
  }

  void* findFunction(void* module, const char* name) override {
    typename Vendor::Function function{};
    checkModuleCall(vendor_.ModuleGetFunction(&function, nativeModule(module), name), "ModuleGetFunction");
    return function;
  }

  void readConstant(void* module, const char* name, void* value, std::size_t bytes) override {
    typename Vendor::Address address{};
    std::size_t size = 0;
    checkModuleCall(vendor_.ModuleGetGlobal(&address, &size, nativeModule(module), name), "ModuleGetGlobal");
    copy(Rows::flat(value, reinterpret_cast<const void*>(address), bytes), nullptr);
    synchronizeStream(nullptr);
  }

  void inspectFunction(void* function, gpurt_abi_kernel_traits& traits) override {
    GPURT_VENDOR_CALL(inspect, static_cast<typename Vendor::Function>(function), traits);
  }

  void launchFunction(void* function, const Grid& grid, void** arguments,
                      const gpurt_abi_launch& launch) override {
    GPURT_VENDOR_CALL(launch, static_cast<typename Vendor::Function>(function), grid, arguments, launch);
  }

  [[noreturn]] void failWithStatus(int vendorStatus, const char* call) override {
    const gpurt_error error = Vendor::errorFor(vendorStatus);
    std::string detail = format("%s gave %s error %d (%s)", call, Vendor::Name, vendorStatus,
                                vendor_.GetErrorString(static_cast<Status>(vendorStatus)));
    if (error == GPURT_ERROR_CONTEXT_LOST) noteGpuLost(detail.c_str());
    if (error == GPURT_ERROR_NO_CODE_FOR_DEVICE || error == GPURT_ERROR_PTX_TOO_NEW) {
      const gpurt_device_properties gpu = describe(currentDevice());
      detail += format("; this GPU is %s, so compile with %s%s", gpu.architecture, Vendor::ArchitectureFlag,
                       gpu.architecture);
    }
    throw Failure(error, std::move(detail));
  }

  bool profiled() const noexcept override { return vendor_.pushRange != nullptr; }
  void pushRange(const char* name) noexcept override { vendor_.pushRange(name); }
  void popRange() noexcept override { vendor_.popRange(); }

 private:
  // Flags with the same values in both runtimes.
  static constexpr unsigned Portable = 1, Mapped = 2, NonBlocking = 1, AttachGlobal = 1;

  static Stream native(void* stream) noexcept { return static_cast<Stream>(stream); }

  void check(Status result, const char* call) {
    if (result == Status{}) return;
    // The application may share this copy of the runtime, and must not be blamed for our failure.
    static_cast<void>(vendor_.GetLastError());
    failWithStatus(result, call);
  }

  static auto nativeModule(void* module) noexcept { return static_cast<typename Vendor::Module>(module); }

  // CUDA's driver has its own type for the same numbers.
  template <class Result>
  void checkModuleCall(Result result, const char* call) {
    check(static_cast<Status>(result), call);
  }

  bool isReady(Status result, const char* call) {
    if (result == status::NotReady) return false;
    check(result, call);
    return true;
  }

  Vendor vendor_;
  int deviceCount_ = 0;
  std::atomic<bool> hasAllocated_{false};
};

#undef GPURT_VENDOR_CALL

}  // namespace gpurt::core
