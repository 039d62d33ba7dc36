#include "checked/array_shape.hpp"

#include <algorithm>

namespace gpurt::core {
namespace {

std::int64_t roundedDown(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

}  // namespace

std::string ArrayShape::elementAt(std::ptrdiff_t offset) const {
  if (elementBytes == 0) return "";
  std::int64_t place = roundedDown(offset, static_cast<std::int64_t>(elementBytes));
  if (bounds.empty()) return "element " + std::to_string(place);
  std::string indices;
  std::string ranges;
  for (const Bounds& axis : bounds) {
    // Only the last index can tell how far outside the array it is.
    const bool isLast = &axis == &bounds.back();
    const std::int64_t extent = std::max<std::int64_t>(1, axis.high - axis.low + 1);
    const std::int64_t rest = isLast ? 0 : roundedDown(place, extent);
    const char* separator = isLast ? ")" : ", ";
    indices += std::to_string(axis.low + place - rest * extent) + separator;
    ranges += std::to_string(axis.low) + ":" + std::to_string(axis.high) + separator;
    place = rest;
  }
  return "element (" + indices + " of (" + ranges;
}

}  // namespace gpurt::core
