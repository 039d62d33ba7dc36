// The time to create a kernel in a first process, which compiles it, and in a second, which finds it on disk.
#include <gpurt/gpurt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace {

double secondsToCreate() {
  GPURT_CHECK(gpurt_device_synchronize());  // starting the driver is no part of it
  gpurt_kernel* kernel = nullptr;
  const auto start = std::chrono::steady_clock::now();
  GPURT_CHECK(gpurt_kernel_create(
      &kernel, "GPURT_KERNEL void axpy(size_t i, double a, const double* x, double* y) { y[i] += a * x[i]; }",
      "axpy", nullptr));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Negative on failure.
double inNewProcess() {
  int channel[2];
  double seconds = -1;
  if (pipe(channel) != 0) return seconds;
  if (fork() == 0) {
    seconds = secondsToCreate();
    _exit(write(channel[1], &seconds, sizeof seconds) > 0 ? 0 : 1);
  }
  close(channel[1]);
  if (read(channel[0], &seconds, sizeof seconds) <= 0) seconds = -1;
  close(channel[0]);
  wait(nullptr);
  return seconds;
}

}  // namespace

int main() {
  std::string folder = std::filesystem::temp_directory_path() / "gpurt-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return 1;
  setenv("GPURT_CACHE_DIR", folder.c_str(), 1);
  // A first compile reads the compiler from disk, which would flatter the cache.
  inNewProcess();
  std::filesystem::remove_all(folder);
  const double compiling = inNewProcess();
  const double cached = inNewProcess();
  std::filesystem::remove_all(folder);
  if (compiling < 0 || cached < 0) return 1;
  std::printf("on %s: compiling %.1f ms, from the cache %.2f ms: %.4f of the time (target 0.1): %s\n",
              gpurt_backend_name(), compiling * 1e3, cached * 1e3, cached / compiling,
              cached < compiling / 10 ? "met" : "MISSED");
}
