// CUDA's names and differences. It holds no device code, so the host compiler builds it.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "backends/gpu/backend.hpp"

namespace gpurt::core {
namespace {

class Cuda : public VendorCalls<cudaError_t, cudaStream_t, cudaEvent_t, cudaMemcpyKind> {
 public:
  using Properties = cudaDeviceProp;
  using Module = CUmodule;
  using Function = CUfunction;
  using Address = CUdeviceptr;
  using CaptureMode = cudaStreamCaptureMode;
  using GraphPlan = cudaGraph_t;
  using GraphInstance = cudaGraphExec_t;
  using Node = cudaGraphNode_t;
  using FillParameters = cudaMemsetParams;
  static constexpr std::size_t MostGraphUpdates = SIZE_MAX;
  static constexpr gpurt_abi_backend Id = GPURT_ABI_CUDA;
  static constexpr const char* Name = "CUDA";
  static constexpr const char* ArchitectureFlag = "-arch=";
  static constexpr CopyKind InferDirection = cudaMemcpyDefault;
  static constexpr CaptureMode RelaxedCapture = cudaStreamCaptureModeRelaxed;
  static constexpr auto ThreadExchangeStreamCaptureMode = cudaThreadExchangeStreamCaptureMode;

  decltype(&cuModuleLoadData) ModuleLoadData = nullptr;
  decltype(&cuModuleUnload) ModuleUnload = nullptr;
  decltype(&cuModuleGetFunction) ModuleGetFunction = nullptr;
  decltype(&cuModuleGetGlobal) ModuleGetGlobal = nullptr;
#define GPURT_NAME_CALL(name) static constexpr auto name = cuda##name;
  GPURT_VENDOR_GRAPH_CALLS(GPURT_NAME_CALL)
#undef GPURT_NAME_CALL

  Cuda() {
#define GPURT_BIND(name, ...) name = cuda##name;
    GPURT_COMMON_VENDOR_CALLS(GPURT_BIND)
#undef GPURT_BIND
    DeviceSynchronize = cudaDeviceSynchronize;
    GetLastError = cudaGetLastError;
    HostAlloc = cudaHostAlloc;
    FreeHost = cudaFreeHost;
    GetErrorString = cudaGetErrorString;
  }

  // The runtime gives one status for a missing driver and an old one.
  static void explainFailedStart(Status result) {
    if (result == cudaErrorStubLibrary) {
      fail(GPURT_ERROR_NO_DRIVER, "no NVIDIA driver: libcuda.so.1 is the toolkit's stub");
    }
    if (result != cudaErrorInsufficientDriver) return;
    int version = 0;
    if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) {
      fail(GPURT_ERROR_NO_DRIVER, "no NVIDIA driver: libcuda.so.1 was not found");
    }
    fail(GPURT_ERROR_DRIVER_MISMATCH,
         "the NVIDIA driver is too old: it supports CUDA %d.%d, and libgpurt needs %d", version / 1000,
         version % 1000 / 10, CUDART_VERSION / 1000);
  }

  void finishStart() {
    bindDriver(getContext_, "cuCtxGetCurrent");
    bindDriver(getContextDevice_, "cuCtxGetDevice");
    bindDriver(isCapturing_, "cuStreamIsCapturing");
    bindDriver(pushContext_, "cuCtxPushCurrent");
    bindDriver(popContext_, "cuCtxPopCurrent");
    bindDriver(retainContext_, "cuDevicePrimaryCtxRetain");
    bindDriver(releaseContext_, "cuDevicePrimaryCtxRelease");
    bindDriver(ModuleLoadData, "cuModuleLoadData");
    bindDriver(ModuleUnload, "cuModuleUnload");
    bindDriver(ModuleGetFunction, "cuModuleGetFunction");
    bindDriver(ModuleGetGlobal, "cuModuleGetGlobal");
    bindDriver(getAttribute_, "cuFuncGetAttribute");
    bindDriver(launch_, "cuLaunchKernelEx");
    bindDriver(addKernel_, "cuGraphAddKernelNode");
    bindDriver(updateKernel_, "cuGraphExecKernelNodeSetParams");
#if CUDART_VERSION >= 12030
    int driver = 0;
    hasOverlappingEdges_ = cudaDriverGetVersion(&driver) == cudaSuccess && driver >= 12030;
#endif
  }

  static gpurt_error errorFor(int result) noexcept {
    switch (result) {
      case cudaErrorUnsupportedPtxVersion:
        return GPURT_ERROR_PTX_TOO_NEW;
      case cudaErrorCallRequiresNewerDriver:
      case cudaErrorSystemDriverMismatch:
      case cudaErrorCompatNotSupportedOnDevice:
        return GPURT_ERROR_DRIVER_MISMATCH;
      case cudaErrorLaunchTimeout:
      case cudaErrorHardwareStackError:
      case cudaErrorIllegalInstruction:
      case cudaErrorMisalignedAddress:
      case cudaErrorInvalidAddressSpace:
      case cudaErrorInvalidPc:
      case cudaErrorLaunchFailure:
      case cudaErrorMpsClientTerminated:
      case cudaErrorExternalDevice:
      case 226:  // cudaErrorContained, since CUDA 12.8
      case 721:  // cudaErrorTensorMemoryLeak, likewise
        return GPURT_ERROR_CONTEXT_LOST;
      default:
        return commonErrorFor(result);
    }
  }

  // A thread of a C or Fortran program may never get one. Asking for its device would then fail, and the
  // driver takes microseconds to log each failure.
  bool lacksContext() const {
    CUcontext context = nullptr;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): without a driver, no device is asked for
    return getContext_(&context) == CUDA_SUCCESS && context == nullptr;
  }

  // The driver answers in a third of the runtime's time. Choosing a device gives a thread its context.
  Status currentDevice(int* device) const {
    *device = 0;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): without a driver, no device is asked for
    return lacksContext() || getContextDevice_(device) == CUDA_SUCCESS ? cudaSuccess : cudaGetDevice(device);
  }

  // Through the driver's context stack: going back with cudaSetDevice would create a context on device 0
  // for every new thread, and so in every MPI rank.
  Status enterDevice(int device, int* restore) const {
    int current = 0;
    if (!lacksContext() && getContextDevice_(&current) == CUDA_SUCCESS && current == device)
      return cudaSuccess;
    CUcontext context = nullptr;
    CUresult result = retainContext_(&context, device);
    if (result != CUDA_SUCCESS) return static_cast<Status>(result);
    result = pushContext_(context);
    if (result == CUDA_SUCCESS) {
      *restore = current;
    } else {
      releaseContext_(device);
    }
    return static_cast<Status>(result);
  }

  void leaveDevice(int device, int /*restore*/) const noexcept {
    CUcontext context = nullptr;
    popContext_(&context);
    releaseContext_(device);
  }

  // A destroyed stream's address can be reused while its work still runs, but its number cannot.
  static Status numberStream(Stream stream, std::uint64_t* number) {
    unsigned long long id = 0;
    const Status result = cudaStreamGetId(stream, &id);
    *number = id;
    return result;
  }

  Status findCapture(Stream stream, Capture* capture) const {
    CUstreamCaptureStatus quickly = CU_STREAM_CAPTURE_STATUS_NONE;
    if (isCapturing_(stream, &quickly) == CUDA_SUCCESS && quickly == CU_STREAM_CAPTURE_STATUS_NONE)
      return cudaSuccess;
    cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    unsigned long long id = 0;
    const Status result = cudaStreamGetCaptureInfo(stream, &state, &id);
    if (state != cudaStreamCaptureStatusNone) *capture = NoCapture + 1 + id;
    return result;
  }

  static Status afterCapturedGraph(Stream stream, void (*finish)(void*), void* context) {
    cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    cudaUserObject_t object = nullptr;
    Status result = cudaStreamGetCaptureInfo(stream, &state, nullptr, &graph);
    if (result != cudaSuccess || state != cudaStreamCaptureStatusActive) return result;
    result = cudaUserObjectCreate(&object, context, finish, 1, cudaUserObjectNoDestructorSync);
    return result != cudaSuccess ? result
                                 : cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  }

  static Status GetDeviceProperties(Properties* properties, int device) {
    return cudaGetDeviceProperties(properties, device);
  }

  static std::string architectureOf(const Properties& gpu) { return format("sm_%d%d", gpu.major, gpu.minor); }

  static Status locate(const void* pointer, Location* location) {
    cudaPointerAttributes attributes{};
    const Status result = cudaPointerGetAttributes(&attributes, pointer);
    switch (attributes.type) {
      case cudaMemoryTypeDevice:
        *location = {MemoryKind::Device, attributes.device};
        break;
      case cudaMemoryTypeManaged:
        *location = {MemoryKind::Managed, attributes.device};
        break;
      case cudaMemoryTypeHost:
        *location = {kindOfPinned(pointer, attributes.devicePointer), 0};
        break;
      case cudaMemoryTypeUnregistered:
        *location = {MemoryKind::Host, 0};
        break;
    }
    return result;
  }

  static bool migratesPages(int device) {
    int concurrent = 0;
    return cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, device) == cudaSuccess &&
           concurrent != 0;
  }

  static Status MemPrefetchAsync(const void* pointer, std::size_t bytes, int device, Stream stream) {
#if CUDART_VERSION >= 13000
    cudaMemLocation target{};
    target.type = device == GPURT_CPU_DEVICE ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    target.id = device == GPURT_CPU_DEVICE ? 0 : device;
    return cudaMemPrefetchAsync(pointer, bytes, target, 0, stream);
#else
    return cudaMemPrefetchAsync(pointer, bytes, device == GPURT_CPU_DEVICE ? cudaCpuDeviceId : device,
                                stream);
#endif
  }

  Status inspect(Function function, gpurt_abi_kernel_traits& traits) const {
    int registers = 0, localBytes = 0, architecture = 0;
    CUresult result = getAttribute_(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    if (result == CUDA_SUCCESS)
      result = getAttribute_(&localBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
    if (result == CUDA_SUCCESS)
      result = getAttribute_(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function);
    traits.registers = static_cast<unsigned>(registers);
    traits.local_bytes = static_cast<unsigned>(localBytes);
    traits.can_overlap = architecture >= 90 ? 1 : 0;
    return static_cast<Status>(result);
  }

  Status launch(const KernelLaunch& call, Stream stream) const {
    CUlaunchAttribute overlap{};
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{call.grid[0],
                                call.grid[1],
                                call.grid[2],
                                call.threads,
                                1,
                                1,
                                call.shared_bytes,
                                stream != nullptr ? stream : CU_STREAM_LEGACY,
                                &overlap,
                                call.overlap};
    return static_cast<Status>(
        launch_(&config, static_cast<Function>(call.function), call.arguments, nullptr));
  }

  // `earlier` is null for the first node.
  Status addKernel(Node* node, GraphPlan graph, const Node* earlier, bool overlaps,
                   const KernelLaunch& call) const {
    const CUDA_KERNEL_NODE_PARAMS parameters = parametersOf(call);
    if (!overlaps || !hasOverlappingEdges_)
      return static_cast<Status>(addKernel_(node, graph, earlier, earlier != nullptr ? 1 : 0, &parameters));
    const auto result = static_cast<Status>(addKernel_(node, graph, nullptr, 0, &parameters));
    return result != cudaSuccess ? result : addOverlappingEdge(graph, earlier, node);
  }

  Status updateKernel(GraphInstance instance, Node node, const KernelLaunch& call) const {
    const CUDA_KERNEL_NODE_PARAMS parameters = parametersOf(call);
    return static_cast<Status>(updateKernel_(instance, node, &parameters));
  }

 private:
  static CUDA_KERNEL_NODE_PARAMS parametersOf(const KernelLaunch& call) noexcept {
    CUDA_KERNEL_NODE_PARAMS parameters{};
    parameters.func = static_cast<Function>(call.function);
    parameters.gridDimX = call.grid[0];
    parameters.gridDimY = call.grid[1];
    parameters.gridDimZ = call.grid[2];
    parameters.blockDimX = call.threads;
    parameters.blockDimY = parameters.blockDimZ = 1;
    parameters.sharedMemBytes = call.shared_bytes;
    parameters.kernelParams = call.arguments;
    return parameters;
  }

  static Status addOverlappingEdge([[maybe_unused]] GraphPlan graph, [[maybe_unused]] const Node* from,
                                   [[maybe_unused]] const Node* to) {
#if CUDART_VERSION >= 12030
    cudaGraphEdgeData edge{};
    edge.from_port = cudaGraphKernelNodePortProgrammatic;
    edge.type = cudaGraphDependencyTypeProgrammatic;
#endif
#if CUDART_VERSION >= 13000
    return cudaGraphAddDependencies(graph, from, to, &edge, 1);
#elif CUDART_VERSION >= 12030
    return cudaGraphAddDependencies_v2(graph, from, to, &edge, 1);
#else
    return cudaErrorNotSupported;
#endif
  }

  template <class Call>
  static void bindDriver(Call*& function, const char* name) {
    void* address = nullptr;
#if CUDART_VERSION >= 12050
    const Status result = cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr);
#else
    const Status result = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr);
#endif
    if (result != cudaSuccess || address == nullptr) {
      fail(GPURT_ERROR_DRIVER_MISMATCH, "the NVIDIA driver lacks %s", name);
    }
    function = reinterpret_cast<Call*>(address);
  }

  decltype(&cuFuncGetAttribute) getAttribute_ = nullptr;
  decltype(&cuLaunchKernelEx) launch_ = nullptr;
  decltype(&cuGraphAddKernelNode) addKernel_ = nullptr;
  decltype(&cuGraphExecKernelNodeSetParams) updateKernel_ = nullptr;
  bool hasOverlappingEdges_ = false;
  decltype(&cuCtxGetCurrent) getContext_ = nullptr;
  CUresult (*getContextDevice_)(CUdevice*) = nullptr;
  decltype(&cuStreamIsCapturing) isCapturing_ = nullptr;
  decltype(&cuCtxPushCurrent) pushContext_ = nullptr;
  decltype(&cuCtxPopCurrent) popContext_ = nullptr;
  decltype(&cuDevicePrimaryCtxRetain) retainContext_ = nullptr;
  decltype(&cuDevicePrimaryCtxRelease) releaseContext_ = nullptr;
};

}  // namespace

Backend& cudaBackend() { return gpuBackend<Cuda>(); }

}  // namespace gpurt::core
