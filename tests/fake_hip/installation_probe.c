/* A C program on a machine that installations.sh makes up. Its argument, if any, is "create" to create
 * a kernel, or an architecture to precompile it for. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): the C library reads it */
#include <errno.h>
#include <fcntl.h>
#include <gpurt/gpurt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Takes the place of the C library's, so that these paths lie under MACHINE. No file can refuse root, so a
 * device file refuses by having a second name that ends in ".closed". */
int access(const char* path, int mode) {
  char moved[4096];
  if (strncmp(path, "/dev/", 5) != 0 && strncmp(path, "/opt/", 5) != 0)
    return faccessat(AT_FDCWD, path, mode, 0);
  snprintf(moved, sizeof moved, "%s%s.closed", getenv("MACHINE"), path);
  if (mode != F_OK && faccessat(AT_FDCWD, moved, F_OK, 0) == 0) {
    errno = EACCES;
    return -1;
  }
  snprintf(moved, sizeof moved, "%s%s", getenv("MACHINE"), path);
  return faccessat(AT_FDCWD, moved, mode, 0);
}

int main(int argc, char** argv) {
  const char* source = "GPURT_KERNEL void nothing(int) {}";
  gpurt_kernel* kernel = NULL;
  GPURT_CHECK(gpurt_device_synchronize());
  if (argc > 1 && strcmp(argv[1], "create") == 0) {
    GPURT_CHECK(gpurt_kernel_create(&kernel, source, "nothing", ""));
  } else if (argc > 1) {
    GPURT_CHECK(gpurt_kernel_precompile(source, "nothing", "", argv[1]));
  }
  printf("on %s\n", gpurt_backend_name());
  return 0;
}
