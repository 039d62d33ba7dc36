/* Compiles one kernel with the options given, and runs it unless an architecture follows them. */
#include <gpurt/gpurt.h>
#include <stdio.h>

int main(int argc, char** argv) {
  const char* source =
      "#ifndef ANSWER\n#define ANSWER 42\n#endif\nGPURT_KERNEL int answer(int i) { return i + ANSWER; }";
  gpurt_kernel* kernel = NULL;
  int32_t result = 0;
  if (argc > 2) {
    GPURT_CHECK(gpurt_kernel_precompile(source, "answer", argv[1], argv[2]));
    return 0;
  }
  GPURT_CHECK(gpurt_kernel_create(&kernel, source, "answer", argc > 1 ? argv[1] : NULL));
  GPURT_CHECK(gpurt_kernel_reduce(kernel, 1, NULL, 0, GPURT_REDUCE_SUM, &result, GPURT_TYPE_I32, NULL));
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
  printf("%d\n", result);
  return 0;
}
