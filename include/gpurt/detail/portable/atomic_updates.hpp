// How each processor makes an atomic update: with an instruction of its own, or by compare-and-swap.
#pragma once

#include <gpurt/detail/portable/bits.hpp>
#include <gpurt/detail/portable/operations.hpp>

namespace gpurt::detail {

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
#ifdef GPURT_DEVICE_PASS
  return sameBits<T>(
      ::atomicCAS(reinterpret_cast<typename Atomic<T>::Bits*>(address), bitsOf(expected), bitsOf(desired)));
#else
  __atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

template <class Operation, class T>
GPURT_HOST_DEVICE T updateByRetrying(T* address, T value) {
#ifdef GPURT_DEVICE_PASS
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

// For an instruction that, in memory without support for it, does nothing and returns 0. It is first given
// `neutral`, which changes nothing. Any answer but 0 shows that it works at this address.
template <class Operation, class T, class Instruction>
GPURT_HOST_DEVICE T updateAfterProbing(T* address, T value, T neutral, const Instruction& instruction) {
  for (T expected = 0;;) {
    if (const T seen = instruction(neutral); bitsOf(seen) != 0)
      return bitsOf(Operation{}(seen, value)) == bitsOf(seen) ? seen : instruction(value);
    const T found = compareExchange(address, expected, Operation{}(expected, value));
    if (bitsOf(found) == bitsOf(expected)) return found;
    expected = found;
  }
}

#if defined(GPURT_DEVICE_PASS) && defined(__HIP__)

// Before MI300 and gfx12, AMD's GPUs drop a minimum, a maximum or a floating-point addition in pinned or
// managed memory. With -munsafe-fp-atomics, the application promises to use none of that.
template <class Operation, class T, class Instruction>
__device__ T updateOnAmd([[maybe_unused]] T* address, T value, [[maybe_unused]] T neutral,
                         const Instruction& instruction) {
#if defined(__gfx942__) || defined(__gfx950__) || defined(__GFX12__) || defined(__AMDGCN_UNSAFE_FP_ATOMICS__)
  return instruction(value);
#else
  // The compiler would otherwise turn the probe into a load.
  asm volatile("" : "+v"(neutral));
  return updateAfterProbing<Operation>(address, value, neutral, instruction);
#endif
}

template <class T>
__device__ T addOnGpu(T* address, T value) {
#if defined(__gfx90a__)
  constexpr bool HasUnsafeInstruction = true;
#elif defined(__GFX11__) && __clang_major__ >= 20
  constexpr bool HasUnsafeInstruction = sizeof(T) == 4;
#else
  constexpr bool HasUnsafeInstruction = false;
#endif
  if constexpr (HasUnsafeInstruction) {
    // By its bits, since -ffast-math would lose the sign.
    const T minusZero = sameBits<T>(typename Atomic<T>::Bits{1} << (8 * sizeof(T) - 1));
    return updateOnAmd<Plus>(address, value, minusZero,
                             [&](T term) { return unsafeAtomicAdd(address, term); });
  } else {
    return ::atomicAdd(address, value);
  }
}

template <class T>
constexpr T LargestOf = static_cast<T>(~typename Atomic<T>::Bits{0} >> (T(-1) < T(1) ? 1 : 0));

template <class T>
__device__ T keepOnGpu(Min /*rule*/, T* address, T value) {
  return updateOnAmd<Min>(address, value, LargestOf<T>, [&](T offer) {
    return __hip_atomic_fetch_min(address, offer, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  });
}

template <class T>
__device__ T keepOnGpu(Max /*rule*/, T* address, T value) {
  return updateOnAmd<Max>(address, value, static_cast<T>(~LargestOf<T>), [&](T offer) {
    return __hip_atomic_fetch_max(address, offer, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  });
}

#elif defined(GPURT_DEVICE_PASS)

template <class T>
__device__ T addOnGpu(T* address, T value) {
  return ::atomicAdd(address, value);
}

template <class T>
__device__ T keepOnGpu(Min /*rule*/, T* address, T value) {
  return ::atomicMin(address, value);
}

template <class T>
__device__ T keepOnGpu(Max /*rule*/, T* address, T value) {
  return ::atomicMax(address, value);
}

#endif

// No GPU has an instruction for floats that keeps NaN, as Min and Max do.
template <class Rule, class T>
GPURT_HOST_DEVICE T keepWinner(T* address, T value) {
#ifdef GPURT_DEVICE_PASS
  if constexpr (Atomic<T>::IsInteger) {
    using Native = typename Atomic<T>::Ordered;
    return static_cast<T>(keepOnGpu(Rule{}, reinterpret_cast<Native*>(address), static_cast<Native>(value)));
  } else
#endif
    return updateByRetrying<Rule>(address, value);
}

}  // namespace gpurt::detail
