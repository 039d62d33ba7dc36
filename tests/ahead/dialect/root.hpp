inline __attribute__((noinline)) int offset() { return SECOND; }

template <class T>
GPURT_KERNEL void rootOf(size_t i, T* x) {
  x[i] = sqrt(x[i]) + offset();
}
