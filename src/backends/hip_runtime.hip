// HIP's names and differences. It holds no device code, so the host compiler builds it.
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include "backends/device_files.hpp"
#include "backends/gpu/backend.hpp"
#include "backends/hip/recordings.hpp"
#include "backends/hip/runtime_library.hpp"

// The name is expanded before it is quoted, because HIP 6 renames functions by macro. The unevaluated
// assignment checks our signature against the header's.
#define GPURT_QUOTE(text) #text
#ifdef GPURT_HIP_ON_NVIDIA
#define GPURT_BIND_AS(member, function) member = function;
#define GPURT_BIND_FOR_GRAPHS(member, function) member = function;
#else
#define GPURT_BIND_FOR_GRAPHS(member, function) hasGraphs &= runtime.tryBind(member, GPURT_QUOTE(function));
#define GPURT_BIND_AS(member, function)                   \
  static_assert(sizeof(decltype((member) = (function)))); \
  runtime.bind(member, GPURT_QUOTE(function));
#endif

namespace gpurt::core {
namespace {

#ifdef GPURT_HIP_ON_NVIDIA
// HIP 5.2 does not wrap these for a host compiler.
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode));
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* state,
                                   unsigned long long* id) {
  return hipCUDAErrorTohipError(cudaStreamGetCaptureInfo(stream, state, id));
}

template <auto Function>
struct Wrapped;
template <class... Parameters, cudaError_t (*Function)(Parameters...)>
struct Wrapped<Function> {
  static hipError_t call(Parameters... arguments) { return hipCUDAErrorTohipError(Function(arguments...)); }
};
#define GPURT_WRAP(name) constexpr auto& hip##name = Wrapped<cuda##name>::call;
GPURT_VENDOR_GRAPH_CALLS(GPURT_WRAP)
#undef GPURT_WRAP

// Here a kernel is the driver's function, as a module's is.
CUDA_KERNEL_NODE_PARAMS forDriver(const hipKernelNodeParams& kernel) {
  CUDA_KERNEL_NODE_PARAMS parameters{};
  parameters.func = static_cast<CUfunction>(kernel.func);
  parameters.gridDimX = kernel.gridDim.x;
  parameters.gridDimY = kernel.gridDim.y;
  parameters.gridDimZ = kernel.gridDim.z;
  parameters.blockDimX = kernel.blockDim.x;
  parameters.blockDimY = parameters.blockDimZ = 1;
  parameters.sharedMemBytes = kernel.sharedMemBytes;
  parameters.kernelParams = kernel.kernelParams;
  return parameters;
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* earlier,
                                 std::size_t count, const hipKernelNodeParams* kernel) {
  const CUDA_KERNEL_NODE_PARAMS parameters = forDriver(*kernel);
  return hipCUResultTohipError(cuGraphAddKernelNode(node, graph, earlier, count, &parameters));
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                           const hipKernelNodeParams* kernel) {
  const CUDA_KERNEL_NODE_PARAMS parameters = forDriver(*kernel);
  return hipCUResultTohipError(cuGraphExecKernelNodeSetParams(instance, node, &parameters));
}
#endif

class Hip : public VendorCalls<hipError_t, hipStream_t, hipEvent_t, hipMemcpyKind> {
 public:
  using Properties = hipDeviceProp_t;
  using Module = hipModule_t;
  using Function = hipFunction_t;
  using Address = hipDeviceptr_t;
  using CaptureMode = hipStreamCaptureMode;
  using GraphPlan = hipGraph_t;
  using GraphInstance = hipGraphExec_t;
  using Node = hipGraphNode_t;
  using FillParameters = hipMemsetParams;
  // In ROCm each update takes kilobytes of device memory, which come back only when the graph is destroyed.
  static constexpr std::size_t MostGraphUpdates = 16384;
  static constexpr gpurt_abi_backend Id = GPURT_ABI_HIP;
  static constexpr const char* Name = "HIP";
  static constexpr const char* ArchitectureFlag = "--offload-arch=";
  static constexpr CopyKind InferDirection = hipMemcpyDefault;
  static constexpr CaptureMode RelaxedCapture = hipStreamCaptureModeRelaxed;
  static_assert(hipCpuDeviceId == GPURT_CPU_DEVICE);

  Status (*GetDeviceProperties)(Properties*, int) = nullptr;
  Status (*MemPrefetchAsync)(const void*, std::size_t, int, Stream) = nullptr;
  Status (*ThreadExchangeStreamCaptureMode)(CaptureMode*) = nullptr;
  decltype(&hipModuleLoadData) ModuleLoadData = nullptr;
  decltype(&hipModuleUnload) ModuleUnload = nullptr;
  decltype(&hipModuleGetFunction) ModuleGetFunction = nullptr;
  decltype(&hipModuleGetGlobal) ModuleGetGlobal = nullptr;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define GPURT_DECLARE_CALL(name) decltype(&hip##name) name = nullptr;
  GPURT_VENDOR_GRAPH_CALLS(GPURT_DECLARE_CALL)
#undef GPURT_DECLARE_CALL

  Hip() {
#ifndef GPURT_HIP_ON_NVIDIA
    const SharedLibrary runtime = openHipRuntime(HIP_VERSION_MAJOR);
#endif
#define GPURT_BIND(name, ...) GPURT_BIND_AS(VendorCalls::name, hip##name)
    GPURT_COMMON_VENDOR_CALLS(GPURT_BIND)
#undef GPURT_BIND
    GPURT_BIND_AS(DeviceSynchronize, hipDeviceSynchronize)
    GPURT_BIND_AS(GetLastError, hipGetLastError)
    GPURT_BIND_AS(HostAlloc, hipHostMalloc)
    GPURT_BIND_AS(FreeHost, hipHostFree)
    GPURT_BIND_AS(GetErrorString, hipGetErrorString)
    GPURT_BIND_AS(GetDeviceProperties, hipGetDeviceProperties)
    GPURT_BIND_AS(MemPrefetchAsync, hipMemPrefetchAsync)
    GPURT_BIND_AS(ThreadExchangeStreamCaptureMode, hipThreadExchangeStreamCaptureMode)
    GPURT_BIND_AS(getVersion_, hipRuntimeGetVersion)
    GPURT_BIND_AS(getCapture_, hipStreamGetCaptureInfo)
    GPURT_BIND_AS(ModuleLoadData, hipModuleLoadData)
    GPURT_BIND_AS(ModuleUnload, hipModuleUnload)
    GPURT_BIND_AS(ModuleGetFunction, hipModuleGetFunction)
    GPURT_BIND_AS(ModuleGetGlobal, hipModuleGetGlobal)
    GPURT_BIND_AS(getFunctionAttribute_, hipFuncGetAttribute)
    GPURT_BIND_AS(launch_, hipModuleLaunchKernel)
    GPURT_BIND_AS(getAttribute_, hipDeviceGetAttribute)
    GPURT_BIND_AS(getPointerAttributes_, hipPointerGetAttributes)
    GPURT_BIND_AS(launchStub_, hipLaunchKernel)
#define GPURT_BIND(name) GPURT_BIND_FOR_GRAPHS(name, hip##name)
    GPURT_VENDOR_GRAPH_CALLS(GPURT_BIND)
#undef GPURT_BIND
    GPURT_BIND_FOR_GRAPHS(addKernel_, hipGraphAddKernelNode)
    GPURT_BIND_FOR_GRAPHS(updateKernel_, hipGraphExecKernelNodeSetParams)
  }

  // Without a GPU, HIP gives either of these.
  static void explainFailedStart(Status result) {
    if (result == hipErrorNoDevice || result == hipErrorInvalidDevice) {
      const std::string refusal = describeRefusedAccess(GPURT_ABI_HIP);
      fail(GPURT_ERROR_NO_DEVICE, "%s",
           refusal.empty() ? "the HIP runtime reports no device" : refusal.c_str());
    }
#ifdef GPURT_HIP_ON_NVIDIA
    if (result == hipErrorInsufficientDriver) fail(GPURT_ERROR_NO_DRIVER, "no usable NVIDIA driver");
#endif
  }

  // The runtime may be of another minor version than the headers.
  void finishStart() {
    int number = 0;
    static_cast<void>(getVersion_(&number));
    const int version = number / 100000;  // 604 for 6.4
    keepsLaunchedGraphs = version >= 604;
    knowsDestroyedStreams_ = version >= 600 && version < 700;
    // A fill is one to three launches. When these versions update one, they may keep the old number.
    reshapesFills = version < 700 || version >= 702;
  }

#ifndef GPURT_HIP_ON_NVIDIA
  // On most other processors a fence leaves stores in the L2 cache, until a wait has them written back.
  static bool fenceReachesHost(std::string_view architecture) {
    const std::string_view family = architecture.substr(0, 5);
    return architecture.substr(0, 6) == "gfx90a" || family == "gfx94" || family == "gfx95";
  }
#endif

  // These five hide the plain calls, to keep HIP from looking at a stream that has been destroyed.
  Status EventRecord(Event event, Stream stream) {
    const Status result = VendorCalls::EventRecord(event, stream);
    if (result == hipSuccess) recordings_.note(event, stream);
    return result;
  }

  Status EventDestroy(Event event) {
    recordings_.forget(event);
    return VendorCalls::EventDestroy(event);
  }

  Status EventQuery(Event event) { return askWhileStreamExists(VendorCalls::EventQuery, event); }
  Status EventSynchronize(Event event) { return askWhileStreamExists(VendorCalls::EventSynchronize, event); }

  Status StreamDestroy(Stream stream) {
    if (recordings_.hasAnyOn(stream)) {
      if (const Status result = StreamSynchronize(stream); result != hipSuccess) return result;
      recordings_.noteEndOf(stream);
    }
    return VendorCalls::StreamDestroy(stream);
  }

#ifndef GPURT_HIP_ON_NVIDIA
  bool mayAskAbout(Event event) const {
    const auto stream = static_cast<Stream>(recordings_.streamOf(event));
    Capture capture = NoCapture;
    // The application may have destroyed a stream of its own.
    if (stream != nullptr && findCapture(stream, &capture) != hipSuccess) static_cast<void>(GetLastError());
    return capture == NoCapture;
  }
#endif

  static gpurt_error errorFor(int result) noexcept {
    // HIP 6 also gives this for a launch that it merely refused, so it cannot be taken for a lost context.
    if (result == hipErrorLaunchFailure) return GPURT_ERROR_LAUNCH_FAILED;
    if (result == hipErrorInvalidImage || result == hipErrorInvalidKernelFile) {
      return GPURT_ERROR_NO_CODE_FOR_DEVICE;
    }
    // Before HIP 7 this is the answer to an invalid stream.
    if (result == hipErrorContextIsDestroyed && HIP_VERSION_MAJOR < 7) return GPURT_ERROR_INVALID_VALUE;
    return commonErrorFor(result);
  }

  Status currentDevice(int* device) const { return GetDevice(device); }

  Status enterDevice(int device, int* restore) const {
    int current = 0;
    const Status result = GetDevice(&current);
    if (result != hipSuccess || device == current) return result;
    *restore = current;
    return SetDevice(device);
  }

  void leaveDevice(int /*device*/, int restore) const noexcept { static_cast<void>(SetDevice(restore)); }

  // HIP keeps a destroyed stream until its work has run, so the address cannot be reused before that.
  static Status numberStream(Stream stream, std::uint64_t* number) {
#ifdef GPURT_HIP_ON_NVIDIA
    unsigned long long id = 0;
    const cudaError_t result = cudaStreamGetId(stream, &id);
    *number = id;
    return hipCUDAErrorTohipError(result);
#else
    *number = reinterpret_cast<std::uintptr_t>(stream);
    return hipSuccess;
#endif
  }

  Status findCapture(Stream stream, Capture* capture) const {
    hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
    unsigned long long id = 0;
    const Status result = getCapture_(stream, &state, &id);
    if (state != hipStreamCaptureStatusNone) *capture = NoCapture + 1 + id;
    return result;
  }

  // HIP 5.2 cannot say when a graph ends.
  static Status afterCapturedGraph(Stream /*stream*/, void (* /*finish*/)(void*), void* /*context*/) {
    return hipSuccess;
  }

  static std::string architectureOf(const Properties& gpu) {
#ifdef GPURT_HIP_ON_NVIDIA
    return format("sm_%d%d", gpu.major, gpu.minor);
#else
    return gpu.gcnArchName;
#endif
  }

  Status locate(const void* pointer, Location* location) const {
    hipPointerAttribute_t attributes{};
    const Status result = getPointerAttributes_(&attributes, pointer);
    *location = {MemoryKind::Host, 0};
    if (result == hipErrorInvalidValue) {  // HIP 5's answer for ordinary memory
      static_cast<void>(GetLastError());
#ifdef GPURT_HIP_ON_NVIDIA
      // There it is the answer for managed memory too.
      cudaPointerAttributes native{};
      if (cudaPointerGetAttributes(&native, pointer) == cudaSuccess && native.type == cudaMemoryTypeManaged)
        *location = {MemoryKind::Managed, native.device};
#endif
      return hipSuccess;
    }
#if HIP_VERSION_MAJOR >= 6
    const hipMemoryType type = attributes.type;
#else
    const hipMemoryType type = attributes.memoryType;
#endif
    if (attributes.isManaged != 0) {
      *location = {MemoryKind::Managed, attributes.device};
    } else if (type == hipMemoryTypeDevice) {
      *location = {MemoryKind::Device, attributes.device};
    } else if (type == hipMemoryTypeHost) {
      location->kind = kindOfPinned(pointer, attributes.devicePointer);
    }
    return result;
  }

  bool migratesPages(int device) const {
    int concurrent = 0;
    return getAttribute_(&concurrent, hipDeviceAttributeConcurrentManagedAccess, device) == hipSuccess &&
           concurrent != 0;
  }

  Status inspect(Function function, gpurt_abi_kernel_traits& traits) const {
    int registers = 0, localBytes = 0;
    Status result = getFunctionAttribute_(&registers, HIP_FUNC_ATTRIBUTE_NUM_REGS, function);
    if (result == hipSuccess)
      result = getFunctionAttribute_(&localBytes, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
    traits.registers = static_cast<unsigned>(registers);
    traits.local_bytes = static_cast<unsigned>(localBytes);
    return result;
  }

  Status launch(const KernelLaunch& call, Stream stream) const {
    if (call.is_stub != 0)
      return launchStub_(call.function, gridOf(call), call.threads, call.arguments, call.shared_bytes,
                         stream);
    return launch_(static_cast<Function>(call.function), call.grid[0], call.grid[1], call.grid[2],
                   call.threads, 1, 1, call.shared_bytes, stream, call.arguments, nullptr);
  }

  // `earlier` is null for the first node.
  Status addKernel(Node* node, GraphPlan graph, const Node* earlier, bool /*overlaps*/,
                   const KernelLaunch& call) const {
    const hipKernelNodeParams parameters = parametersOf(call);
    return addKernel_(node, graph, earlier, earlier != nullptr ? 1 : 0, &parameters);
  }

  Status updateKernel(GraphInstance instance, Node node, const KernelLaunch& call) const {
    const hipKernelNodeParams parameters = parametersOf(call);
    return updateKernel_(instance, node, &parameters);
  }

 private:
  // An event whose stream is gone has happened, since destroying a stream waits for its work. HIP 6 can also
  // tell that the application has destroyed one of its own.
  Status askWhileStreamExists(Status (*ask)(Event), Event event) {
    if (void* const stream = knowsDestroyedStreams_ ? recordings_.streamOf(event) : nullptr) {
      Capture capture = NoCapture;
      const Status result = findCapture(static_cast<Stream>(stream), &capture);
      if (result == hipErrorContextIsDestroyed) {
        static_cast<void>(GetLastError());
        recordings_.noteEndOf(stream);
      } else if (result != hipSuccess) {
        return result;
      }
    }
    return recordings_.hasOutlivedStream(event) ? hipSuccess : ask(event);
  }

  static dim3 gridOf(const KernelLaunch& call) noexcept { return {call.grid[0], call.grid[1], call.grid[2]}; }

  static hipKernelNodeParams parametersOf(const KernelLaunch& call) noexcept {
    hipKernelNodeParams parameters{};
    parameters.func = call.function;
    parameters.gridDim = gridOf(call);
    parameters.blockDim = call.threads;
    parameters.sharedMemBytes = call.shared_bytes;
    parameters.kernelParams = call.arguments;
    return parameters;
  }

  Recordings recordings_;
  bool knowsDestroyedStreams_ = false;
  Status (*getVersion_)(int*) = nullptr;
  Status (*launchStub_)(const void*, dim3, dim3, void**, std::size_t, Stream) = nullptr;
  decltype(&hipGraphAddKernelNode) addKernel_ = nullptr;
  decltype(&hipGraphExecKernelNodeSetParams) updateKernel_ = nullptr;
  decltype(&hipFuncGetAttribute) getFunctionAttribute_ = nullptr;
  decltype(&hipModuleLaunchKernel) launch_ = nullptr;
  decltype(&hipStreamGetCaptureInfo) getCapture_ = nullptr;
  Status (*getAttribute_)(int*, hipDeviceAttribute_t, int) = nullptr;
  Status (*getPointerAttributes_)(hipPointerAttribute_t*, const void*) = nullptr;
};

}  // namespace

Backend& hipBackend() { return gpuBackend<Hip>(); }

}  // namespace gpurt::core
