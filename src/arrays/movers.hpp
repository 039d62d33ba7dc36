// The ways to carry out a simplified Move. A null stream means: wait.
#pragma once

#include "arrays/move.hpp"

namespace gpurt::core {

// The application's call, for reports. `file` may be null.
struct Origin {
  const char* call;
  const char* file;
  int line;
};

// At once, on memory that the host reaches and that no queued work is using.
void moveOnCpu(const Move& move);

// False where the back end is a GPU and no compiler for run-time kernels is installed.
bool canMoveInLoop(Backend& backend);
// On memory that the loops of the stream's device reach.
void moveInLoop(Backend& backend, const Move& move, gpurt_stream* stream, const Origin& origin);

// Whether one of the vendor's copies of rows would do it, and quickly.
bool suitsRows(const Move& move) noexcept;
// Whether some axis can be the rows of such copies.
bool hasRows(const Move& move) noexcept;
// On any memory, with as many copies of rows as it takes. A fill always waits.
void moveByRows(Backend& backend, const Move& move, gpurt_stream* stream);

}  // namespace gpurt::core
