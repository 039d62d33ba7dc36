// A tuned call site runs its variants in turn on its first real calls, and then keeps the fastest.
#pragma once

#include <cstddef>
#include <string>

#include "backends/backend.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

std::string tuningReport();
// Destroys the events of the trials that have finished.
void collectTuningTrials(Backend& backend);

struct Contest;

// Picks the variant for one call. While the contest is open, events time the call, so nothing waits.
// The stream's device must be current.
class TuningTrial {
 public:
  TuningTrial(Backend& backend, const gpurt_abi_loop& loop, const Stream& stream);
  ~TuningTrial();
  TuningTrial(const TuningTrial&) = delete;
  TuningTrial& operator=(const TuningTrial&) = delete;

  // The loop to submit, with its variant and its events.
  const Loop& action() const noexcept { return action_; }
  void noteSubmitted();

 private:
  void destroyEvents() noexcept;

  Backend& backend_;
  Loop action_;
  Contest* contest_ = nullptr;  // null unless this call is timed
};

}  // namespace gpurt::core
