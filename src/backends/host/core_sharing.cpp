#include "backends/host/core_sharing.hpp"

#include <algorithm>

namespace gpurt::core {
namespace {

constexpr std::int64_t Millisecond = 1000000;
// Shorter delays are ordinary wake-ups.
constexpr std::int64_t ShortestStall = Millisecond / 4;
// Enough to ride out a few time slices, where threads gain more in between.
constexpr std::int64_t MostSavings = 20 * Millisecond;
constexpr std::int64_t MostDebt = 2 * Millisecond;
// A try that fails costs a stall or two, so the pause before it is a multiple of one.
constexpr std::uint64_t PausePerDebt = 32;
constexpr std::uint64_t LongestPause = 1000 * Millisecond;

constexpr auto Relaxed = std::memory_order_relaxed;

}  // namespace

void CoreSharing::record(std::uint64_t work, std::uint64_t elapsed, std::uint64_t now) noexcept {
  const auto saved = static_cast<std::int64_t>(work - elapsed);
  const std::int64_t before = balance_.load(Relaxed);
  if (saved < 0 ? saved > -ShortestStall : before == MostSavings) return;
  const std::int64_t balance = std::min(before + saved, MostSavings);
  const bool overdrawn = balance < -MostDebt;
  balance_.store(overdrawn ? 0 : balance, Relaxed);
  if (balance == MostSavings) pause_.store(0, Relaxed);
  if (!overdrawn) return;

  const std::uint64_t forThisLoss = PausePerDebt * static_cast<std::uint64_t>(-balance);
  const std::uint64_t pause = std::min(std::max(2 * pause_.load(Relaxed), forThisLoss), LongestPause);
  pause_.store(pause, Relaxed);
  pauseEnd_.store(now + pause, Relaxed);
}

}  // namespace gpurt::core
