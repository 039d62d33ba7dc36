// Code opened at run time. A SharedLibrary stays loaded for good.
#pragma once

#include <dlfcn.h>

#include <string>

#include "base/error.hpp"

namespace gpurt::core {

// Whether the program, or a library that it has loaded for all to see, defines the symbol.
inline bool processHas(const char* symbol) noexcept { return dlsym(RTLD_DEFAULT, symbol) != nullptr; }

class SharedLibrary {
 public:
  SharedLibrary() = default;

  static SharedLibrary open(const std::string& name) { return {name, RTLD_NOW | RTLD_LOCAL}; }
  static SharedLibrary openLazily(const std::string& name) { return {name, RTLD_LAZY}; }
  static SharedLibrary ifLoaded(const std::string& name) { return {name, RTLD_LAZY | RTLD_NOLOAD}; }

  explicit operator bool() const noexcept { return handle_ != nullptr; }
  const std::string& whyNotOpen() const noexcept { return whyNotOpen_; }
  // True if opening failed although the file was found, as when a library that it needs is missing.
  bool isBroken() const;
  // The file that was opened, or "".
  std::string path() const;

  template <class Function>
  bool tryBind(Function*& function, const char* symbol) const noexcept {
    function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
    return function != nullptr;
  }

  template <class Function>
  void bind(Function*& function, const char* symbol,
            gpurt_error ifMissing = GPURT_ERROR_DRIVER_MISMATCH) const {
    if (!tryBind(function, symbol)) fail(ifMissing, "%s lacks %s", name_.c_str(), symbol);
  }

 private:
  SharedLibrary(const std::string& name, int flags) : name_(name), handle_(dlopen(name.c_str(), flags)) {
    const char* reason = handle_ == nullptr ? dlerror() : nullptr;
    if (reason != nullptr) whyNotOpen_ = reason;
  }

  std::string name_;
  void* handle_ = nullptr;
  std::string whyNotOpen_;
};

// How many the process has unloaded so far.
unsigned long long countUnloadedLibraries() noexcept;

// Keeps the shared library that holds `address`, if one does, from being unloaded.
void keepLoaded(const void* address) noexcept;

// Loads a shared object from its bytes, and gives its dlopen handle.
void* loadFromMemory(const std::string& image);

}  // namespace gpurt::core
