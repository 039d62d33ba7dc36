// The contents of <gpurt/atomic.hpp>.
#pragma once

#include <gpurt/detail/portable/atomic_updates.hpp>

namespace gpurt {

/// Atomically adds `value` to `*address`, and returns the previous value. Integers wrap around.
template <class T>
GPURT_HOST_DEVICE T atomicAdd(T* address, detail::AtomicValue<T> value) {
  if constexpr (detail::Atomic<T>::IsInteger) {
#ifdef GPURT_DEVICE_PASS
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
    return detail::addOnGpu(address, value);
#else
    return detail::updateByRetrying<Plus>(address, value);
#endif
  }
}

/// Atomically stores the smaller of `*address` and `value`, and returns the previous value. As with Min, NaN
/// wins over every number.
template <class T>
GPURT_HOST_DEVICE T atomicMin(T* address, detail::AtomicValue<T> value) {
  return detail::keepWinner<Min>(address, value);
}

/// Atomically stores the larger of `*address` and `value`, and returns the previous value. As with Max, NaN
/// wins over every number.
template <class T>
GPURT_HOST_DEVICE T atomicMax(T* address, detail::AtomicValue<T> value) {
  return detail::keepWinner<Max>(address, value);
}

/// Atomically stores `value`, and returns the previous value.
template <class T>
GPURT_HOST_DEVICE T atomicExchange(T* address, detail::AtomicValue<T> value) {
#ifdef GPURT_DEVICE_PASS
  return detail::sameBits<T>(
      ::atomicExch(reinterpret_cast<typename detail::Atomic<T>::Bits*>(address), detail::bitsOf(value)));
#else
  T before;
  __atomic_exchange(address, &value, &before, __ATOMIC_RELAXED);
  return before;
#endif
}

/// Atomically stores `desired` if `*address` has the same bits as `expected`, and returns the previous value.
template <class T>
GPURT_HOST_DEVICE T atomicCompareExchange(T* address, detail::AtomicValue<T> expected,
                                          detail::AtomicValue<T> desired) {
  return detail::compareExchange(address, expected, desired);
}

}  // namespace gpurt
