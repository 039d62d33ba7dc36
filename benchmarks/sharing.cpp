// A short loop in several processes on the same two cores, against the same with OMP_NUM_THREADS=1.
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>
#include <string>
#include <vector>

namespace {

constexpr std::size_t Count = 100000;
constexpr int Loops = 20000;
constexpr int Rounds = 7;

double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Gives the microseconds of one loop, and ends the process if the result is wrong.
double timeLoops(int loops) {
  gpurt::Buffer<double> values{std::vector<double>(Count)};
  const gpurt::Buffer<double> ones(std::vector<double>(Count, 1));
  double* y = values.data();
  const double* x = ones.data();
  const double start = seconds();
  for (int loop = 0; loop < loops; ++loop)
    gpurt::parallelFor(Count, [=](std::size_t i) { y[i] += 2 * x[i]; });
  const double elapsed = seconds() - start;
  if (gpurt::parallelSum(Count, [=](std::size_t i) { return y[i]; }) != 2.0 * loops * Count) {
    std::puts("WRONG RESULT");
    std::exit(1);
  }
  return elapsed / loops * 1e6;
}

// OpenMP reads its settings as a program starts, so each contender is this program again.
void startContender(bool oneThread) {
  if (fork() != 0) return;
  oneThread ? setenv("OMP_NUM_THREADS", "1", 1) : unsetenv("OMP_NUM_THREADS");
  execl("/proc/self/exe", "bench-sharing", "--contender", nullptr);
  _exit(1);
}

void awaitChildren() {
  for (int status = 0; wait(&status) > 0;) {
    if (status != 0) std::exit(1);
  }
}

// The microseconds of one loop, from the first process's start to the last one's end.
double timeProcesses(int processes, bool oneThread) {
  const double start = seconds();
  for (int process = 0; process < processes; ++process) startContender(oneThread);
  awaitChildren();
  return (seconds() - start) / Loops * 1e6;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void raceProcesses(int processes) {
  std::vector<double> adapting, oneThread;
  for (int round = 0; round < Rounds; ++round) {
    adapting.push_back(timeProcesses(processes, false));
    oneThread.push_back(timeProcesses(processes, true));
  }
  std::printf("%d on 2 cores: %.1f us a loop; with one thread each %.1f us: %.2fx the time\n", processes,
              median(adapting), median(oneThread), median(adapting) / median(oneThread));
}

void raceRecoveryAndFork() {
  const double alone = timeLoops(Loops);
  startContender(false);
  while (waitpid(-1, nullptr, WNOHANG) == 0) timeLoops(Loops / 100);
  for (const double end = seconds() + 1; seconds() < end;) timeLoops(Loops / 100);
  std::printf("alone: %.1f us a loop; one second after a rival has left: %.1f us\n", alone, timeLoops(Loops));
  std::fflush(stdout);
  if (fork() == 0) {
    std::printf("in a child of fork: %.1f us\n", timeLoops(Loops));
    std::exit(0);
  }
  awaitChildren();
}

// Keeps the first two of the processors that this process may use. False if it has no more than those.
bool narrowToTwoCores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  if (CPU_COUNT(&cores) <= 2) return false;
  for (std::size_t core = CPU_SETSIZE; CPU_COUNT(&cores) > 2;) {
    --core;
    CPU_CLR(core, &cores);
  }
  return sched_setaffinity(0, sizeof cores, &cores) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == std::string("--contender")) {
    timeLoops(Loops);
    return 0;
  }
  if (narrowToTwoCores()) execv("/proc/self/exe", argv);
  for (const int processes : {1, 2, 4}) raceProcesses(processes);
  raceRecoveryAndFork();
}
