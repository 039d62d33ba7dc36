/// \file
/// Macros that depend on the compiler.
#pragma once

#include <gpurt/abi.h>

/// \cond
// Code that differs by compiler lives in the inline namespace GPURT_DETAIL_COMPILER, so that one functor type
// can be used from files of different compilers in one program. Its number is the release in which that
// code last changed what it stores or expects. Files that check bounds have a namespace of their own.
#ifdef GPURT_CHECK_BOUNDS
#define GPURT_DETAIL_BY(compiler) by_##compiler##_checking_1_1
#else
#define GPURT_DETAIL_BY(compiler) by_##compiler##_1_1
#endif

#if defined(__HIP__) || (defined(__CUDACC__) && defined(GPURT_HIP_ON_NVIDIA))
#include <hip/hip_runtime.h>
#define GPURT_DETAIL_HIP_COMPILE
#define GPURT_GPU_COMPILE
#define GPURT_DETAIL_COMPILER GPURT_DETAIL_BY(hipcc)
#define GPURT_DETAIL_COMPILED_FOR GPURT_ABI_HIP
#define GPURT_DETAIL_VENDOR(name) hip##name
#elif defined(__CUDACC__)
#define GPURT_DETAIL_CUDA_COMPILE
#define GPURT_GPU_COMPILE
// The two compilers register and launch kernels differently, so neither may get the other's copy of a
// function.
#ifdef __NVCC__
#define GPURT_DETAIL_COMPILER GPURT_DETAIL_BY(nvcc)
#else
#define GPURT_DETAIL_COMPILER GPURT_DETAIL_BY(cuda_clang)
#endif
#define GPURT_DETAIL_COMPILED_FOR GPURT_ABI_CUDA
#define GPURT_DETAIL_VENDOR(name) cuda##name
#else
#define GPURT_DETAIL_COMPILER GPURT_DETAIL_BY(host_compiler)
#define GPURT_DETAIL_COMPILED_FOR GPURT_ABI_HOST
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define GPURT_DEVICE_PASS
#endif

#ifdef __CUDACC_RTC__
#define GPURT_DETAIL_COPY_BYTES ::memcpy
#else
#define GPURT_DETAIL_COPY_BYTES __builtin_memcpy
#endif

// Deletes a function, with the reason in the error where the compiler can show it.
#if defined(__clang__) && __clang_major__ >= 19 && !defined(__NVCC__)
#define GPURT_DETAIL_DELETE(reason)                                                                    \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc++26-extensions\"") delete ( \
      reason)_Pragma("clang diagnostic pop")
#else
#define GPURT_DETAIL_DELETE(reason) delete
#endif
/// \endcond

#ifdef GPURT_DETAIL_DOXYGEN
/// Defined when nvcc, hipcc or clang compiles the file as CUDA or HIP, in both the host and the device pass.
#define GPURT_GPU_COMPILE
/// Defined only in the device pass of a CUDA or HIP compilation, like `__CUDA_ARCH__`.
#define GPURT_DEVICE_PASS
/// Define this, as with `-DGPURT_CHECK_BOUNDS`, to bounds-check every access to a View, an Array or a
/// PODSpan.
#define GPURT_CHECK_BOUNDS
#endif

/// Marks a function or lambda that loops may call, on any back end. It is `__host__ __device__` under a GPU
/// compiler, and otherwise empty.
#ifdef GPURT_GPU_COMPILE
#define GPURT_HOST_DEVICE __host__ __device__
#else
#define GPURT_HOST_DEVICE
#endif
