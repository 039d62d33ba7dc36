/* Compiles the kernel `f` of the source that is its argument. See vectorized.sh. */
#include <gpurt/gpurt.h>

int main(int argc, char** argv) {
  gpurt_kernel* kernel = NULL;
  GPURT_CHECK(gpurt_kernel_create(&kernel, argc > 1 ? argv[1] : NULL, "f", NULL));
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
  return 0;
}
