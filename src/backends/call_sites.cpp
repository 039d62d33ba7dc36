#include "backends/call_sites.hpp"

#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/process.hpp"

namespace gpurt::core {
namespace {

constexpr unsigned RecentBits = 12;
std::atomic<CallSite*> recent[1U << RecentBits];

struct AllSites {
  std::map<std::pair<std::uintptr_t, int>, CallSite> sites;
};

__attribute__((noinline)) CallSite& findOrAdd(std::uintptr_t code, int device) {
  const Lock lock(Mutex::Sites);
  const auto [entry, added] = immortal<AllSites>().sites.try_emplace({code, device});
  if (added) {
    entry->second.code = code;
    entry->second.device = device;
  }
  return entry->second;
}

}  // namespace

CallSite& callSite(std::uintptr_t code, int device) {
  constexpr std::uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  std::atomic<CallSite*>& slot =
      recent[(code + static_cast<unsigned>(device)) * GoldenRatio >> (64 - RecentBits)];
  CallSite* site = slot.load(std::memory_order_acquire);
  if (site == nullptr || site->code != code || site->device != device) {
    site = &findOrAdd(code, device);
    slot.store(site, std::memory_order_release);
  }
  return *site;
}

std::string nameOf(const gpurt_abi_loop& loop) {
  return loop.label != nullptr ? loop.label
                               : format("%s:%d", loop.file != nullptr ? loop.file : "?", loop.line);
}

}  // namespace gpurt::core
