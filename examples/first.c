/* Sends an array to the device and back. */
#include <gpurt/gpurt.h>
#include <stdio.h>

int main(void) {
  const double sent[3] = {1, 2, 3};
  double received[3];
  void* device = NULL;

  GPURT_CHECK(gpurt_mem_alloc(&device, sizeof sent));
  GPURT_CHECK(gpurt_memcpy(device, sent, sizeof sent, GPURT_MEMCPY_HOST_TO_DEVICE));
  GPURT_CHECK(gpurt_memcpy(received, device, sizeof received, GPURT_MEMCPY_DEVICE_TO_HOST));
  GPURT_CHECK(gpurt_mem_free(device));

  printf("%g %g %g, through %s\n", received[0], received[1], received[2], gpurt_backend_name());
  return 0;
}
