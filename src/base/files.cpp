#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace gpurt::core {

std::optional<std::string> File::readAll() const {
  std::string bytes;
  for (char buffer[16384];;) {
    const ssize_t count = read(descriptor_, buffer, sizeof buffer);
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) bytes.append(buffer, static_cast<std::size_t>(count));
  }
}

bool File::writeAll(std::string_view bytes) const noexcept {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void File::close() noexcept {
  if (descriptor_ >= 0) ::close(descriptor_);
  descriptor_ = -1;
}

std::string contentsOf(const std::string& path) {
  return File(open(path.c_str(), O_RDONLY | O_CLOEXEC)).readAll().value_or("");
}

std::string findIn(const std::vector<std::string>& folders, const std::string& name, int access) {
  for (const std::string& folder : folders) {
    // A relative folder would make the working directory a source of code.
    if (folder.empty() || folder[0] != '/') continue;
    std::string path = std::filesystem::path(folder) / name;
    if (::access(path.c_str(), access) == 0) return path;
  }
  return "";
}

std::vector<std::string> split(std::string_view text, const char* separators) {
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string fingerprintOf(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored).string() + ' ' + std::to_string(status.st_size) + ' ' +
         std::to_string(status.st_mtime);
}

std::string systemErrorText(int number) { return std::generic_category().message(number); }

}  // namespace gpurt::core
