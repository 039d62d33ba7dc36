#include "kernels/launch.hpp"

namespace gpurt::core {

void launchOrHold(Backend& backend, const FunctionCall& call, const gpurt_abi_launch& launch,
                  const std::shared_ptr<const void>& owner) {
  const Grid& grid = call.grid;
  if (launch.holder == nullptr) return backend.modules.launch(call.function, grid, call.arguments, launch);
  holderOf(launch).hold({call.function,
                         nullptr,
                         0,
                         launch.overlap,
                         {grid.x, grid.y, grid.z},
                         grid.threads,
                         grid.sharedBytes,
                         call.argumentCount,
                         call.arguments,
                         call.argumentBytes},
                        owner);
}

}  // namespace gpurt::core
