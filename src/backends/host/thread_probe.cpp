#include "backends/host/thread_probe.hpp"

#include <pthread.h>

#include <mutex>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/files.hpp"

namespace gpurt::core {
namespace {

// OpenMP's form is a number and a unit, which is K if it is left out. 0 stands for the system's default.
std::size_t openMpStackBytes() {
  for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
    const std::string text = asciiLowerCase(environmentText(name));
    const std::vector<std::string> numbers = split(text, " \tbkmg");
    if (numbers.size() != 1) continue;
    const std::size_t unit = text.find_first_of("bkmg");
    const std::size_t powersOf1024 = unit == std::string::npos ? 1 : std::string("bkmg").find(text[unit]);
    return parseNumber(numbers[0]).value_or(0) << (10 * powersOf1024);
  }
  return 0;
}

void* passGate(void* gate) {
  const std::lock_guard<std::mutex> passing(*static_cast<std::mutex*>(gate));
  return nullptr;
}

}  // namespace

int startableThreads(int wanted) {
  const std::size_t stackBytes = openMpStackBytes();
  std::vector<pthread_t> threads(static_cast<std::size_t>(wanted));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stackBytes != 0) pthread_attr_setstacksize(&attributes, stackBytes);

  std::mutex gate;
  std::size_t started = 0;
  {
    const std::lock_guard<std::mutex> closed(gate);
    while (started < threads.size() && pthread_create(&threads[started], &attributes, passGate, &gate) == 0)
      ++started;
  }
  for (std::size_t index = 0; index < started; ++index) pthread_join(threads[index], nullptr);
  pthread_attr_destroy(&attributes);
  return static_cast<int>(started);
}

}  // namespace gpurt::core
