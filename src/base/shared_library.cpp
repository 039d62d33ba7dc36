#include "base/shared_library.hpp"

#include <link.h>
#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cfenv>

#include "base/files.hpp"

namespace gpurt::core {

// dlerror's text is all that tells the two apart.
bool SharedLibrary::isBroken() const {
  return !whyNotOpen_.empty() && whyNotOpen_.rfind(name_ + ": cannot open", 0) != 0;
}

std::string SharedLibrary::path() const {
  link_map* loaded = nullptr;
  if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return "";
  return loaded->l_name;
}

void keepLoaded(const void* address) noexcept {
  Dl_info symbol{};
  link_map* holder = nullptr;
  // The program itself has an empty name.
  if (dladdr1(address, &symbol, reinterpret_cast<void**>(&holder), RTLD_DL_LINKMAP) != 0 &&
      *holder->l_name != '\0')
    dlopen(holder->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

unsigned long long countUnloadedLibraries() noexcept {
  unsigned long long count = 0;
  const auto readFirst = [](dl_phdr_info* file, std::size_t, void* result) {
    *static_cast<unsigned long long*>(result) = file->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(readFirst, &count);
  return count;
}

// No file is involved, so what runs is what was checked, and a folder mounted noexec does not matter.
void* loadFromMemory(const std::string& image) {
  const File file(memfd_create("gpurt-kernel", MFD_CLOEXEC));
  if (!file || !file.writeAll(image)) {
    fail(GPURT_ERROR_SYSTEM, "cannot hold the compiled kernel in memory: %s", systemErrorText(errno).c_str());
  }
  // dlopen knows an object by its path, and descriptors are reused, so each load spells the path differently.
  static std::atomic<std::uint64_t> loads{0};
  std::string path = "/proc/self/fd/";
  for (std::uint64_t number = ++loads; number != 0; number /= 2) path += number % 2 != 0 ? "./" : ".//";
  // An object built with -ffast-math would change this thread's rounding as it loads.
  std::fenv_t environment;
  std::fegetenv(&environment);
  void* handle = dlopen((path + std::to_string(file.descriptor())).c_str(), RTLD_NOW | RTLD_LOCAL);
  std::fesetenv(&environment);
  if (handle == nullptr)
    fail(GPURT_ERROR_SYSTEM, "cannot load the compiled kernel through /proc: %s", dlerror());
  return handle;
}

}  // namespace gpurt::core
