// Whether strided memory overlaps. The answers are exact: the two faces of one array interleave, and share no
// byte.
#pragma once

#include "arrays/move.hpp"

namespace gpurt::core {

// Whether a byte is both read and written.
bool sidesOverlap(const Move& move);
// Whether a byte is written twice.
bool targetOverlapsItself(const Move& move);

}  // namespace gpurt::core
