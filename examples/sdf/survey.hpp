// Whether every face of a closed mesh parts its inside from its outside, as signed distances assume.
#pragma once

#include <optional>

#include "bvh.hpp"

namespace sdf {

struct Survey {
  std::optional<double> volume;       // known unless there are warnings
  std::vector<std::string> warnings;  // about faces that have the inside on both sides, or on neither
};

// Throws std::runtime_error where the field would be plainly wrong: for a part whose faces cancel each other,
// and for a face that crosses itself and so covers empty space.
Survey surveySurface(const Mesh& mesh, const Bvh& bvh);

}  // namespace sdf
