// The start of every run-time kernel: evens out NVRTC, hipRTC, clang for either GPU, and the host compiler.
#line 1 "gpurt's text"
#if defined(__CUDACC_RTC__) || defined(__HIP__) || defined(__CUDA__)

#define GPURT_GPU_COMPILE
#define GPURT_DEVICE_PASS
#define GPURT_DETAIL_DEVICE_ONLY
#define GPURT_HOST_DEVICE __device__
#ifdef __clang__
#define GPURT_DETAIL_COPY_BYTES __builtin_memcpy
#else
#define GPURT_DETAIL_COPY_BYTES ::memcpy
#endif

// Through macros, because hipRTC defines some of these names itself, differently from release to release.
typedef signed char gpurt_int8;
typedef unsigned char gpurt_uint8;
typedef unsigned short gpurt_uint16;
typedef unsigned gpurt_uint32;
typedef unsigned long gpurt_uint64;
#define int8_t gpurt_int8
#define int16_t short
#define int32_t int
#define int64_t long
#define uint8_t gpurt_uint8
#define uint16_t gpurt_uint16
#define uint32_t gpurt_uint32
#define uint64_t gpurt_uint64
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fc00000)
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef M_E
#define M_E 2.7182818284590452354
#endif
#ifndef INT32_MAX
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615UL
#endif
#ifndef DBL_MAX
#define DBL_EPSILON 2.2204460492503131e-16
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define FLT_EPSILON 1.19209290e-07F
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F
#endif

#else

// Not from the C headers, whose other names a GPU would lack.
typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __SIZE_TYPE__ size_t;
// It is slow to compile, but only through it does g++ learn of the C library's vectorized functions.
#ifdef __FAST_MATH__
#include <math.h>
#endif
#define GPURT_HOST_DEVICE
#define GPURT_DETAIL_COPY_BYTES __builtin_memcpy

#endif

// These go around the source, whose functions carry no mark.
#if defined(GPURT_GPU_COMPILE) && defined(__clang__)
#define GPURT_DETAIL_BEGIN_SOURCE _Pragma("clang force_cuda_host_device begin")
#define GPURT_DETAIL_END_SOURCE _Pragma("clang force_cuda_host_device end")
#else
#define GPURT_DETAIL_BEGIN_SOURCE
#define GPURT_DETAIL_END_SOURCE
#endif

#define GPURT_DETAIL_COMPILER at_run_time
#define GPURT_DETAIL_AT_RUN_TIME
#define GPURT_KERNEL static inline
