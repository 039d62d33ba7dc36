#pragma once

#include <optional>
#include <string>

namespace gpurt::core {

// The CPU time that this process's control groups allow, in whole cores, rounded up. Nothing if they set no
// limit. `root` is where /proc and /sys are found.
std::optional<int> cpuQuota(const std::string& root = "");

}  // namespace gpurt::core
