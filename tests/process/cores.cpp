// Which threads run a loop, in situations that take a whole process. See process.sh.
#include <omp.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>
#include <set>
#include <string>
#include <thread>

namespace {

void nap(int microseconds) { std::this_thread::sleep_for(std::chrono::microseconds(microseconds)); }

// One call site. Gives the threads that ran its last rows.
int threadsForRows(std::size_t rows, int microsecondsEach) {
  int threads = 0;
  gpurt::parallelFor(rows, [=, last = &threads](std::size_t row) {
    if (microsecondsEach != 0) nap(microsecondsEach);
    if (row == rows - 1) *last = omp_get_num_threads();
  });
  return threads;
}

// The expensive calls are long enough to get every thread however busy the machine is.
void varyACallSite() {
  const auto afterCheapCalls = [](std::size_t rows, int microsecondsEach) {
    for (int call = 0; call < 2000; ++call) threadsForRows(16, 0);
    return threadsForRows(rows, microsecondsEach);
  };
  const int grown = afterCheapCalls(128, 1000);
  afterCheapCalls(16, 10000);
  std::printf("more rows: %d threads, longer rows: %d\n", grown, afterCheapCalls(16, 10000));
}

int applicationsOwn = 0;
#pragma omp threadprivate(applicationsOwn)

int threadsOfAShortLoop() {
  return gpurt::parallelMax(64, [](std::size_t i) {
    volatile double x = static_cast<double>(i);
    for (int step = 0; step < 300; ++step) x = x / 3;
    return omp_get_num_threads();
  });
}

bool threadsBecome(int wanted) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (threadsOfAShortLoop() != wanted) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

void confineAllThreads(const cpu_set_t& cores) {
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task"))
    sched_setaffinity(std::stoi(task.path().filename()), sizeof cores, &cores);
}

// Threads on one core wait for each other as they would for another program.
void shareACore() {
  cpu_set_t all, one;
  sched_getaffinity(0, sizeof all, &all);
  CPU_ZERO(&one);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  const int threads = omp_get_max_threads();
#pragma omp parallel
  applicationsOwn = 1;
  const bool started = threadsBecome(threads);
  confineAllThreads(one);
  const bool adapted = threadsBecome(1);
  confineAllThreads(all);
  const bool recovered = threadsBecome(threads);
  // No OpenMP reduction, whose barrier ThreadSanitizer cannot see.
  static std::atomic<int> kept{0};
#pragma omp parallel
  kept += applicationsOwn;
  std::printf("started %d, adapted %d, recovered %d, %d threads kept\n", started, adapted, recovered,
              kept.load());
}

// Each loop is long, so that it gets every thread however busy the machine is.
void listThreadsAfterFork(int generations) {
  std::set<long> threads;
  std::set<long> numbers;
  for (int loop = 0; loop < 3; ++loop) {
    long seen[2][60];
    gpurt::parallelFor(60, [to = seen](std::size_t i) {
      nap(6000);
      to[0][i] = syscall(SYS_gettid);
      to[1][i] = omp_get_thread_num() + gpurt::parallelSum(100, [](std::size_t) { return 0; });
// Where the system leaves a child one thread, a region that is not nested would hang in libgomp.
#pragma omp parallel if (omp_in_parallel())
      nap(1);
    });
    threads.insert(std::begin(seen[0]), std::end(seen[0]));
    numbers.insert(std::begin(seen[1]), std::end(seen[1]));
  }
  std::printf("%zu threads with %zu numbers\n", threads.size(), numbers.size());
  std::fflush(stdout);
  if (generations > 0 && fork() == 0) {
    alarm(60);
    return listThreadsAfterFork(generations - 1);
  }
  int status = 0;
  wait(&status);
  if (status != 0) std::printf("a child failed\n");
}

// The child has no main thread, and ends with its last one.
void forkFromAThread() {
  std::thread([] {
    if (fork() != 0) return;
    alarm(60);
    threadsForRows(16, 10000);
  }).join();
  int status = -1;
  wait(&status);
  std::printf("status %d\n", status);
}

void copyOnThreads() {
  const std::vector<char> sent(4 << 20, 7);
  std::puts(gpurt::Buffer<char>(sent).download() == sent ? "copied" : "garbled");
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "vary") varyACallSite();
  if (mode == "share") shareACore();
  if (mode == "fork") listThreadsAfterFork(2);
  if (mode == "fork-once") listThreadsAfterFork(1);
  if (mode == "fork-thread") forkFromAThread();
  if (mode == "copy") copyOnThreads();
}
