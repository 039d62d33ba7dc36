// A program with no loop of its own. Usage: plugin_host early|late PLUGIN
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <gpurt/pool.hpp>
#include <gpurt/runtime.hpp>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (std::strcmp(argv[1], "late") == 0) gpurt::backendName();
  void* plugin = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) return 2;
  void* entry = dlsym(plugin, "fillFromGpuFile");
  const auto fill = reinterpret_cast<int (*)()>(entry != nullptr ? entry : dlsym(plugin, "fillFromHostFile"));
  const int sum = fill() + fill();
  auto* pool = static_cast<gpurt::Pool*>(reinterpret_cast<void* (*)()>(dlsym(plugin, "makePool"))());
  dlclose(plugin);
  pool->reserve(1 << 20, 1, 1);
  delete pool;
  std::printf("%d on %s\n", sum, gpurt::backendName());
}
