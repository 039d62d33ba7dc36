#include "fake_hip.hpp"

#include <hip/hip_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "timeline.hpp"

namespace {

using Work = std::function<void()>;

enum class Kind { Pageable, Device, Managed, Pinned, Handle };

struct Object {
  int device;
  Kind kind;
  std::size_t bytes;
  std::shared_ptr<fake::Queue> queue{};  // of a stream
  fake::Point recorded{};                // of an event
};

struct Capture {
  void* stream = nullptr;
  unsigned long long number = 0;
  std::vector<Work> graph;
};

struct Graph {
  std::vector<Work> nodes;
  bool isInstance = false;
  fake::Point lastLaunch{};
};

// Never destroyed, since gpurt calls in at exit.
std::mutex mutex;
auto& objects = *new std::map<const void*, Object>;
auto& timeline = *new fake::Timeline;
auto& capture = *new Capture;
auto& graphs = *new std::map<const void*, Graph>;
auto& alwaysFailing = *new std::string;
auto& callCounts = *new std::map<std::string, int>;
auto& failed = *new std::string;
auto& rangeLog = *new std::string;
long callsUntilFailure = 0;
hipError_t failure = hipSuccess;
hipError_t fault = hipSuccess;
std::atomic<int> wrongDevice{0};
int waits[2];
thread_local int current = 0;
thread_local hipStreamCaptureMode captureMode = hipStreamCaptureModeGlobal;

template <class Body>
hipError_t call(const char* name, const Body& body) {
  const std::lock_guard<std::mutex> lock(mutex);
  ++callCounts[name];
  const bool fails = callsUntilFailure == 1 || alwaysFailing == name;
  if (callsUntilFailure > 0) --callsUntilFailure;
  if (fails) {
    failed = name;
    return failure;
  }
  hipError_t status = hipSuccess;
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
  } else {
    status = body();
  }
  return fault != hipSuccess ? fault : status;
}

std::size_t bytesInUse() {
  std::size_t bytes = 0;
  for (const auto& [address, object] : objects)
    bytes += object.device == current && object.kind == Kind::Device ? object.bytes : 0;
  return bytes;
}

const Object* holderOf(const void* address) {
  const auto after = objects.upper_bound(address);
  if (after == objects.begin()) return nullptr;
  const auto& [start, object] = *std::prev(after);
  return address < static_cast<const char*>(start) + object.bytes ? &object : nullptr;
}

Kind kindOf(const void* address) {
  return holderOf(address) != nullptr ? holderOf(address)->kind : Kind::Pageable;
}

// The vendors refuse a range that starts in their memory and leaves it.
bool staysInside(const void* start, std::size_t bytes) {
  return holderOf(start) == nullptr ||
         holderOf(start) == holderOf(static_cast<const char*>(start) + bytes - 1);
}

bool spoilsCapture() { return capture.stream != nullptr && captureMode != hipStreamCaptureModeRelaxed; }

template <class Pointer>
hipError_t create(Pointer* made, Kind kind, std::size_t bytes = 1) {
  if (kind != Kind::Handle && spoilsCapture()) return hipErrorStreamCaptureUnsupported;
  if (bytes > fake::DeviceBytes - (kind == Kind::Device ? bytesInUse() : 0)) return hipErrorOutOfMemory;
  *made = static_cast<Pointer>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  objects[*made] = {current, kind, bytes};
  return hipSuccess;
}

Object& use(const void* address) {
  Object& object = objects.at(address);
  if (object.device != current) ++wrongDevice;
  return object;
}

void destroy(void* address) {
  const Object& object = use(address);
  if (object.kind != Kind::Handle) timeline.reach(timeline.endOfDevice(object.device));
  if (object.queue != nullptr) timeline.close(object.queue);
  objects.erase(address);
  std::free(address);
}

std::shared_ptr<fake::Queue> queueOf(void* stream) {
  if (stream == nullptr) return timeline.defaultQueue(current);
  if (stream != hipStreamPerThread) return use(stream).queue;
  thread_local const std::shared_ptr<fake::Queue> own = timeline.open(current, true);
  return own;
}

void add(void* stream, Work work) {
  if (stream != nullptr && stream == capture.stream) return capture.graph.push_back(std::move(work));
  timeline.add(queueOf(stream), std::move(work));
}

hipError_t copyRows(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t rows,
                    void* stream) {
  if (!staysInside(dst, dstPitch * (rows - 1) + width) || !staysInside(src, srcPitch * (rows - 1) + width))
    return hipErrorInvalidValue;
  const auto* from = static_cast<const char*>(src);
  // A pageable source is read before the call returns, and a pageable target is written.
  const auto early = kindOf(src) == Kind::Pageable
                         ? std::make_shared<std::vector<char>>(from, from + srcPitch * (rows - 1) + width)
                         : nullptr;
  add(stream, [=] {
    for (size_t row = 0; row < rows; ++row)
      std::memcpy(static_cast<char*>(dst) + row * dstPitch, (early ? early->data() : from) + row * srcPitch,
                  width);
  });
  if (kindOf(dst) == Kind::Pageable) timeline.reach(timeline.endOf(queueOf(stream)));
  return hipSuccess;
}

Work workOf(const void* function, dim3 grid, void** arguments) {
  const auto* kernel = static_cast<const fake::Kernel*>(function);
  const auto* argument = static_cast<const char*>(arguments[0]);
  return [kernel, blocks = grid.x, copy = std::vector<char>(argument, argument + kernel->argumentBytes)] {
    if (fault == hipSuccess) fault = static_cast<hipError_t>(kernel->run(copy.data(), blocks));
  };
}
Work workOf(const hipKernelNodeParams* node) { return workOf(node->func, node->gridDim, node->kernelParams); }
Work workOf(const hipMemsetParams* node) {
  return [fill = *node] {
    std::memset(fill.dst, static_cast<int>(fill.value), fill.width * fill.height * fill.elementSize);
  };
}
Work workOf(void* dst, const void* src, size_t bytes) {
  return [=] { std::memcpy(dst, src, bytes); };
}

// A node's handle is its place, from 1. Only a chain of them is supported.
hipError_t addNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                   Work work) {
  use(graph);
  std::vector<Work>& nodes = graphs.at(graph).nodes;
  if ((count != 0 ? reinterpret_cast<std::size_t>(*after) : 0) != nodes.size()) return hipErrorInvalidValue;
  nodes.push_back(std::move(work));
  *node = reinterpret_cast<hipGraphNode_t>(nodes.size());
  return hipSuccess;
}

void setNode(hipGraphExec_t instance, hipGraphNode_t node, Work work) {
  use(instance);
  graphs.at(instance).nodes.at(reinterpret_cast<std::size_t>(node) - 1) = std::move(work);
}

template <class Handle>
void createGraph(Handle* handle, Graph graph) {
  static_cast<void>(create(handle, Kind::Handle));
  graphs[*handle] = std::move(graph);
}

void destroyGraph(void* handle) {
  const fake::Point& launch = graphs.at(handle).lastLaunch;
  if (launch.queue != nullptr && launch.queue->finished < launch.count) fault = hipErrorIllegalAddress;
  graphs.erase(handle);
  destroy(handle);
}

void waitFor(const std::vector<fake::Point>& goals) {
  ++waits[current];
  timeline.reach(goals);
}

hipError_t poll(const std::vector<fake::Point>& goals) {
  if (spoilsCapture()) return hipErrorStreamCaptureUnsupported;
  return timeline.poll(goals) ? hipSuccess : hipErrorNotReady;
}

template <class Body>
auto locked(const Body& body) {
  const std::lock_guard<std::mutex> lock(mutex);
  return body();
}

}  // namespace

namespace fake {

void seedOrder(unsigned seed) {
  locked([&] { timeline.seed(seed); });
}
void launch(void* stream, std::function<void()> work) {
  locked([&] { add(stream, std::move(work)); });
}
void launchFault(void* stream, int status) {
  launch(stream, [status] { fault = static_cast<hipError_t>(status); });
}
std::size_t heldWork() {
  return locked([] { return timeline.heldWork(); });
}
void beginCapture(void* stream) {
  locked([&] { capture = {stream, capture.number + 1, {}}; });
}

std::vector<std::function<void()>> endCapture(void* stream) {
  return locked(
      [&] { return std::exchange(capture.stream, nullptr) == stream ? capture.graph : std::vector<Work>(); });
}

void failCall(long number, int status) {
  const std::lock_guard<std::mutex> lock(mutex);
  callsUntilFailure = number;
  failure = static_cast<hipError_t>(status);
  failed.clear();
}

void failEvery(const std::string& name, int status) {
  const std::lock_guard<std::mutex> lock(mutex);
  alwaysFailing = name;
  failure = static_cast<hipError_t>(status);
}

std::size_t liveGraphNodes() {
  std::size_t count = 0;
  for (const auto& [handle, graph] : graphs) count += graph.isInstance ? graph.nodes.size() : 0;
  return count;
}

long callsLeftUntilFailure() { return callsUntilFailure; }
std::string failedCall() { return failed; }
int callsOf(const std::string& name) {
  return locked([&] { return callCounts[name]; });
}
std::size_t liveObjects() { return objects.size(); }
int wrongDeviceCalls() { return wrongDevice; }
int waitsFor(int device) { return waits[device]; }
int deviceOf(const void* block) { return objects.at(block).device; }
std::string ranges() {
  return locked([] { return rangeLog; });
}
void addToRanges(const std::string& text) {
  locked([&] { rangeLog += text; });
}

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
hipError_t hipDeviceSynchronize() { return call(__func__, [] { waitFor(timeline.endOfDevice(current)); }); }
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

hipError_t hipMalloc(void** block, size_t bytes) { return call(__func__, [&] { return create(block, Kind::Device, bytes); }); }
hipError_t hipMallocManaged(void** block, size_t bytes, unsigned) { return call(__func__, [&] { return create(block, Kind::Managed, bytes); }); }
hipError_t hipHostMalloc(void** block, size_t bytes, unsigned) { return call(__func__, [&] { return create(block, Kind::Pinned, bytes); }); }
hipError_t hipFree(void* block) { return call(__func__, [&] { destroy(block); }); }
hipError_t hipHostFree(void* block) { return call(__func__, [&] { destroy(block); }); }
hipError_t hipHostRegister(void* array, size_t bytes, unsigned) { return call(__func__, [&] { objects[array] = {current, Kind::Pinned, bytes}; }); }
hipError_t hipHostUnregister(void* array) { return call(__func__, [&] { objects.erase(array); }); }
hipError_t hipHostGetDevicePointer(void** mapped, void* array, unsigned) { return call(__func__, [&] { *mapped = array; }); }
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* address) {
  return call(__func__, [&] {
    const Object* holder = holderOf(address);
    if (holder == nullptr) return hipErrorInvalidValue;
#if HIP_VERSION_MAJOR >= 6
    hipMemoryType& type = attributes->type;
#else
    hipMemoryType& type = attributes->memoryType;
#endif
    type = holder->kind == Kind::Pinned ? hipMemoryTypeHost : hipMemoryTypeDevice;
    attributes->isManaged = holder->kind == Kind::Managed ? 1 : 0;
    attributes->device = holder->device;
    return hipSuccess;
  });
}
hipError_t hipMemPrefetchAsync(const void*, size_t, int, hipStream_t stream) { return call(__func__, [&] { add(stream, [] {}); }); }
hipError_t hipMemsetAsync(void* dst, int value, size_t bytes, hipStream_t stream) {
  return call(__func__, [&] {
    if (kindOf(dst) == Kind::Pageable || !staysInside(dst, bytes)) return hipErrorInvalidValue;
    add(stream, [=] { std::memset(dst, value, bytes); });
    return hipSuccess;
  });
}
hipError_t hipMemcpyAsync(void* dst, const void* src, size_t bytes, hipMemcpyKind, hipStream_t stream) {
  return call(__func__, [&] { return copyRows(dst, bytes, src, bytes, bytes, 1, stream); });
}
hipError_t hipMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t rows, hipMemcpyKind, hipStream_t stream) {
  return call(__func__, [&] { return copyRows(dst, dpitch, src, spitch, width, rows, stream); });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return call(__func__, [&] {
    const hipError_t status = create(stream, Kind::Handle);
    objects.at(*stream).queue = timeline.open(current, flags != hipStreamNonBlocking);
    return status;
  });
}
hipError_t hipStreamDestroy(hipStream_t stream) { return call(__func__, [&] { destroy(stream); }); }
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return call(__func__, [&] {
    *flags = queueOf(stream)->blocking ? hipStreamDefault : hipStreamNonBlocking;
    return stream == capture.stream ? hipErrorStreamCaptureUnsupported : hipSuccess;
  });
}
hipError_t hipStreamSynchronize(hipStream_t stream) { return call(__func__, [&] { waitFor(timeline.endOf(queueOf(stream))); }); }
hipError_t hipStreamQuery(hipStream_t stream) { return call(__func__, [&] { return poll(timeline.endOf(queueOf(stream))); }); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned) {
  return call(__func__, [&] { timeline.add(queueOf(stream), [] {}, {objects.at(event).recorded}); });
}
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* number) {
  return call(__func__, [&] {
    *status = stream == capture.stream ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    *number = capture.number;
  });
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  std::swap(*mode, captureMode);
  return hipSuccess;
}
hipError_t hipEventCreate(hipEvent_t* event) { return call(__func__, [&] { return create(event, Kind::Handle); }); }
hipError_t hipEventDestroy(hipEvent_t event) { return call(__func__, [&] { destroy(event); }); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return call(__func__, [&] { use(event).recorded = timeline.add(queueOf(stream), [] {}); }); }
hipError_t hipEventSynchronize(hipEvent_t event) { return call(__func__, [&] { timeline.reach({objects.at(event).recorded}); }); }
hipError_t hipEventQuery(hipEvent_t event) { return call(__func__, [&] { return poll({objects.at(event).recorded}); }); }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t, hipEvent_t) { return call(__func__, [&] { *milliseconds = 1; }); }

hipError_t hipLaunchKernel(const void* function, dim3 grid, dim3, void** arguments, size_t, hipStream_t stream) {
  return call(__func__, [&] { add(stream, workOf(function, grid, arguments)); });
}
hipError_t hipGraphCreate(hipGraph_t* graph, unsigned) { return call(__func__, [&] { createGraph(graph, {}); }); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return call(__func__, [&] { destroyGraph(graph); }); }
hipError_t hipGraphExecDestroy(hipGraphExec_t instance) { return call(__func__, [&] { destroyGraph(instance); }); }
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* instance, hipGraph_t graph, unsigned long long) {
  return call(__func__, [&] { createGraph(instance, {graphs.at(graph).nodes, true}); });
}
hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, const hipKernelNodeParams* kernel) {
  return call(__func__, [&] { return addNode(node, graph, after, count, workOf(kernel)); });
}
hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, const hipMemsetParams* fill) {
  return call(__func__, [&] { return addNode(node, graph, after, count, workOf(fill)); });
}
hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, void* dst, const void* src, size_t bytes, hipMemcpyKind) {
  return call(__func__, [&] { return addNode(node, graph, after, count, workOf(dst, src, bytes)); });
}
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node, const hipKernelNodeParams* kernel) {
  return call(__func__, [&] { setNode(instance, node, workOf(kernel)); });
}
hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node, const hipMemsetParams* fill) {
  return call(__func__, [&] { setNode(instance, node, workOf(fill)); });
}
hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t instance, hipGraphNode_t node, void* dst, const void* src, size_t bytes, hipMemcpyKind) {
  return call(__func__, [&] { setNode(instance, node, workOf(dst, src, bytes)); });
}
hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  return call(__func__, [&] {
    use(instance);
    for (const Work& node : graphs.at(instance).nodes) graphs.at(instance).lastLaunch = timeline.add(queueOf(stream), node);
  });
}

// A module's signature reads as all zeros, so its kernels can be created and destroyed, but not launched.
hipError_t hipModuleLoadData(hipModule_t* module, const void*) { return call(__func__, [&] { return create(module, Kind::Handle); }); }
hipError_t hipModuleUnload(hipModule_t module) { return call(__func__, [&] { destroy(module); }); }
hipError_t hipModuleGetFunction(hipFunction_t*, hipModule_t module, const char*) { return call(__func__, [&] { use(module); }); }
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
