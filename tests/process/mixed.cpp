// Runs the GPU compiler's loop and then the host compiler's, which share their functor type.
#include <cstdio>

extern "C" int fillFromGpuFile();
extern "C" int fillFromHostFile();

int main() {
  std::printf("gpu file: %d\n", fillFromGpuFile());
  std::printf("host file: %d\n", fillFromHostFile());
}
