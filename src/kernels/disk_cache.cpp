#include "kernels/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdlib>
#include <filesystem>
#include <tuple>
#include <vector>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace gpurt::core {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t LargestCache = std::uintmax_t{256} << 20;
constexpr const char* Prefix = "gpurt-kernel-";

// FNV-1a. It only has to notice damage and spread names: entries hold their whole key, and are the user's
// own.
std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return format("%016" PRIx64, hash);
}

std::string headerFor(const std::string& key) {
  return "gpurt kernel cache 1\n" + std::to_string(key.size()) + '\n' + key;
}

fs::path cacheFolder() {
  if (fs::path chosen = environmentText("GPURT_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path xdg = environmentText("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "gpurt";
  const fs::path home = environmentText("HOME");
  return home.is_absolute() ? home / ".cache/gpurt" : fs::path();
}

bool isOwnFolder(const fs::path& folder) {
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

// Only files with our prefix count, in case the folder is shared with something else.
void removeOldest(const fs::path& folder) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::error_code gone;
    const std::uintmax_t bytes = entry.file_size(gone);
    if (gone || entry.path().filename().string().rfind(Prefix, 0) != 0) continue;
    entries.emplace_back(entry.last_write_time(gone), bytes, entry.path());
    total += bytes;
  }
  std::sort(entries.begin(), entries.end());
  for (const auto& [time, bytes, path] : entries) {
    if (total <= LargestCache) return;
    unlink(path.c_str());
    total -= bytes;
  }
}

}  // namespace

std::optional<std::string> loadCached(const std::string& key) {
  const fs::path folder = cacheFolder();
  if (!isOwnFolder(folder)) return std::nullopt;
  const File file(
      open((folder / (Prefix + checksum(key))).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  const bool trusted = file && fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode) &&
                       status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
                       static_cast<std::uintmax_t>(status.st_size) <= LargestCache;
  if (!trusted) return std::nullopt;
  const std::string entry = file.readAll().value_or("");
  const std::string header = headerFor(key);
  const std::size_t sumBytes = checksum("").size();
  if (entry.size() <= header.size() + sumBytes || entry.compare(0, header.size(), header) != 0)
    return std::nullopt;
  std::string image = entry.substr(header.size() + sumBytes);
  if (entry.compare(header.size(), sumBytes, checksum(image)) != 0) return std::nullopt;
  futimens(file.descriptor(), nullptr);  // recently used, so the last to be removed
  return image;
}

void storeCached(const std::string& key, const std::string& image) noexcept {
  attempt([&] {
    const fs::path folder = cacheFolder();
    if (folder.empty()) return;
    const fs::path parent = (folder / "").parent_path().parent_path();
    if (!parent.empty()) fs::create_directories(parent);
    mkdir(folder.c_str(), 0700);
    if (!isOwnFolder(folder)) return;
    const fs::path path = folder / (Prefix + checksum(key));
    std::string partial = path.string() + ".XXXXXX";
    const File file(mkostemp(partial.data(), O_CLOEXEC));
    if (!file) return;
    if (!file.writeAll(headerFor(key) + checksum(image) + image) ||
        rename(partial.c_str(), path.c_str()) != 0)
      unlink(partial.c_str());
    removeOldest(folder);
  });
}

}  // namespace gpurt::core
