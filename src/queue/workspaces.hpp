// A little device memory for each stream, which its kernels use one after the other. Its counters are zero
// between kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "backends/backend.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

struct Workspace {
  static constexpr std::size_t CounterBytes = BaseAlignment;
  static constexpr std::size_t RoomBytes = 32768 - CounterBytes;

  std::uint32_t* counters;
  void* room;
};

// Null if too many streams have one, or memory is short. The stream's device must be current.
std::shared_ptr<const Workspace> workspaceOf(Backend& backend, const Stream& stream);
// Passes it on to a later stream. This one must have finished its work.
void retireWorkspace(const Stream& stream);
// Frees those that no call is using, after a wait for their devices.
void releaseWorkspaces(Backend& backend);

}  // namespace gpurt::core
