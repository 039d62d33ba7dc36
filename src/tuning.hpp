// A tuned call site runs its variants in turn on its first real calls, and then keeps the fastest.
#pragma once

#include <cstddef>
#include <string>

#include "backends/backend.hpp"
#include "streams.hpp"

namespace gpurt::core {

// The loop's label, or else its file and line.
std::string nameOf(const gpurt_abi_loop& loop);
std::string tuningReport();
// Destroys the events of the trials that have finished.
void collectTuningTrials(Backend& backend);

struct Contest;

// Picks the variant for one call. While the contest is open, events time the call, so nothing waits.
class TuningTrial {
 public:
  TuningTrial(Backend& backend, const gpurt_abi_loop& loop, const Stream& stream);
  ~TuningTrial();
  TuningTrial(const TuningTrial&) = delete;
  TuningTrial& operator=(const TuningTrial&) = delete;

  const gpurt_abi_variant& variant() const noexcept { return loop_.variants[variant_]; }
  void start();
  void stop();

 private:
  Backend& backend_;
  const gpurt_abi_loop& loop_;
  const Stream& stream_;
  std::size_t variant_ = 0;
  Contest* contest_ = nullptr;  // null unless this call is timed
  void* start_ = nullptr;
  void* stop_ = nullptr;
};

}  // namespace gpurt::core
