#include "checked/changes.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace gpurt::core {
namespace {

constexpr std::size_t MostChanges = 1 << 16;

// Unlike the bits of small integers, and most bits of the other floating-point type.
template <class Real>
bool readsAsOrdinary(const char* bytes) {
  Real value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return std::isnormal(value) && std::abs(std::ilogb(value)) < 64;
}

bool areZero(const char* bytes, std::size_t count) {
  return std::all_of(bytes, bytes + count, [](char byte) { return byte == 0; });
}

}  // namespace

Snapshot::Snapshot(const Span& memory, std::size_t elementBytes)
    : memory_(memory), elementBytes_(elementBytes), before_(memory.data(), memory.size()) {}

std::size_t Snapshot::startOfNumber(std::size_t changed) const {
  const char* now = memory_.data();
  const auto endsNumber = [&](auto real) {
    using Real = decltype(real);
    const std::size_t start = changed / sizeof(Real) * sizeof(Real);
    if (elementBytes_ % sizeof(Real) != 0 || start + sizeof(Real) > memory_.size()) return false;
    return areZero(now + start, changed - start) &&
           (readsAsOrdinary<Real>(now + start) || readsAsOrdinary<Real>(before_.data() + start));
  };
  if (endsNumber(double{})) return changed / sizeof(double) * sizeof(double);
  return endsNumber(float{}) ? changed / sizeof(float) * sizeof(float) : changed;
}

Spans Snapshot::changes() const {
  const char* now = memory_.data();
  // A gap that is too short for a number is the part of one that kept its value.
  const std::size_t shortestNumber = elementBytes_ == 0 ? 4 : std::min<std::size_t>(elementBytes_, 4);
  Spans found;
  for (std::size_t at = 0; at < before_.size() && found.size() < MostChanges; ++at) {
    if (now[at] == before_[at]) continue;
    const auto continues = [&](std::size_t start) {
      return !found.empty() && memory_.begin + start < found.back().end + shortestNumber;
    };
    if (!continues(at) && !continues(startOfNumber(at)))
      found.push_back({memory_.begin + startOfNumber(at), 0});
    found.back().end = memory_.begin + at + 1;
  }
  return found;
}

}  // namespace gpurt::core
