// The stand-in's calls, errors, objects and devices.
#include "runtime.hpp"

#include <hip/hip_version.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace fake {
namespace {

struct Script {
  std::map<std::string, int> callCounts;
  std::string alwaysFailing;
  std::string failed;
  long callsUntilFailure = 0;
  hipError_t failure = hipSuccess;
  int wrongDeviceCalls = 0;
  std::string architecture = "gfx90a:sramecc+:xnack-";
  std::string ranges;
};

Script& script = *new Script;
thread_local hipError_t lastError = hipSuccess;

hipError_t statusOf(const char* name, const std::function<void()>& body) {
  ++script.callCounts[name];
  const bool fails = script.callsUntilFailure == 1 || script.alwaysFailing == name;
  if (script.callsUntilFailure > 0) --script.callsUntilFailure;
  if (fails) {
    script.failed = name;
    return script.failure;
  }
  hipError_t status = hipSuccess;
  try {
    body();
  } catch (const hipError_t& refusal) {
    status = refusal;
  }
  return state.fault != hipSuccess ? state.fault : status;
}

void requireDevice(int device) { require(device >= 0 && device < DeviceCount, hipErrorInvalidDevice); }

}  // namespace

State& state = *new State;

int version() {
  static const char* const chosen = std::getenv("FAKE_HIP_VERSION");
  return chosen != nullptr ? static_cast<int>(std::strtol(chosen, nullptr, 10))
                           : 100 * HIP_VERSION_MAJOR + HIP_VERSION_MINOR;
}

int& currentDevice() {
  thread_local int device = 0;
  return device;
}

hipError_t call(const char* name, const std::function<void()>& body) {
  const hipError_t status = locked([&] { return statusOf(name, body); });
  // HIP 7 keeps an error until it is read. Before, every call replaces it.
  if (version() < 700 || (status != hipSuccess && status != hipErrorNotReady)) lastError = status;
  return status;
}

void crash(const char* reason) {
  std::fprintf(stderr, "HIP would crash: %s\n", reason);
  std::abort();
}

void* create(Kind kind, std::size_t bytes) {
  void* made = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  state.objects[made] = {currentDevice(), kind, bytes};
  return made;
}

Object& use(const void* address) {
  Object& object = state.objects.at(address);
  if (object.device != currentDevice()) ++script.wrongDeviceCalls;
  return object;
}

void destroy(void* address) {
  use(address);
  state.objects.erase(address);
  std::free(address);
}

void failCall(long number, int status) {
  locked([&] {
    script.callsUntilFailure = number;
    script.failure = static_cast<hipError_t>(status);
    script.failed.clear();
  });
}

void failEvery(const std::string& name, int status) {
  locked([&] {
    script.alwaysFailing = name;
    script.failure = static_cast<hipError_t>(status);
  });
}

void setArchitecture(const std::string& name) { script.architecture = name; }
long callsLeftUntilFailure() { return script.callsUntilFailure; }
std::string failedCall() { return script.failed; }
int callsOf(const std::string& name) {
  return locked([&] { return script.callCounts[name]; });
}
std::size_t liveObjects() { return state.objects.size(); }
int wrongDeviceCalls() {
  return locked([] { return script.wrongDeviceCalls; });
}
int waitsFor(int device) { return state.waits[device]; }
int deviceOf(const void* block) { return state.objects.at(block).device; }
std::string ranges() {
  return locked([] { return script.ranges; });
}
void addToRanges(const std::string& text) {
  locked([&] { script.ranges += text; });
}

extern "C" {

const char* hipGetErrorString(hipError_t) { return "scripted"; }
hipError_t hipGetLastError() { return std::exchange(lastError, hipSuccess); }

hipError_t hipRuntimeGetVersion(int* number) {
  return call(__func__, [&] { *number = version() * 100000; });
}

hipError_t hipGetDeviceCount(int* count) {
  // A real runtime may start a helper program, such as one that loads the kernel's module.
  if (fork() == 0) _exit(0);
  wait(nullptr);
  return call(__func__, [&] {
    *count = std::getenv("FAKE_HIP_NO_DEVICE") != nullptr ? 0 : DeviceCount;
    require(*count != 0, hipErrorNoDevice);
  });
}

hipError_t hipGetDevice(int* device) {
  return call(__func__, [&] { *device = currentDevice(); });
}

hipError_t hipSetDevice(int device) {
  return call(__func__, [&] {
    requireDevice(device);
    currentDevice() = device;
  });
}

hipError_t hipDeviceSynchronize() {
  return call(__func__, [] {
    refuseInAnyCapture();
    waitFor(state.timeline.endOfDevice(currentDevice()));
  });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return call(__func__, [&] {
    requireDevice(device);
    require(attribute == hipDeviceAttributeConcurrentManagedAccess);
    *value = 1;
  });
}

// HIP 6 renames the function by macro.
hipError_t hipGetDeviceProperties(hipDeviceProp_t* gpu, int device) {
  return call("hipGetDeviceProperties", [&] {
    requireDevice(device);
    *gpu = {};
    gpu->multiProcessorCount = 2;
    gpu->maxThreadsPerMultiProcessor = 2048;
    gpu->warpSize = 64;
    gpu->totalGlobalMem = DeviceBytes;
    script.architecture.copy(gpu->gcnArchName, sizeof gpu->gcnArchName - 1);
  });
}

}  // extern "C"
}  // namespace fake
