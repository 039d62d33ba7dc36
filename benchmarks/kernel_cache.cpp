// The time to start kernels in a first process, which compiles them, and in a second, which finds them on
// disk. It also runs with the library of 1.0. Given the milliseconds that ten kernels take there, it
// compares.
#include <gpurt/gpurt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double createOne() {
  GPURT_CHECK(gpurt_device_synchronize());  // starting the driver is no part of it
  gpurt_kernel* kernel = nullptr;
  const auto start = Clock::now();
  GPURT_CHECK(gpurt_kernel_create(
      &kernel, "GPURT_KERNEL void axpy(size_t i, double a, const double* x, double* y) { y[i] += a * x[i]; }",
      "axpy", nullptr));
  return secondsSince(start);
}

constexpr const char* Solver = R"(
#define AT(i, j) ((j) * n + (i))
GPURT_KERNEL void fill(size_t i, int64_t n, double* x, double* y) { x[i] = 1; y[i] = 2; }
GPURT_KERNEL void axpy(size_t i, int64_t n, const double* x, double* y) { y[i] += 2 * x[i]; }
GPURT_KERNEL void root(size_t i, int64_t n, const double* x, double* y) { y[i] = sqrt(y[i] * x[i]); }
GPURT_KERNEL void decay(size_t i, int64_t n, double* x, const double* y) { x[i] *= exp(2 - y[i]); }
GPURT_KERNEL void limit(size_t i, int64_t n, const double* x, double* y) { y[i] = fmin(y[i], 3 * x[i]); }
GPURT_KERNEL void smooth(int64_t i, int64_t j, int64_t n, const double* x, double* y) {
  y[AT(i, j)] += (x[AT(i - 1, j)] + x[AT(i + 1, j)] + x[AT(i, j - 1)] + x[AT(i, j + 1)]) / 4;
}
GPURT_KERNEL void diffuse(int64_t i, int64_t j, int64_t n, const double* x, double* y) {
  y[AT(i, j)] += x[AT(i - 1, j)] + x[AT(i + 1, j)] + x[AT(i, j - 1)] + x[AT(i, j + 1)] - 4 * x[AT(i, j)];
}
GPURT_KERNEL void advect(int64_t i, int64_t j, int64_t n, const double* x, double* y) {
  y[AT(i, j)] -= x[AT(i, j)] > 0 ? x[AT(i, j)] - x[AT(i - 1, j)] : x[AT(i + 1, j)] - x[AT(i, j)];
}
GPURT_KERNEL double dot(size_t i, int64_t n, const double* x, const double* y) { return x[i] * y[i]; }
GPURT_KERNEL double distance(size_t i, int64_t n, const double* x, const double* y) { return fabs(x[i] - y[i]); }
)";

// Creates each kernel and runs it once, since some code may be compiled only then.
double startTen() {
  constexpr std::int64_t Side = 8, Points = Side * Side, Interior = (Side - 2) * (Side - 2);
  void* x = nullptr;
  void* y = nullptr;
  GPURT_CHECK(gpurt_mem_alloc(&x, Points * sizeof(double)));
  GPURT_CHECK(gpurt_mem_alloc(&y, Points * sizeof(double)));
  const gpurt_arg args[] = {gpurt_arg_i64(Side), gpurt_arg_ptr(x), gpurt_arg_ptr(y)};
  const std::int64_t begin[] = {1, 1}, end[] = {Side - 1, Side - 1};
  const auto create = [](const char* name) {
    gpurt_kernel* kernel = nullptr;
    GPURT_CHECK(gpurt_kernel_create(&kernel, Solver, name, nullptr));
    return kernel;
  };
  const auto sum = [&](const char* name) {
    double result = 0;
    GPURT_CHECK(gpurt_kernel_reduce(create(name), Points, args, 3, GPURT_REDUCE_SUM, &result, GPURT_TYPE_F64,
                                    nullptr));
    return result;
  };
  const auto start = Clock::now();
  for (const char* name : {"fill", "axpy", "root", "decay", "limit"})
    GPURT_CHECK(gpurt_kernel_launch(create(name), Points, args, 3, nullptr));
  for (const char* name : {"smooth", "diffuse", "advect"})
    GPURT_CHECK(gpurt_kernel_launch_box(create(name), 2, begin, end, args, 3, nullptr));
  const bool right = sum("dot") == 2 * Points + Interior && sum("distance") == Points + Interior;
  return right ? secondsSince(start) : -1;
}

// Negative on failure.
double inNewProcess(double (*measure)()) {
  int channel[2];
  double seconds = -1;
  if (pipe(channel) != 0) return seconds;
  if (fork() == 0) {
    seconds = measure();
    _exit(write(channel[1], &seconds, sizeof seconds) > 0 ? 0 : 1);
  }
  close(channel[1]);
  if (read(channel[0], &seconds, sizeof seconds) <= 0) seconds = -1;
  close(channel[0]);
  wait(nullptr);
  return seconds;
}

struct Times {
  double compiling = 1e9;
  double cached = 1e9;
};

// The best of three, since a first compilation also reads the compiler from disk.
Times timesOf(double (*measure)(), const std::string& cache) {
  Times best;
  for (int round = 0; round < 3; ++round) {
    best.compiling = std::min(best.compiling, inNewProcess(measure));
    best.cached = std::min(best.cached, inNewProcess(measure));
    std::filesystem::remove_all(cache);
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  std::string folder = std::filesystem::temp_directory_path() / "gpurt-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return 1;
  setenv("GPURT_CACHE_DIR", folder.c_str(), 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);  // NVRTC has a cache of its own
  const Times one = timesOf(createOne, folder);
  const Times ten = timesOf(startTen, folder);
  if (std::min({one.compiling, one.cached, ten.compiling, ten.cached}) < 0) return 1;
  std::printf("on %s: compiling %.1f ms, from the cache %.2f ms: %.4f of the time (target 0.1): %s\n",
              gpurt_backend_name(), one.compiling * 1e3, one.cached * 1e3, one.cached / one.compiling,
              one.cached < one.compiling / 10 ? "met" : "MISSED");
  std::printf("ten kernels of one source: compiling %.0f ms, from the cache %.1f ms\n", ten.compiling * 1e3,
              ten.cached * 1e3);
  if (argc < 2) return 0;
  const double share = ten.compiling * 1e3 / std::strtod(argv[1], nullptr);
  std::printf("that is %.2f of the time of 1.0 (target 0.33): %s\n", share,
              share <= 1.0 / 3 ? "met" : "MISSED");
}
