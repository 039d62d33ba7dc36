#include "profile/rows.hpp"

#include <algorithm>
#include <chrono>

#include "base/process.hpp"

namespace gpurt::core {
namespace {

// A label with the step's number in it must not fill the memory.
constexpr std::size_t MostRows = 4096;
std::size_t rowCount = 0;

}  // namespace

ProfileRow& ProfileRow::child(Kind kind, const std::string& name) {
  auto found = children.find({kind, name});
  if (found == children.end()) {
    found = children.try_emplace({kind, rowCount < MostRows ? name : "(other names)"}).first;
  }
  if (!found->second) {
    found->second = std::make_unique<ProfileRow>();
    found->second->region = this;
    ++rowCount;
  }
  return *found->second;
}

ProfileRow& wholeProgram() { return immortal<ProfileRow>(); }

// Work on several streams can overlap, and then counts once.
void Activity::add(double start, double stop) noexcept {
  if (first == 0) first = last = start;
  busySeconds += std::max(0.0, stop - std::max(start, last));
  last = std::max(last, stop);
}

std::map<int, Activity>& activities() { return immortal<std::map<int, Activity>>(); }

BatchCounts& batchCounts() { return immortal<BatchCounts>(); }

double steadySeconds() noexcept {
  static const auto origin = std::chrono::steady_clock::now() - std::chrono::seconds(1);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

}  // namespace gpurt::core
