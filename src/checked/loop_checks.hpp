// What checked mode looks for in a loop, on every back end.
#pragma once

#include <cstddef>
#include <cstdint>

#include "queue/submit.hpp"

namespace gpurt::core {

// Refuses arrays that a GPU could not reach, or that end outside their allocation.
class LoopChecker final : public Observer {
 public:
  void beforeSubmit(Command& command) override;
  void examineStruct(const void* value, std::size_t bytes, const char* kernel) override;
};

// Each of these warns at most once for a call site. A run-time kernel's is its name, with line 0.
void warnOfHostPointers(const void* functor, std::size_t bytes, const char* file, int line);
// Of a box that is empty, and would not be if its ranges were taken as two corners.
void warnOfCorners(int rank, const std::int64_t* begin, const std::int64_t* end, const char* file, int line);

// Whether a functor at the loop's call site has seemed to hold one.
bool hasShownHostPointer(const gpurt_abi_loop& loop);

}  // namespace gpurt::core
