// What CUDA and HIP have in common. A Vendor derives from VendorCalls, and adds its types and its
// differences.
#pragma once

#include <gpurt/gpurt.h>

#include <cstddef>
#include <string_view>

#include "backends/interface/memory.hpp"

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
  X(HostGetDevicePointer, void**, void*, unsigned)                                                           \
  X(HostUnregister, void*)                                                                                   \
  X(MemcpyAsync, void*, const void*, std::size_t, CopyKind, Stream)                                          \
  X(Memcpy2DAsync, void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, CopyKind, Stream) \
  X(MemsetAsync, void*, int, std::size_t, Stream)                                                            \
  X(StreamCreateWithFlags, Stream*, unsigned)                                                                \
  X(StreamDestroy, Stream)                                                                                   \
  X(StreamGetFlags, Stream, unsigned*)                                                                       \
  X(StreamSynchronize, Stream)                                                                               \
  X(StreamQuery, Stream)                                                                                     \
  X(StreamWaitEvent, Stream, Event, unsigned)                                                                \
  X(EventCreate, Event*)                                                                                     \
  X(EventDestroy, Event)                                                                                     \
  X(EventRecord, Event, Stream)                                                                              \
  X(EventSynchronize, Event)                                                                                 \
  X(EventQuery, Event)                                                                                       \
  X(EventElapsedTime, float*, Event, Event)

// Those for graphs, which gpurt can do without.
#define GPURT_VENDOR_GRAPH_CALLS(X) \
  X(GraphCreate)                    \
  X(GraphDestroy)                   \
  X(GraphAddMemcpyNode1D)           \
  X(GraphAddMemsetNode)             \
  X(GraphInstantiateWithFlags)      \
  X(GraphExecMemcpyNodeSetParams1D) \
  X(GraphExecMemsetNodeSetParams)   \
  X(GraphExecDestroy)               \
  X(GraphLaunch)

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
  bool hasGraphs = true;
  // Whether a graph may be destroyed while it runs.
  bool keepsLaunchedGraphs = true;
  // Whether an update may change a fill's length or alignment.
  bool reshapesFills = true;

  // A vendor hides those of these that it answers otherwise.
  static bool mayAskAbout(Event /*event*/) { return true; }
  static bool fenceReachesHost(std::string_view /*architecture*/) { return true; }
};

// For host memory that the application has pinned. A vendor gives no address where it has no context.
inline MemoryKind kindOfPinned(const void* pointer, const void* onDevice) noexcept {
  return onDevice == nullptr || onDevice == pointer ? MemoryKind::Mapped : MemoryKind::Registered;
}

// Both vendors give these statuses the same numbers.
namespace status {
constexpr int InvalidValue = 1, OutOfMemory = 2, Unloading = 4, InvalidConfiguration = 9;
constexpr int InsufficientDriver = 35, InvalidDeviceFunction = 98, NoDevice = 100, NoKernelImage = 209;
constexpr int NotReady = 600, IllegalAddress = 700, OutOfResources = 701, ContextDestroyed = 709,
              Assert = 710;
constexpr int AlreadyRegistered = 712, NotRegistered = 713, LaunchFailure = 719, NotSupported = 801;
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

// Calls the vendor's function, in a class whose `runtime_` is a GpuDevices, and throws its failure.
#define GPURT_VENDOR_CALL(name, ...) runtime_.check(runtime_.vendor.name(__VA_ARGS__), #name)

}  // namespace gpurt::core
