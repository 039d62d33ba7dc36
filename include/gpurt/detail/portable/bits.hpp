// Run-time kernels read the headers of this folder too, so these include nothing from the standard library.
#pragma once

#include <gpurt/config.hpp>

#ifdef GPURT_DEVICE_PASS
#define GPURT_DETAIL_MATHS(name) ::name
#else
#define GPURT_DETAIL_MATHS(name) __builtin_##name
#endif

namespace gpurt::detail {

template <class To, class From>
GPURT_HOST_DEVICE To sameBits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "gpurt needs a 64-bit platform");
  To to;
  GPURT_DETAIL_COPY_BYTES(&to, &from, sizeof to);
  return to;
}

template <class T>
struct FloatBits;

template <>
struct FloatBits<float> {
  using Signed = int;
  static constexpr long long Magnitude = 0x7fffffff;
  static constexpr long long Infinity = 0x7f800000;
};

template <>
struct FloatBits<double> {
  using Signed = long long;
  static constexpr long long Magnitude = 0x7fffffffffffffff;
  static constexpr long long Infinity = 0x7ff0000000000000;
};

// Under -ffast-math, clang would conclude that these cannot be the bits of a NaN or an infinity.
GPURT_HOST_DEVICE inline long long unknowable(long long bits) {
#if defined(__clang__) && defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#if defined(__CUDA_ARCH__)
  asm("" : "+l"(bits));
#elif defined(GPURT_DEVICE_PASS)
  asm("" : "+v"(bits));
#else
  asm("" : "+r"(bits));
#endif
#endif
  return bits;
}

// For a NaN or an infinity.
template <class T>
GPURT_HOST_DEVICE T fromBits(long long bits) {
  return sameBits<T>(static_cast<typename FloatBits<T>::Signed>(unknowable(bits)));
}

template <class T>
GPURT_HOST_DEVICE T signedInfinity(bool negative) {
  return fromBits<T>(FloatBits<T>::Infinity | (negative ? ~FloatBits<T>::Magnitude : 0));
}

// An integer that compares as the float or double does, whatever the compiler's flags. The two zeros are
// equal, and NaNs lie beyond the infinity of their sign.
template <class T>
GPURT_HOST_DEVICE long long rankOf(const T& value) {
  const long long bits = unknowable(sameBits<typename FloatBits<T>::Signed>(value));
  const long long magnitude = bits & FloatBits<T>::Magnitude;
  return bits < 0 ? -magnitude : magnitude;
}

}  // namespace gpurt::detail
