// The start of every run-time kernel: evens out NVRTC, hipRTC and the host compiler.
#if defined(__CUDACC_RTC__) || defined(__HIP__)

#define GPURT_GPU_COMPILE
#define GPURT_DEVICE_PASS
#define GPURT_DEVICE_ONLY
#define GPURT_HOST_DEVICE __device__
#ifdef __HIP__
#define GPURT_COPY_BYTES __builtin_memcpy
#else
#define GPURT_COPY_BYTES ::memcpy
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

#else

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#define GPURT_HOST_DEVICE
#define GPURT_COPY_BYTES __builtin_memcpy

// GPUs have these built in.
template <class A, class B>
auto min(A a, B b) {
  return b < a || a != a ? b : a;
}

template <class A, class B>
auto max(A a, B b) {
  return a < b || a != a ? b : a;
}

#endif

#define GPURT_COMPILER at_run_time
#define GPURT_KERNEL static inline

namespace gpurt {

// Laid out like C's and Fortran's complex numbers.
template <class T>
struct Complex {
  T re, im;

  GPURT_HOST_DEVICE Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  GPURT_HOST_DEVICE Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  GPURT_HOST_DEVICE Complex operator*(Complex b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
  GPURT_HOST_DEVICE Complex operator*(T scale) const { return {re * scale, im * scale}; }
};

}  // namespace gpurt
