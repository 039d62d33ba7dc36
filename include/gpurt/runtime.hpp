/// \file
/// The C runtime functions under C++ names: `gpurt::memAlloc` is gpurt_mem_alloc(), and so on.
/// <gpurt/gpurt.h> documents ownership and blocking for each. All are thread-safe, and return an error code
/// instead of calling the failure handler.
#pragma once

#include <cstddef>
#include <gpurt/config.hpp>

// X11 makes this name a macro, of the same value.
#pragma push_macro("Success")
#undef Success

/// Write a loop once, and run it on NVIDIA, AMD or CPU cores.
namespace gpurt {

using Error = gpurt_error;                         ///< #Success, or one of #gpurt_error_code.
using Failure = gpurt_failure;                     ///< The argument of a failure handler.
using FailureHandler = gpurt_failure_handler;      ///< See #gpurt_failure_handler.
using MemcpyKind = gpurt_memcpy_kind;              ///< The direction of a copy.
using DeviceProperties = gpurt_device_properties;  ///< A description of a device.
using MemCacheStats = gpurt_mem_cache_stats;       ///< Statistics of the memory cache.

constexpr Error Success = GPURT_SUCCESS;                                    ///< No error.
constexpr MemcpyKind MemcpyHostToHost = GPURT_MEMCPY_HOST_TO_HOST;          ///< Within host memory.
constexpr MemcpyKind MemcpyHostToDevice = GPURT_MEMCPY_HOST_TO_DEVICE;      ///< From host to device.
constexpr MemcpyKind MemcpyDeviceToHost = GPURT_MEMCPY_DEVICE_TO_HOST;      ///< From device to host.
constexpr MemcpyKind MemcpyDeviceToDevice = GPURT_MEMCPY_DEVICE_TO_DEVICE;  ///< Within device memory.
constexpr MemcpyKind MemcpyDefault = GPURT_MEMCPY_DEFAULT;                  ///< Inferred from the pointers.
constexpr int CpuDevice = GPURT_CPU_DEVICE;  ///< The CPU, as the destination of memPrefetch().

inline namespace GPURT_DETAIL_COMPILER {

/// Returns this thread's last error and clears it. In a file compiled as CUDA or HIP, it also returns and
/// clears the vendor runtime's last error, such as that of the application's own `<<<>>>` launch.
inline Error getLastError() noexcept {
  Error error = gpurt_get_last_error();
#ifdef GPURT_GPU_COMPILE
  if (gpurt_abi_runs_on(GPURT_DETAIL_COMPILED_FOR, error == Success ? 1 : 0) != 0) {
    const int status = GPURT_DETAIL_VENDOR(GetLastError)();
    if (error == Success &&
        gpurt_abi_vendor_error(status, "a launch or call of the application's") != Success) {
      error = gpurt_get_last_error();
    }
  }
#endif
  return error;
}

}  // namespace GPURT_DETAIL_COMPILER

/// See gpurt_version().
inline int version() noexcept { return gpurt_version(); }
/// See gpurt_get_error_string().
inline const char* getErrorString(Error error) noexcept { return gpurt_get_error_string(error); }
/// See gpurt_get_error_hint().
inline const char* getErrorHint(Error error) noexcept { return gpurt_get_error_hint(error); }
/// See gpurt_get_error_detail().
inline const char* getErrorDetail() noexcept { return gpurt_get_error_detail(); }
/// See gpurt_is_shutdown_error().
inline bool isShutdownError(Error error) noexcept { return gpurt_is_shutdown_error(error) != 0; }
/// See gpurt_set_failure_handler().
inline FailureHandler setFailureHandler(FailureHandler handler) noexcept {
  return gpurt_set_failure_handler(handler);
}

/// See gpurt_select_backend().
inline Error selectBackend(const char* name) noexcept { return gpurt_select_backend(name); }
/// See gpurt_backend_name().
inline const char* backendName() noexcept { return gpurt_backend_name(); }
/// See gpurt_probe_backend().
inline Error probeBackend(const char* name) noexcept { return gpurt_probe_backend(name); }
/// See gpurt_get_device_count().
inline Error getDeviceCount(int* count) noexcept { return gpurt_get_device_count(count); }
/// See gpurt_device_available().
inline bool deviceAvailable() noexcept { return gpurt_device_available() != 0; }
/// See gpurt_set_device().
inline Error setDevice(int device) noexcept { return gpurt_set_device(device); }
/// See gpurt_bind_local_rank().
inline Error bindLocalRank(int* device = nullptr) noexcept { return gpurt_bind_local_rank(device); }
/// See gpurt_get_device().
inline Error getDevice(int* device) noexcept { return gpurt_get_device(device); }
/// See gpurt_device_synchronize().
inline Error deviceSynchronize() noexcept { return gpurt_device_synchronize(); }
/// See gpurt_get_device_properties(). This wrapper sets the `size` member for you.
inline Error getDeviceProperties(DeviceProperties* properties, int device) noexcept {
  if (properties != nullptr) properties->size = sizeof *properties;
  return gpurt_get_device_properties(properties, device);
}

/// See gpurt_mem_alloc().
inline Error memAlloc(void** pointer, std::size_t bytes) noexcept { return gpurt_mem_alloc(pointer, bytes); }
/// See gpurt_mem_alloc_managed().
inline Error memAllocManaged(void** pointer, std::size_t bytes) noexcept {
  return gpurt_mem_alloc_managed(pointer, bytes);
}
/// See gpurt_mem_free().
inline Error memFree(void* pointer) noexcept { return gpurt_mem_free(pointer); }
/// See gpurt_mem_alloc_host().
inline Error memAllocHost(void** pointer, std::size_t bytes) noexcept {
  return gpurt_mem_alloc_host(pointer, bytes);
}
/// See gpurt_mem_alloc_host_mapped().
inline Error memAllocHostMapped(void** pointer, std::size_t bytes) noexcept {
  return gpurt_mem_alloc_host_mapped(pointer, bytes);
}
/// See gpurt_mem_free_host().
inline Error memFreeHost(void* pointer) noexcept { return gpurt_mem_free_host(pointer); }
/// See gpurt_mem_alloc_async().
inline Error memAllocAsync(void** pointer, std::size_t bytes, gpurt_stream* stream) noexcept {
  return gpurt_mem_alloc_async(pointer, bytes, stream);
}
/// See gpurt_mem_free_async().
inline Error memFreeAsync(void* pointer, gpurt_stream* stream) noexcept {
  return gpurt_mem_free_async(pointer, stream);
}
/// See gpurt_mem_pin().
inline Error memPin(void* pointer, std::size_t bytes) noexcept { return gpurt_mem_pin(pointer, bytes); }
/// See gpurt_mem_unpin().
inline Error memUnpin(void* pointer) noexcept { return gpurt_mem_unpin(pointer); }
/// See gpurt_mem_set_label().
inline Error memSetLabel(const void* pointer, const char* label) noexcept {
  return gpurt_mem_set_label(pointer, label);
}
/// See gpurt_mem_prefetch().
inline Error memPrefetch(const void* pointer, std::size_t bytes, int device,
                         gpurt_stream* stream = nullptr) noexcept {
  return gpurt_mem_prefetch(pointer, bytes, device, stream);
}
/// See gpurt_mem_cache_get_stats(). This wrapper sets the `size` member for you.
inline Error memCacheGetStats(MemCacheStats* stats) noexcept {
  if (stats != nullptr) stats->size = sizeof *stats;
  return gpurt_mem_cache_get_stats(stats);
}
/// See gpurt_mem_cache_set_limit().
inline Error memCacheSetLimit(std::size_t bytes) noexcept { return gpurt_mem_cache_set_limit(bytes); }
/// See gpurt_mem_cache_trim().
inline Error memCacheTrim() noexcept { return gpurt_mem_cache_trim(); }

/// See gpurt_memcpy().
inline Error memcpy(void* dst, const void* src, std::size_t bytes, MemcpyKind kind) noexcept {
  return gpurt_memcpy(dst, src, bytes, kind);
}
/// See gpurt_memcpy_async().
inline Error memcpyAsync(void* dst, const void* src, std::size_t bytes, MemcpyKind kind,
                         gpurt_stream* stream) noexcept {
  return gpurt_memcpy_async(dst, src, bytes, kind, stream);
}
/// See gpurt_memcpy_2d().
inline Error memcpy2D(void* dst, std::size_t dstPitch, const void* src, std::size_t srcPitch,
                      std::size_t width, std::size_t rows, MemcpyKind kind) noexcept {
  return gpurt_memcpy_2d(dst, dstPitch, src, srcPitch, width, rows, kind);
}
/// See gpurt_memcpy_2d_async().
inline Error memcpy2DAsync(void* dst, std::size_t dstPitch, const void* src, std::size_t srcPitch,
                           std::size_t width, std::size_t rows, MemcpyKind kind,
                           gpurt_stream* stream) noexcept {
  return gpurt_memcpy_2d_async(dst, dstPitch, src, srcPitch, width, rows, kind, stream);
}
/// See gpurt_mem_fill().
inline Error memFill(void* dst, int value, std::size_t bytes) noexcept {
  return gpurt_mem_fill(dst, value, bytes);
}
/// See gpurt_mem_fill_async().
inline Error memFillAsync(void* dst, int value, std::size_t bytes, gpurt_stream* stream) noexcept {
  return gpurt_mem_fill_async(dst, value, bytes, stream);
}

/// See gpurt_tuning_report().
inline std::size_t tuningReport(char* text, std::size_t capacity) noexcept {
  return gpurt_tuning_report(text, capacity);
}

}  // namespace gpurt

#pragma pop_macro("Success")
