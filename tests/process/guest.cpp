// Sixteen threads from the very first call, nested loops, and a process whose own settings must stay as they
// are.
#include <atomic>
#include <cfenv>
#include <clocale>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>
#include <string>
#include <thread>

namespace {

constexpr std::size_t Count = 20000;

bool sumsRightly() {
  gpurt::Buffer<std::size_t> buffer(Count);
  buffer.fill(0);  // the cache may hand out the block of an earlier call
  std::size_t* values = buffer.data();
  gpurt::parallelFor(Count, [=](std::size_t i) { values[i] = i; }, gpurt::Stream());
  return gpurt::parallelSum(Count, [=](std::size_t i) { return values[i]; }) == Count * (Count - 1) / 2;
}

int failuresOnThreads() {
  std::atomic<int> waiting{16};
  std::atomic<int> failures{0};
  std::vector<std::thread> threads(16);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (--waiting; waiting != 0;) std::this_thread::yield();
      for (int round = 0; round < 5; ++round) failures += sumsRightly() ? 0 : 1;
    });
  }
  for (std::thread& thread : threads) thread.join();
  return failures;
}

// ThreadSanitizer cannot see the application's own OpenMP hand-offs, so that build leaves this out.
int failuresInsideOpenMp() {
  int failures = 0;
#ifndef __SANITIZE_THREAD__
#pragma omp parallel num_threads(4) reduction(+ : failures)
  failures += sumsRightly() ? 0 : 1;
#endif
  return failures;
}

std::string settings() {
  std::string text =
      std::setlocale(LC_ALL, nullptr) + std::to_string(std::fegetround()) + std::to_string(fegetexcept());
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    text += std::to_string(reinterpret_cast<std::uintptr_t>(action.sa_handler)) +
            std::to_string(sigismember(&blocked, signal));
  }
  return text;
}

bool runsAKernel() {
  gpurt_kernel* kernel = nullptr;
  double sum = 0;
  GPURT_CHECK(gpurt_kernel_create(&kernel, "double half(int) { return 0.5; }", "half", "-ffast-math"));
  GPURT_CHECK(gpurt_kernel_reduce(kernel, 10, nullptr, 0, GPURT_REDUCE_SUM, &sum, GPURT_TYPE_F64, nullptr));
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
  volatile float tiny = 1e-40F;
  return sum == 5 && tiny * 2 != 0;
}

}  // namespace

int main() {
  std::setlocale(LC_ALL, "C.UTF-8");
  std::signal(SIGCHLD, SIG_IGN);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const std::string before = settings();

  int failures = failuresOnThreads() + failuresInsideOpenMp();
  failures += gpurt::parallelSum(8, [](std::size_t) { return sumsRightly() ? 0 : 1; });
  failures +=
      std::isnan(gpurt::parallelMin(Count, [](std::size_t i) { return i == 777 ? NAN : 1.0F; })) ? 0 : 1;
  failures += runsAKernel() ? 0 : 1;
  std::printf("%d failures, settings %s\n", failures, settings() == before ? "kept" : "changed");
}
