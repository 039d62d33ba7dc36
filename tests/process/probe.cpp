// A program with a loop, for what only a whole process can show. See process.sh.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "fill.hpp"

namespace {

// Built before the runtime starts, first filled in main, and destroyed after the runtime has gone.
gpurt::Pool latePool(gpurt::memoryResource());

struct LateCaller {
  bool active = false;
  ~LateCaller() {
    if (!active) return;
    const gpurt::Error error = gpurt::deviceSynchronize();
    std::printf("late call: %s\n",
                gpurt::isShutdownError(error) ? "shut down" : gpurt::getErrorString(error));
  }
} lateCaller;

int runInChild() {
  std::fflush(stdout);
  if (fork() == 0) {
    alarm(60);
    std::printf("child: %d\n", fillAndRead());
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const auto is = [&](const char* mode) { return argc > 1 && std::strcmp(argv[1], mode) == 0; };
  for (int index = 2; is("select") && index < argc; ++index) {
    std::printf("select %s: %d\n", argv[index], gpurt::selectBackend(argv[index]));
  }
  latePool.reserve(1000, 1, 1);
  lateCaller.active = is("exit");
  std::printf("%d on %s\n", fillAndRead(), gpurt::backendName());
  return is("fork") ? runInChild() : 0;
}
