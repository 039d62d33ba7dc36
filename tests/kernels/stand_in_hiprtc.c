/* Stand-ins for hipRTC and, with -DTARGET, for its code object manager. See hiprtc.sh. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

#ifdef TARGET
int amd_comgr_get_isa_count(size_t* count) {
  *count = 1;
  return 0;
}

int amd_comgr_get_isa_name(size_t index, const char** name) {
  *name = "amdgcn-amd-amdhsa--" TARGET;
  return index != 0;
}
#else
#ifndef MANAGER
#define MANAGER "libamd_comgr.so.3"
#endif

/* The real one also opens its manager by name, and dies without it. */
int hiprtcCreateProgram(void** program) {
  *program = dlopen(MANAGER, RTLD_LAZY);
  if (*program == NULL) abort();
  return 0;
}

int hiprtcGetCodeSize(void* program, size_t* bytes) {
  *bytes = 64;
  return program == NULL;
}

int hiprtcDestroyProgram(void) { return 0; }
int hiprtcCompileProgram(void) { return 0; }
int hiprtcGetProgramLogSize(void) { return 1; }
int hiprtcGetProgramLog(void) { return 1; }
int hiprtcGetCode(void) { return 0; }
#endif
