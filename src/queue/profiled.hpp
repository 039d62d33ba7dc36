// Commands, as the profile counts them.
#pragma once

#include "profile/profile.hpp"
#include "queue/command.hpp"

namespace gpurt::core {

// Adds a call and its bytes to the command's row, and gives that. Null for a command that is no work.
ProfileRow* countInProfile(const Command& command);

// While it exists, the commands that this thread submits are parts of one call, and add only their time.
class WholeCall {
 public:
  // These do nothing if the profile is off, or inside another.
  explicit WholeCall(const Command& whole);
  // Under the current CallName.
  WholeCall(std::uint64_t bytes, bool mustWait);
  // For a thread that helps with another's call.
  explicit WholeCall(ProfileRow* row) noexcept;
  ~WholeCall();
  WholeCall(const WholeCall&) = delete;
  WholeCall& operator=(const WholeCall&) = delete;

  static ProfileRow* current() noexcept;

 private:
  ProfileRow* outer_;
};

// Whether it is outside a batch, and small enough to gain from one if it is also quick.
bool couldBeBatched(const Command& command) noexcept;

}  // namespace gpurt::core
