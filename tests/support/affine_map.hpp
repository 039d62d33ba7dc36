// Maps x -> scale * x + shift, modulo 2^32. Composing them is associative, exact, and does not commute.
#pragma once

#include <cstdint>
#include <gpurt/config.hpp>
#include <vector>

#include "support.hpp"

namespace test {

struct AffineMap {
  std::uint32_t scale;
  std::uint32_t shift;
};

struct Compose {
  GPURT_HOST_DEVICE AffineMap operator()(const AffineMap& first, const AffineMap& second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};

// Odd scales, so that no map erases what came before it.
inline std::vector<AffineMap> randomMaps(std::size_t count) {
  std::vector<AffineMap> maps = randomValues<AffineMap>(count);
  for (AffineMap& map : maps) map.scale |= 1;
  return maps;
}

}  // namespace test
