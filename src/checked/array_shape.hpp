// How the application counts the elements of an allocation, so that a report can too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpurt::core {

struct ArrayShape {
  struct Bounds {
    std::int64_t low;
    std::int64_t high;  // inclusive
  };

  // Such as "element (11, 3) of (1:10, 1:3)", or without bounds "element 10". Empty if nothing is known.
  std::string elementAt(std::ptrdiff_t offset) const;

  std::size_t elementBytes = 0;
  std::vector<Bounds> bounds;
};

}  // namespace gpurt::core
