// The architectures for which tests compile kernels at run time.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace test {

// `usual`, or the list with commas in GPURT_TEST_AMD, which tools/test-rocm sets.
inline std::vector<std::string> amdTargets(const char* usual = "gfx90a") {
  const char* chosen = std::getenv("GPURT_TEST_AMD");
  std::istringstream list(chosen != nullptr ? chosen : usual);
  std::vector<std::string> targets;
  for (std::string target; std::getline(list, target, ',');) targets.push_back(target);
  return targets;
}

inline std::vector<std::string> allTargets(const char* usualOfAmd = "gfx90a") {
  std::vector<std::string> targets = amdTargets(usualOfAmd);
  targets.insert(targets.begin(), {"host", "sm_90"});
  return targets;
}

}  // namespace test
