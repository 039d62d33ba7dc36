// How threads cover a range.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

// A batch's trail holds the address of a word in mapped memory, and above that a number for the kernel to
// leave there, by which a fault can be traced. Its lowest bit lets the next kernel get ready at once, which
// pays only while the device has room for both. Outside a batch a trail is 0.
constexpr unsigned TrailAddressBits = 48;
constexpr uint64_t TrailAdmitsNext = 1;

#ifdef GPURT_GPU_COMPILE
// Reads a word of each of an argument's first cache lines.
template <class T>
__device__ __forceinline__ unsigned sampleOf(const T& argument) {
  unsigned sample = 0;
#pragma unroll
  for (size_t offset = 0; offset + sizeof sample <= sizeof(T) && offset < 1024; offset += 64) {
    unsigned word = 0;
    GPURT_DETAIL_COPY_BYTES(&word, reinterpret_cast<const char*>(__builtin_addressof(argument)) + offset,
                            sizeof word);
    sample ^= word;
  }
  return sample;
}

// Every kernel starts with this, which allows it to be launched while its predecessor is still draining.
template <class... Arguments>
__device__ __forceinline__ void awaitPredecessor(uint64_t trail,
                                                 [[maybe_unused]] const Arguments&... arguments) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if ((trail & TrailAdmitsNext) != 0) {
    asm volatile("griddepcontrol.launch_dependents;");
    // Doing that twice changes nothing, but the test brings the arguments into the cache during the wait.
    if ((detail::sampleOf(arguments) ^ ... ^ 0) == 1) asm volatile("griddepcontrol.launch_dependents;");
  }
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  const auto number = static_cast<uint32_t>(trail >> TrailAddressBits);
  if (number != 0 && (threadIdx.x | blockIdx.x | blockIdx.y | blockIdx.z) == 0) {
    const uint64_t address = trail & ((uint64_t{1} << TrailAddressBits) - 1 - TrailAdmitsNext);
    *reinterpret_cast<volatile uint32_t*>(address) = number;
  }
}

template <unsigned BlockSize, class Visit>
__device__ __forceinline__ void walkOnDevice(size_t first, unsigned count, unsigned perBlock,
                                             const Visit& visit) {
  const unsigned start = blockIdx.x * perBlock;
  const unsigned end = count - start < perBlock ? count : start + perBlock;
  // Not unrolled: that would not let loads pass the functor's stores, and would cost a heavy one registers.
#pragma unroll 1
  for (unsigned offset = start + threadIdx.x; offset < end; offset += BlockSize) visit(first + offset);
}
#endif

#ifndef GPURT_DETAIL_DEVICE_ONLY
// g++ -O2 vectorizes only loops of a known length that need no overlap test. Indices are independent.
// Unrolling then leaves one branch for a block of floats, where there would be five.
#if defined(__GNUC__) && !defined(__clang__) && !defined(GPURT_DEVICE_PASS)
#define GPURT_DETAIL_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#else
#define GPURT_DETAIL_INDEPENDENT_ITERATIONS
#endif

// A view's first stride is usually 1, but only a loop that is compiled for that case vectorizes. clang makes
// such a copy unasked, and g++ only at -O3. Before g++ 12 the attribute also resets other options.
#if __GNUC__ >= 12 && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__clang__) && \
    !defined(GPURT_DEVICE_PASS)
#define GPURT_DETAIL_UNIT_STRIDES __attribute__((optimize("version-loops-for-strides")))
#define GPURT_DETAIL_OVER_ROWS \
  __attribute__((flatten, optimize("version-loops-for-strides", "vect-cost-model=dynamic", "peel-loops")))
// For what such a function calls. Flattening stops at a function that is always inlined.
#define GPURT_DETAIL_IN_ROWS inline
#define GPURT_DETAIL_INDEPENDENT_POINTS _Pragma("GCC ivdep")
#else
#define GPURT_DETAIL_IN_ROWS __attribute__((always_inline)) inline
#define GPURT_DETAIL_UNIT_STRIDES
#define GPURT_DETAIL_OVER_ROWS
#define GPURT_DETAIL_INDEPENDENT_POINTS
#endif

#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675  // nvcc passes the pragma on to g++, but warns that it does not know it
#endif

template <class Index, class Visit>
__attribute__((always_inline)) inline void forEachIndex(Index begin, Index end, const Visit& visit) {
#ifndef __clang__
  constexpr Index Block = 16;
  for (; end - begin >= Block; begin += Block) {
    GPURT_DETAIL_INDEPENDENT_ITERATIONS
    for (Index offset = 0; offset < Block; ++offset) visit(begin + offset);
  }
#endif
  for (; begin < end; ++begin) visit(begin);
}

// For a row of a box, inside a function that is marked GPURT_DETAIL_OVER_ROWS. Rows are often short, so
// their last points should be vectorized too.
template <class Index, class Visit>
GPURT_DETAIL_IN_ROWS void forEachInRun(Index begin, Index end, const Visit& visit) {
#if defined(__GNUC__) && __GNUC__ < 12 && !defined(__clang__)
  forEachIndex(begin, end, visit);
#else
  GPURT_DETAIL_INDEPENDENT_POINTS
  for (; begin < end; ++begin) visit(begin);
#endif
}

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

// `TakesInt` says that the index goes to a parameter of type int. Such a loop vectorizes only if it counts in
// an int too.
template <bool TakesInt, class Visit>
GPURT_DETAIL_IN_ROWS void forEachInRow(int64_t begin, int64_t end, const Visit& visit) {
  if constexpr (TakesInt) {
    if (__builtin_expect(begin == static_cast<int>(begin) && end == static_cast<int>(end), 1))
      return forEachInRun(static_cast<int>(begin), static_cast<int>(end), visit);
    for (; begin < end; ++begin) visit(static_cast<int>(begin));
  } else {
    forEachInRun(begin, end, visit);
  }
}

constexpr unsigned ItemsOfLightFunctors = 3;
#endif

}  // namespace gpurt::detail
