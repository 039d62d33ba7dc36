#include "backends/call_sites.hpp"

#include <cstring>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/process.hpp"

namespace gpurt::core {
namespace {

struct AllSites {
  std::map<std::pair<std::uintptr_t, int>, CallSite> sites;
};

}  // namespace

CallSite& findOrAddCallSite(std::uintptr_t code, int device) {
  const Lock lock(Mutex::Sites);
  const auto [entry, added] = immortal<AllSites>().sites.try_emplace({code, device});
  if (added) {
    entry->second.code = code;
    entry->second.device = device;
  }
  return entry->second;
}

std::string describeLoop(const gpurt_abi_loop& loop) {
  const std::string label = loop.label != nullptr ? format(" \"%s\"", loop.label) : "";
  if (loop.file == nullptr) return "the loop" + label;
  // A run-time kernel has no file, and gives its name for both.
  if (loop.label != nullptr && std::strcmp(loop.label, loop.file) == 0) return "the kernel" + label;
  return format("the loop%s at %s:%d", label.c_str(), loop.file, loop.line);
}

std::string nameOf(const gpurt_abi_loop& loop) {
  return loop.label != nullptr ? loop.label
                               : format("%s:%d", loop.file != nullptr ? loop.file : "?", loop.line);
}

}  // namespace gpurt::core
