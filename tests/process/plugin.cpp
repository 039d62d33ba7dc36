// A loop behind a C name, for a plugin or for a program that mixes compilers.
#include "fill.hpp"

#ifdef GPURT_GPU_COMPILE
#define ENTRY fillFromGpuFile
#else
#define ENTRY fillFromHostFile
#endif

extern "C" __attribute__((visibility("default"))) int ENTRY() { return fillAndRead(); }

extern "C" __attribute__((weak, visibility("default"))) void* makePool() {
  return new gpurt::Pool(gpurt::memoryResource(), 100);
}
