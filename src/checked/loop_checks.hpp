// What checked mode looks for in a loop, on every back end.
#pragma once

#include <cstddef>
#include <cstdint>

#include "queue/submit.hpp"

namespace gpurt::core {

// Refuses arrays that a GPU could not reach, or that end outside their allocation. It also waits for each
// loop, so that a fault is reported by the call that caused it.
class LoopChecker final : public Observer {
 public:
  void beforeSubmit(Command& command) override;
};

// Each of these warns at most once for a call site.
void warnOfHostPointers(const void* functor, std::size_t bytes, const char* file, int line);
// Of a box that is empty, and would not be if its ranges were taken as two corners.
void warnOfCorners(int rank, const std::int64_t* begin, const std::int64_t* end, const char* file, int line);

}  // namespace gpurt::core
