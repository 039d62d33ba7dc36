// What all kernels share. Empty unless a GPU compiler reads it.
#pragma once

#include <gpurt/detail/portable/walk.hpp>
#include <gpurt/loop_options.hpp>
#include <type_traits>

#ifdef GPURT_GPU_COMPILE

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// ptxas drops a minimum that the architecture cannot hold, so it is clamped first.
GPURT_HOST_DEVICE constexpr unsigned minResidentBlocks(unsigned blockSize, unsigned minResidentThreads) {
#ifdef __CUDA_ARCH__
  const unsigned arch = __CUDA_ARCH__;
#else
  const unsigned arch = 0;
#endif
  unsigned threads = 1024;
  unsigned blocks = 16;
  if (arch == 600 || arch == 610 || arch == 700 || arch == 800 || arch == 900 || arch == 1000 ||
      arch == 1030) {
    threads = 2048;
    blocks = 32;
  } else if (arch >= 860) {
    threads = 1536;
    blocks = arch >= 890 ? 24 : 16;
  }
  const unsigned fitting = threads / blockSize < blocks ? threads / blockSize : blocks;
  const unsigned wanted = (minResidentThreads + blockSize - 1) / blockSize;
  return wanted < fitting ? wanted : fitting;
}

template <unsigned BlockSize, unsigned MinResidentThreads>
constexpr bool IsDefaultSetting =
    BlockSize == DefaultBlockSize && MinResidentThreads == DefaultMinResidentThreads;

#ifdef GPURT_DETAIL_HIP_COMPILE
#define GPURT_DETAIL_KERNEL_BOUNDS(blockSize, minResidentThreads) __launch_bounds__(blockSize)
#define GPURT_DETAIL_FRUGAL_BOUNDS(blockSize, minResidentThreads) __launch_bounds__(blockSize)
#else
#define GPURT_DETAIL_KERNEL_BOUNDS(blockSize, minResidentThreads) \
  __launch_bounds__(blockSize, ::gpurt::detail::minResidentBlocks(blockSize, minResidentThreads))
// ptxas takes a minimum of blocks as leave to use the registers that it allows. A larger block without one
// sets the same limit, and lets ptxas weigh them as it would for the application's own kernel.
#define GPURT_DETAIL_FRUGAL_BOUNDS(blockSize, minResidentThreads)                             \
  __launch_bounds__(                                                                          \
      (IsDefaultSetting<blockSize, minResidentThreads> ? (minResidentThreads) : (blockSize)), \
      (IsDefaultSetting<blockSize, minResidentThreads> ? 0                                    \
                                                       : minResidentBlocks(blockSize, minResidentThreads)))
#endif

// A functor that changes itself gets a fresh copy for each call, so no back end can show it other indices.
template <class F, class... Arguments>
__device__ __forceinline__ auto callOnDevice(const F& f, const Arguments&... arguments) {
  if constexpr (std::is_invocable_v<const F&, const Arguments&...>) {
    return f(arguments...);
  } else {
    F copy = f;
    return copy(arguments...);
  }
}

template <class... Parameters>
gpurt_error inspectKernel(void (*kernel)(Parameters...), gpurt_abi_kernel_traits* traits) {
  GPURT_DETAIL_VENDOR(FuncAttributes) attributes{};
  const int status =
      GPURT_DETAIL_VENDOR(FuncGetAttributes)(&attributes, reinterpret_cast<const void*>(kernel));
  traits->registers = static_cast<uint32_t>(attributes.numRegs);
  traits->local_bytes = static_cast<uint32_t>(attributes.localSizeBytes);
#ifdef GPURT_DETAIL_CUDA_COMPILE
  traits->can_overlap = attributes.ptxVersion >= 90 ? 1 : 0;
#endif
  return gpurt_abi_vendor_error(status, "loading the kernel");
}

// The default stream goes by name, since null is another one in a file with per-thread default streams.
inline GPURT_DETAIL_VENDOR(Stream_t) nativeStreamOf(const gpurt_abi_launch& launch) noexcept {
#ifdef GPURT_DETAIL_CUDA_COMPILE
  if (launch.native_stream == nullptr) return cudaStreamLegacy;
#elif defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#error \
    "gpurt: HIP has no portable name for the legacy stream; compile loops without per-thread default streams"
#endif
  return static_cast<GPURT_DETAIL_VENDOR(Stream_t)>(launch.native_stream);
}

template <class T>
struct Exactly {
  using Type = T;
};

// In ascending order.
#ifdef __CUDA_ARCH_LIST__
#define GPURT_DETAIL_ARCHITECTURES __CUDA_ARCH_LIST__
#else
#define GPURT_DETAIL_ARCHITECTURES 0
#endif

#ifdef __HIP__
constexpr decltype(gpurt_abi_kernel_call::find_function) findFunction = nullptr;
#else
// The library has its own copy of CUDA's runtime, which knows a kernel only by the driver's name for it.
inline gpurt_error findFunction(void** function, const void* stub) {
  cudaFunction_t found = nullptr;
  const int status = cudaGetFuncBySymbol(&found, stub);
  *function = found;
  return gpurt_abi_vendor_error(status, "loading the kernel");
}
#endif

struct BlockShape {
  BlockShape(unsigned threadCount, unsigned bytes = 0) noexcept : threads(threadCount), sharedBytes(bytes) {}
  unsigned threads;
  unsigned sharedBytes;
};

// The launch's own status is the one that counts: the vendor's last error may be someone else's.
template <class... Parameters>
gpurt_error launchKernel(void (*kernel)(Parameters...), dim3 grid, BlockShape block,
                         const gpurt_abi_launch& launch,
                         const typename Exactly<Parameters>::Type&... arguments) {
  void* addresses[] = {const_cast<void*>(static_cast<const void*>(__builtin_addressof(arguments)))...};
  // What the library remembers may be of an unloaded plugin that had this address.
  constexpr int Architectures[] = {GPURT_DETAIL_ARCHITECTURES};
  constexpr bool MayWait = Architectures[std::extent_v<decltype(Architectures)> - 1] >= 900;
  const uint32_t overlaps = MayWait ? launch.overlap : 0;
  if (launch.holder != nullptr) {
    const uint32_t bytes[] = {sizeof(Parameters)...};
    const gpurt_abi_kernel_call call{reinterpret_cast<void*>(kernel),
                                     findFunction,
                                     1,
                                     overlaps,
                                     {grid.x, grid.y, grid.z},
                                     block.threads,
                                     block.sharedBytes,
                                     sizeof...(Parameters),
                                     addresses,
                                     bytes};
    return gpurt_abi_hold_kernel(&launch, &call);
  }
#ifdef GPURT_DETAIL_HIP_COMPILE
  const int status = hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block.threads, addresses,
                                     block.sharedBytes, nativeStreamOf(launch));
#else
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid,     block.threads, block.sharedBytes, nativeStreamOf(launch),
                                  &overlap, overlaps};
  const int status = cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), addresses);
#endif
  return status == 0 ? GPURT_SUCCESS : gpurt_abi_vendor_error(status, "the launch");
}

GPURT_HOST_DEVICE constexpr unsigned blocksFor(uint64_t count, uint64_t perBlock) {
  return static_cast<unsigned>((count + perBlock - 1) / perBlock);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail

#endif
