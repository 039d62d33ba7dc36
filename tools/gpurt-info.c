/* Prints which back ends libgpurt holds, which one runs here and why, and its devices. */
#include <gpurt/gpurt.h>
#include <stdio.h>
#include <string.h>

static void printBackend(const char* name, const char* chosen, int chosenWorks) {
  const gpurt_error error = gpurt_probe_backend(name);
  printf("  %-4s  %s", name, error == GPURT_ERROR_BACKEND_NOT_BUILT ? "not built in" : "built in, ");
  if (error == GPURT_ERROR_BACKEND_NOT_BUILT) {
    puts("");
  } else if (error != GPURT_SUCCESS) {
    printf("unusable: %s\n", gpurt_get_error_detail());
  } else if (strcmp(name, chosen) == 0 && chosenWorks) {
    puts("chosen");
  } else {
    printf("usable with GPURT_BACKEND=%s\n", name);
  }
}

static gpurt_error printDevice(int device, int isGpu) {
  const double gibibyte = 1024.0 * 1024 * 1024;
  gpurt_device_properties properties = {.size = sizeof properties};
  const gpurt_error error = gpurt_get_device_properties(&properties, device);
  if (error != GPURT_SUCCESS) return error;
  printf("  %d: %s (%s), %d %s, %.1f of %.1f GiB free\n", device, properties.name, properties.architecture,
         properties.multiprocessors, isGpu ? "multiprocessors" : "threads",
         (double)properties.free_bytes / gibibyte, (double)properties.total_bytes / gibibyte);
  return GPURT_SUCCESS;
}

int main(int argc, char** argv) {
  const int version = gpurt_version();
  if (argc > 1 && strcmp(argv[1], "--version") != 0) {
    const int asked = strcmp(argv[1], "--help") == 0;
    fputs("Usage: gpurt-info [--version]\nPrints gpurt's back ends and devices. GPURT_BACKEND chooses one.\n",
          asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  printf("gpurt %d.%d.%d\n", version / 10000, version / 100 % 100, version % 100);
  if (argc > 1) return 0;

  int count = 0;
  const char* chosen = gpurt_backend_name();
  const int works = gpurt_get_device_count(&count) == GPURT_SUCCESS;
  printf("back end: %s\n", chosen);
  printBackend("cuda", chosen, works);
  printBackend("hip", chosen, works);
  printBackend("host", chosen, works);

  gpurt_error error = gpurt_get_device_count(&count);
  if (error == GPURT_SUCCESS) puts(count > 0 ? "devices:" : "devices: no GPU; the CPU stands in");
  for (int device = 0; error == GPURT_SUCCESS && device < (count > 0 ? count : 1); ++device) {
    error = printDevice(device, count > 0);
  }
  if (error == GPURT_SUCCESS) return 0;
  fflush(stdout);
  fprintf(stderr, "gpurt-info: %s\n  %s\n", gpurt_get_error_detail(), gpurt_get_error_hint(error));
  return 1;
}
