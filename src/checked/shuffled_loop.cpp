#include "checked/shuffled_loop.hpp"

#include <algorithm>
#include <future>
#include <vector>

#include "backends/host/loop.hpp"
#include "backends/host/threads.hpp"
#include "base/environment.hpp"
#include "base/shared_library.hpp"
#include "checked/signals.hpp"
#include "checked/teams.hpp"
#include "checked/work_names.hpp"

namespace gpurt::core {
namespace {

constexpr std::uint64_t MostRacingThreads = 32;

thread_local int reasonsToRunAlone = 0;

// A bijection on [0, count): mixes the bits of the enclosing power of two until the result is in range.
class Shuffle {
 public:
  explicit Shuffle(std::uint64_t count) : count_(count), bits_(64 - __builtin_clzll(count | 3)) {
    static const std::uint64_t chosen = environmentNumber("GPURT_CHECKED_SEED", UINT64_MAX).value_or(1);
    seed_ = (chosen + 1) * Odd >> 7;
  }

  std::uint64_t operator()(std::uint64_t index) const noexcept {
    do {
      for (int round = 0; round < 3; ++round) {
        index = (index + (seed_ >> 8 * round)) * Odd & ~std::uint64_t{0} >> (64 - bits_);
        index ^= index >> bits_ / 2;
      }
    } while (index >= count_);
    return index;
  }

 private:
  static constexpr std::uint64_t Odd = 0x9e3779b97f4a7c15;
  std::uint64_t count_;
  int bits_;
  std::uint64_t seed_;
};

// The sanitizer sees a race only between threads, and a schedule may well give a whole loop to one.
void shareAmongNewThreads(const Pieces& pieces) {
  const auto threads = static_cast<int>(std::min(pieces.count, MostRacingThreads));
  std::vector<std::future<bool>> shares;
  shares.reserve(static_cast<std::size_t>(threads));
  for (int index = 0; index < threads; ++index) {
    shares.push_back(std::async(std::launch::async, pieces.run, shareStart(pieces.count, index, threads),
                                shareStart(pieces.count, index + 1, threads)));
  }
  for (std::future<bool>& share : shares) share.get();
}

void shareShuffled(CallSite::OnHost& site, const Pieces& pieces) {
  static const bool findsRaces = processHas("__tsan_acquire");
  const gpurt_abi_loop& loop = *runningWork();
  const Shuffle shuffle(pieces.count);
  const auto run = [&](std::uint64_t begin, std::uint64_t end) {
    unblockFaults();
    const RunningWork running(loop);
    for (; begin < end; ++begin) {
      const std::uint64_t piece = shuffle(begin);
      if (!pieces.run(piece, piece + 1)) return false;
    }
    return true;
  };
  const Pieces shuffled{pieces.count, pieces.indicesEach, run};
  if (reasonsToRunAlone != 0) {
    run(0, pieces.count);
  } else if (findsRaces && pieces.count > 1) {
    shareAmongNewThreads(shuffled);
  } else {
    shareAmongThreads(site, shuffled);
  }
}

}  // namespace

void runShuffled(const Loop& loop) {
  const RunningWork running(*loop.described);
  runOnHost(loop, shareShuffled, playInTurns);
}

OnThisThread::OnThisThread() noexcept { ++reasonsToRunAlone; }

OnThisThread::~OnThisThread() { --reasonsToRunAlone; }

}  // namespace gpurt::core
