// Starts one GPU function from inside a loop's launch callback.
#pragma once

#include <cstdint>
#include <memory>

#include "backends/backend.hpp"

namespace gpurt::core {

struct FunctionCall {
  void* function;
  Grid grid;
  std::uint32_t argumentCount;
  void** arguments;
  const std::uint32_t* argumentBytes;
};

// In a batch the call is held, and keeps `owner`, which keeps the function loaded.
void launchOrHold(Backend& backend, const FunctionCall& call, const gpurt_abi_launch& launch,
                  const std::shared_ptr<const void>& owner);

}  // namespace gpurt::core
