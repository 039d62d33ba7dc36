// The contents of <gpurt/atomic.hpp>.
#pragma once

#include <gpurt/detail/portable/bits.hpp>
#include <gpurt/detail/portable/operations.hpp>

namespace gpurt {

/// \cond
namespace detail {

template <class T>
struct Atomic {
  static_assert(sizeof(T) == 0, "gpurt: atomics take 32- and 64-bit integers, float and double");
};

template <class T, class Word, class Signed, bool Integer>
struct AtomicTraits {
  using Value = T;
  using Bits = Word;
  using Ordered = Signed;
  static constexpr bool IsInteger = Integer;
};

// clang-format off
template <> struct Atomic<int> : AtomicTraits<int, unsigned, int, true> {};
template <> struct Atomic<unsigned> : AtomicTraits<unsigned, unsigned, unsigned, true> {};
template <> struct Atomic<long> : AtomicTraits<long, unsigned long long, long long, true> {};
template <> struct Atomic<unsigned long> : AtomicTraits<unsigned long, unsigned long long, unsigned long long, true> {};
template <> struct Atomic<long long> : AtomicTraits<long long, unsigned long long, long long, true> {};
template <> struct Atomic<unsigned long long> : AtomicTraits<unsigned long long, unsigned long long, unsigned long long, true> {};
template <> struct Atomic<float> : AtomicTraits<float, unsigned, float, false> {};
template <> struct Atomic<double> : AtomicTraits<double, unsigned long long, double, false> {};
// clang-format on

template <class T>
using AtomicValue = typename Atomic<T>::Value;

template <class T>
GPURT_HOST_DEVICE auto bitsOf(T value) {
  return sameBits<typename Atomic<T>::Bits>(value);
}

template <class T>
GPURT_HOST_DEVICE T compareExchange(T* address, T expected, T desired) {
#ifdef __CUDA_ARCH__
  return sameBits<T>(
      ::atomicCAS(reinterpret_cast<typename Atomic<T>::Bits*>(address), bitsOf(expected), bitsOf(desired)));
#else
  __atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

template <class Operation, class T>
GPURT_HOST_DEVICE T updateByRetrying(T* address, T value) {
#ifdef __CUDA_ARCH__
  T seen = *static_cast<volatile T*>(address);
#else
  T seen;
  __atomic_load(address, &seen, __ATOMIC_RELAXED);
#endif
  for (;;) {
    const T wanted = Operation{}(seen, value);
    if (bitsOf(wanted) == bitsOf(seen)) return seen;
    const T found = compareExchange(address, seen, wanted);
    if (bitsOf(found) == bitsOf(seen)) return seen;
    seen = found;
  }
}

}  // namespace detail
/// \endcond

/// Adds `value`. Integers wrap around.
template <class T>
GPURT_HOST_DEVICE T atomicAdd(T* address, detail::AtomicValue<T> value) {
  if constexpr (detail::Atomic<T>::IsInteger) {
#ifdef __CUDA_ARCH__
    return static_cast<T>(
        ::atomicAdd(reinterpret_cast<typename detail::Atomic<T>::Bits*>(address), detail::bitsOf(value)));
#else
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
#endif
  } else {
#ifdef GPURT_DEVICE_PASS
    // The instruction for floats takes subnormal operands and results for zero. From 2^-101 up, a value
    // leaves no trace of a subnormal that it is added to, and cannot cancel to one.
    if constexpr (sizeof(T) == 4) {
      if (value < 0x1p-101F && value > -0x1p-101F) return detail::updateByRetrying<Plus>(address, value);
    }
    return ::atomicAdd(address, value);
#else
    return detail::updateByRetrying<Plus>(address, value);
#endif
  }
}

/// Keeps the smaller value, by the rule of Min.
template <class T>
GPURT_HOST_DEVICE T atomicMin(T* address, detail::AtomicValue<T> value) {
#ifdef __CUDA_ARCH__
  if constexpr (detail::Atomic<T>::IsInteger) {
    using Native = typename detail::Atomic<T>::Ordered;
    return static_cast<T>(::atomicMin(reinterpret_cast<Native*>(address), static_cast<Native>(value)));
  } else
#endif
    return detail::updateByRetrying<Min>(address, value);
}

/// Keeps the larger value, by the rule of Max.
template <class T>
GPURT_HOST_DEVICE T atomicMax(T* address, detail::AtomicValue<T> value) {
#ifdef __CUDA_ARCH__
  if constexpr (detail::Atomic<T>::IsInteger) {
    using Native = typename detail::Atomic<T>::Ordered;
    return static_cast<T>(::atomicMax(reinterpret_cast<Native*>(address), static_cast<Native>(value)));
  } else
#endif
    return detail::updateByRetrying<Max>(address, value);
}

/// Stores `value`.
template <class T>
GPURT_HOST_DEVICE T atomicExchange(T* address, detail::AtomicValue<T> value) {
#ifdef __CUDA_ARCH__
  return detail::sameBits<T>(
      ::atomicExch(reinterpret_cast<typename detail::Atomic<T>::Bits*>(address), detail::bitsOf(value)));
#else
  T before;
  __atomic_exchange(address, &value, &before, __ATOMIC_RELAXED);
  return before;
#endif
}

/// Stores `desired` if the bits there are those of `expected`.
template <class T>
GPURT_HOST_DEVICE T atomicCompareExchange(T* address, detail::AtomicValue<T> expected,
                                          detail::AtomicValue<T> desired) {
  return detail::compareExchange(address, expected, desired);
}

}  // namespace gpurt
