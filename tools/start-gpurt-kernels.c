/* Meson builds a subproject's program before its first use only if that is an executable. So inside a build,
 * this stands in for the script, and is made after all that the script needs. */
#include <stdio.h>
#include <unistd.h>

int main(int count, char** words) {
  (void)count;
  execv(GPURT_KERNELS_SCRIPT, words);
  perror(GPURT_KERNELS_SCRIPT);
  return 1;
}
