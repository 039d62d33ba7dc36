#include "fake_hip.hpp"

#include <hip/hip_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace {

struct Object {
  int device;
  std::size_t deviceBytes;
};

std::mutex mutex;
auto& objects = *new std::map<const void*, Object>;
std::string failed;
std::string rangeLog;
long callsUntilFailure = 0;
hipError_t failure = hipSuccess;
std::atomic<int> wrongDevice{0};
int waits[2];
thread_local int current = 0;

template <class Body>
hipError_t call(const char* name, const Body& body) {
  const std::lock_guard<std::mutex> lock(mutex);
  const bool fails = callsUntilFailure == 1;
  if (callsUntilFailure > 0) --callsUntilFailure;
  if (fails) {
    failed = name;
    return failure;
  }
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
    return hipSuccess;
  } else {
    return body();
  }
}

std::size_t bytesInUse() {
  std::size_t bytes = 0;
  for (const auto& [address, object] : objects) bytes += object.device == current ? object.deviceBytes : 0;
  return bytes;
}

template <class Pointer>
hipError_t create(const char* name, Pointer* made, std::size_t bytes, bool onDevice = false) {
  return call(name, [&] {
    if (bytes > fake::DeviceBytes - (onDevice ? bytesInUse() : 0)) return hipErrorOutOfMemory;
    *made = static_cast<Pointer>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
    objects[*made] = {current, onDevice ? bytes : 0};
    return hipSuccess;
  });
}

// Null is the default stream.
void use(const void* object) {
  if (object != nullptr && objects.at(object).device != current) ++wrongDevice;
}

hipError_t destroy(const char* name, void* object) {
  return call(name, [&] {
    use(object);
    objects.erase(object);
    std::free(object);
  });
}

hipError_t touch(const char* name, const void* object) {
  return call(name, [&] { use(object); });
}

}  // namespace

namespace fake {

void failCall(long number, int status) {
  const std::lock_guard<std::mutex> lock(mutex);
  callsUntilFailure = number;
  failure = static_cast<hipError_t>(status);
  failed.clear();
}

long callsLeftUntilFailure() { return callsUntilFailure; }
std::string failedCall() { return failed; }
std::size_t liveObjects() { return objects.size(); }
int wrongDeviceCalls() { return wrongDevice; }
int waitsFor(int device) { return waits[device]; }
int deviceOf(const void* block) { return objects.at(block).device; }
std::string& ranges() { return rangeLog; }

}  // namespace fake

// clang-format off
extern "C" {
const char* hipGetErrorString(hipError_t) { return "scripted"; }
hipError_t hipGetLastError() { return hipSuccess; }
// A real runtime may start a helper program, such as one that loads the kernel's module.
hipError_t hipGetDeviceCount(int* count) {
  if (fork() == 0) _exit(0);
  wait(nullptr);
  return call(__func__, [&] { *count = 2; });
}
hipError_t hipGetDevice(int* device) { return call(__func__, [&] { *device = current; }); }
hipError_t hipSetDevice(int device) { return call(__func__, [&] { current = device; }); }
hipError_t hipDeviceSynchronize() { return call(__func__, [] { ++waits[current]; }); }
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t, int) { return call(__func__, [&] { *value = 1; }); }
hipError_t hipMemGetInfo(size_t* free, size_t* total) { return call(__func__, [&] { *free = (*total = fake::DeviceBytes) - bytesInUse(); }); }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* gpu, int) {
  return call(__func__, [&] {
    gpu->multiProcessorCount = 2;
    gpu->maxThreadsPerMultiProcessor = 2048;
    gpu->totalGlobalMem = fake::DeviceBytes;
    std::memcpy(gpu->gcnArchName, "gfx90a", 7);
  });
}

hipError_t hipMalloc(void** block, size_t bytes) { return create(__func__, block, bytes, true); }
hipError_t hipMallocManaged(void** block, size_t bytes, unsigned) { return create(__func__, block, bytes); }
hipError_t hipHostMalloc(void** block, size_t bytes, unsigned) { return create(__func__, block, bytes); }
hipError_t hipFree(void* block) { return destroy(__func__, block); }
hipError_t hipHostFree(void* block) { return destroy(__func__, block); }
hipError_t hipHostRegister(void* array, size_t, unsigned) { return call(__func__, [&] { objects[array] = {current, 0}; }); }
hipError_t hipHostUnregister(void* array) { return call(__func__, [&] { objects.erase(array); }); }
hipError_t hipPointerGetAttributes(hipPointerAttribute_t*, const void*) { return call(__func__, [] { return hipErrorInvalidValue; }); }
hipError_t hipMemPrefetchAsync(const void*, size_t, int, hipStream_t stream) { return touch(__func__, stream); }
hipError_t hipMemsetAsync(void* dst, int value, size_t bytes, hipStream_t stream) {
  return call(__func__, [&] { use(stream); std::memset(dst, value, bytes); });
}
hipError_t hipMemcpyAsync(void* dst, const void* src, size_t bytes, hipMemcpyKind, hipStream_t stream) {
  return call(__func__, [&] { use(stream); std::memcpy(dst, src, bytes); });
}
hipError_t hipMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t rows, hipMemcpyKind, hipStream_t) {
  return call(__func__, [&] {
    for (size_t row = 0; row < rows; ++row) std::memcpy(static_cast<char*>(dst) + row * dpitch, static_cast<const char*>(src) + row * spitch, width);
  });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned) { return create(__func__, stream, 1); }
hipError_t hipStreamDestroy(hipStream_t stream) { return destroy(__func__, stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return touch(__func__, stream); }
hipError_t hipStreamQuery(hipStream_t stream) { return touch(__func__, stream); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t, unsigned) { return touch(__func__, stream); }
hipError_t hipEventCreate(hipEvent_t* event) { return create(__func__, event, 1); }
hipError_t hipEventDestroy(hipEvent_t event) { return destroy(__func__, event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t) { return touch(__func__, event); }
hipError_t hipEventSynchronize(hipEvent_t) { return touch(__func__, nullptr); }
hipError_t hipEventQuery(hipEvent_t) { return touch(__func__, nullptr); }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t, hipEvent_t) { return call(__func__, [&] { *milliseconds = 1; }); }

// A module's signature reads as all zeros, so its kernels can be created and destroyed, but not launched.
hipError_t hipModuleLoadData(hipModule_t* module, const void*) { return create(__func__, module, 1); }
hipError_t hipModuleUnload(hipModule_t module) { return destroy(__func__, module); }
hipError_t hipModuleGetFunction(hipFunction_t*, hipModule_t module, const char*) { return touch(__func__, module); }
hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t*, hipModule_t, const char*) {
  static char zeros[4096];
  return call(__func__, [&] { *address = zeros; });
}
hipError_t hipFuncGetAttribute(int*, hipFunction_attribute, hipFunction_t) { return hipErrorNotSupported; }
hipError_t hipModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, hipStream_t, void**, void**) {
  return hipErrorNotSupported;
}
}
// clang-format on
