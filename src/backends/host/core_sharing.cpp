#include "backends/host/core_sharing.hpp"

#include <algorithm>

#include "base/process.hpp"

namespace gpurt::core {
namespace {

constexpr std::uint64_t Millisecond = 1000000;
// Stalls may cost a tenth of the time, and this much at once. A time slice is longer.
constexpr std::uint64_t ToleratedShare = 10;
constexpr std::uint64_t ToleratedDebt = 2 * Millisecond;
// A try that fails costs a stall or two, so the pause before it is a multiple of one.
constexpr std::uint64_t PausePerStall = 32;
constexpr std::uint64_t LongestPause = 1000 * Millisecond;
constexpr std::uint64_t TrialLength = 100 * Millisecond;

}  // namespace

int CoreSharing::allowed(int limit, std::uint64_t now) {
  if (isShared() && now >= growAt_) {
    const Lock lock(Mutex::Cores);
    if (isShared() && now >= growAt_) {
      beforeGrowing_ = allowed_;
      const int more = beforeGrowing_ + std::max(1, beforeGrowing_ / 2);
      allowed_ = more < limit ? more : Unlimited;
      growAt_ = trialEnd_ = now + TrialLength;
    }
  }
  return std::min(limit, allowed_.load());
}

void CoreSharing::noteStall(int threads, std::uint64_t lost, std::uint64_t now) {
  const Lock lock(Mutex::Cores);
  // Another caller's stall has already been answered.
  if (threads > allowed_) return;
  const std::uint64_t start = now - lost;
  const std::uint64_t forgiven = start > lastStall_ ? (start - lastStall_) / ToleratedShare : 0;
  debt_ = debt_ - std::min(debt_, forgiven) + lost;
  lastStall_ = now;
  if (debt_ < ToleratedDebt) return;

  const bool trialFailed = start < trialEnd_;
  allowed_ = trialFailed ? std::min(beforeGrowing_, threads - 1) : threads / 2;
  pause_ = std::min(std::max(trialFailed ? 2 * pause_ : 0, PausePerStall * debt_), LongestPause);
  growAt_ = now + pause_;
  debt_ = trialEnd_ = 0;
}

}  // namespace gpurt::core
