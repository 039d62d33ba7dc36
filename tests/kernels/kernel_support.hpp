// What the tests of run-time compilation share.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "support.hpp"

namespace test {

using Kernel = std::unique_ptr<gpurt_kernel, gpurt_error (*)(gpurt_kernel*)>;

inline Kernel create(const std::string& source, const std::string& name, const std::string& options = "") {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(&kernel, source.c_str(), name.c_str(), options.c_str()));
  return {kernel, gpurt_kernel_destroy};
}

// What an `int name(int)` gives for the indices below n.
inline int reduce(const Kernel& kernel, std::size_t n = 1, gpurt_reduction reduction = GPURT_REDUCE_SUM) {
  int result = 0;
  GPURT_CHECK(gpurt_kernel_reduce(kernel.get(), n, nullptr, 0, reduction, &result, GPURT_TYPE_I32, nullptr));
  return result;
}

template <class Action>
std::string stderrOf(const Action& action) {
  testing::internal::CaptureStderr();
  const std::string refusal = refusalOf(action);
  return testing::internal::GetCapturedStderr() + refusal;
}

class Folder {
 public:
  Folder() { std::filesystem::create_directories(path_); }
  ~Folder() { std::filesystem::remove_all(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name) << text;
  }

 private:
  std::filesystem::path path_ = testing::TempDir() + "gpurt kernels " + std::to_string(getpid());
};

}  // namespace test
