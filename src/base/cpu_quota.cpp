#include "base/cpu_quota.hpp"

#include <algorithm>
#include <climits>
#include <vector>

#include "base/environment.hpp"
#include "base/files.hpp"

namespace gpurt::core {
namespace {

// Version 2 keeps the quota and its period in one file, and version 1 in two. Without a limit, the quota is
// "max" or -1.
std::optional<int> quotaOfGroup(const std::string& folder) {
  const std::vector<std::string> words =
      split(contentsOf(folder + "/cpu.max") + contentsOf(folder + "/cpu.cfs_quota_us") + ' ' +
                contentsOf(folder + "/cpu.cfs_period_us"),
            " \n");
  if (words.size() != 2) return std::nullopt;
  const std::uint64_t quota = parseNumber(words[0]).value_or(0);
  const std::uint64_t period = parseNumber(words[1]).value_or(0);
  if (quota == 0 || period == 0) return std::nullopt;
  return static_cast<int>(std::min<std::uint64_t>((quota - 1) / period + 1, INT_MAX));
}

}  // namespace

std::optional<int> cpuQuota(const std::string& root) {
  std::optional<int> least;
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controller.
  for (const std::string& line : split(contentsOf(root + "/proc/self/cgroup"), "\n")) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::vector<std::string> controllers = split(line.substr(first + 1, second - first - 1), ",");
    if (!controllers.empty() && std::count(controllers.begin(), controllers.end(), "cpu") == 0) continue;

    // Every ancestor's limit holds too, and a container sees its own group as the top one.
    std::vector<std::string> folders{root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu")};
    for (const std::string& name : split(line.substr(second + 1), "/"))
      folders.push_back(folders.back() + '/' + name);
    for (const std::string& folder : folders) {
      if (const std::optional<int> cores = quotaOfGroup(folder))
        least = std::min(*cores, least.value_or(INT_MAX));
    }
  }
  return least;
}

}  // namespace gpurt::core
