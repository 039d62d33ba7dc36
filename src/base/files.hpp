// Files by descriptor. None is inherited by a program that the application starts.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpurt::core {

class File {
 public:
  explicit File(int descriptor) noexcept : descriptor_(descriptor) {}
  ~File() { close(); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  explicit operator bool() const noexcept { return descriptor_ >= 0; }
  int descriptor() const noexcept { return descriptor_; }
  std::optional<std::string> readAll() const;
  bool writeAll(std::string_view bytes) const noexcept;
  void close() noexcept;

 private:
  int descriptor_;
};

// Empty if the file cannot be read.
std::string contentsOf(const std::string& path);
// The first of `folders` that holds `name` with this access, joined with it; or "".
std::string findIn(const std::vector<std::string>& folders, const std::string& name, int access);
std::vector<std::string> split(std::string_view text, const char* separators);
// Changes when the file is replaced: its real path, size and time.
std::string fingerprintOf(const std::string& path);
std::string systemErrorText(int number);

}  // namespace gpurt::core
