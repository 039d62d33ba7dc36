// Precedes a source that does not compile in the dialect. It gets whatever its compiler offers.
#ifndef GPURT_GPU_COMPILE
#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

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

#define GPURT_DETAIL_SOURCE_SCOPE
