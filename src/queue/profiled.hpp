// Commands, as the profile counts them.
#pragma once

#include "profile/profile.hpp"
#include "queue/command.hpp"

namespace gpurt::core {

// Adds a call and its bytes to the command's row, and gives that. Null for a command that is no work.
ProfileRow* countInProfile(const Command& command);
// Whether it is outside a batch, and small enough to gain from one if it is also quick.
bool couldBeBatched(const Command& command) noexcept;

}  // namespace gpurt::core
