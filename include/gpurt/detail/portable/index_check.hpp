// What a bounds check does with an index that it refuses.
//
// On the CPU the library is told at once. A GPU leaves the index in mapped memory and stops the kernel, and
// the library reads it when its wait fails. Either way it then adds the array's label and the loop's name.
#pragma once

#include <gpurt/config.hpp>

// Always inlined, so that a file which checks bounds and one which does not never share a copy.
#define GPURT_DETAIL_INDEXING GPURT_HOST_DEVICE __attribute__((always_inline))

namespace gpurt::detail {
// In place of a fault's rank.
constexpr int64_t WrongAxis = -1;
}  // namespace gpurt::detail

#ifdef GPURT_CHECK_BOUNDS

#if defined(GPURT_GPU_COMPILE) && !defined(GPURT_DETAIL_AT_RUN_TIME)
#include <stdio.h>
#endif

namespace gpurt::detail {

#ifdef GPURT_GPU_COMPILE
// Each file has its own. The mailbox is null until that file's first loop.
[[maybe_unused]] static __device__ gpurt_abi_index_fault* indexMailbox;
[[maybe_unused]] static __device__ unsigned indexFaults;
[[maybe_unused]] static __device__ volatile unsigned indexFaultIsTold;

[[maybe_unused]] static __device__ __attribute__((noinline)) void tellOfIndex(
    const gpurt_abi_index_fault& fault) {
  if (::atomicAdd(&indexFaults, 1U) == 0) {
    if (volatile gpurt_abi_index_fault* mailbox = indexMailbox) {
      mailbox->data = fault.data;
      for (int axis = 0; axis < fault.rank || axis == 0; ++axis) {
        mailbox->index[axis] = fault.index[axis];
        mailbox->begin[axis] = fault.begin[axis];
        mailbox->end[axis] = fault.end[axis];
      }
      __threadfence_system();
      mailbox->rank = fault.rank;
    }
    // Nobody reads the mailbox after a kernel or a graph of the application's, or if the vendor aborts.
    if (fault.rank == WrongAxis)
      printf("gpurt: an array of rank %ld has no axis %ld\n", fault.end[0], fault.index[0]);
    for (int axis = 0; axis < fault.rank; ++axis) {
      if (fault.index[axis] >= fault.begin[axis] && fault.index[axis] < fault.end[axis]) continue;
      printf("gpurt: index %d of the array at %p is %ld, and must be from %ld to %ld\n", axis + 1, fault.data,
             fault.index[axis], fault.begin[axis], fault.end[axis] - 1);
    }
    __threadfence_system();
    indexFaultIsTold = 1;
  }
  // Another thread's trap would cut the first one short.
  while (indexFaultIsTold == 0) {
  }
#if defined(__CUDA_ARCH__) && !defined(__clang__)
  __trap();
#else
  __builtin_trap();
#endif
}
#endif

#if defined(GPURT_DETAIL_AT_RUN_TIME) && !defined(GPURT_GPU_COMPILE)
// The library sets it, since a kernel is not linked with the library.
static void (*tellOfIndex)(const gpurt_abi_index_fault& fault);
#endif

[[maybe_unused]] GPURT_HOST_DEVICE static void refuseIndex(const gpurt_abi_index_fault& fault) {
#if defined(GPURT_DEVICE_PASS) || defined(GPURT_DETAIL_AT_RUN_TIME)
  tellOfIndex(fault);
  __builtin_unreachable();
#else
  const char* file = nullptr;
  int line = 0;
  const gpurt_error error = gpurt_abi_index_error(&fault, &file, &line);
  gpurt_abi_fail(error, "a bounds check", file, line);
#endif
}

[[maybe_unused]] GPURT_HOST_DEVICE static void refuseIndex(const volatile void* data, size_t index,
                                                           size_t count) {
  refuseIndex(
      {const_cast<const void*>(data), 1, {static_cast<int64_t>(index)}, {0}, {static_cast<int64_t>(count)}});
}

}  // namespace gpurt::detail

#endif

namespace gpurt::detail {

template <class T, int Rank>
GPURT_DETAIL_INDEXING inline T onAxis(const T (&each)[Rank], int axis) {
#ifdef GPURT_CHECK_BOUNDS
  if (axis < 0 || axis >= Rank) refuseIndex({nullptr, WrongAxis, {axis}, {0}, {Rank}});
#endif
  return each[axis];
}

}  // namespace gpurt::detail
