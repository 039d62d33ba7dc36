// Loops on the CPU. Each thread starts with its own share, as in a static schedule, and then helps the
// others.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <vector>

#include "call_sites.hpp"
#include "loop.hpp"
#include "team.hpp"

namespace gpurt::core {
namespace {

// Less work than this is done before a team would have gathered.
constexpr float SerialNanos = 5000;
// More than an interrupt explains.
constexpr std::uint64_t ErraticNanos = 1000000;
// The least work that is worth a share, or an atomic claim.
constexpr float ChunkNanos = 2500;
constexpr std::uint64_t ChunksPerShare = 512;
// The header layer's vectorized block.
constexpr std::uint64_t ChunkMultiple = 16;

thread_local const gpurt_abi_loop* runningLoop = nullptr;

// nvcc compiles a call from host code to a __device__ function into a silent exit(1).
void explainExitFromLoop() {
  if (runningLoop == nullptr) return;
  warn(
      "the process is exiting from inside the loop at %s:%d. If the functor did not ask for that, it called "
      "a "
      "__device__-only function on the CPU: mark that function GPURT_HOST_DEVICE.",
      runningLoop->file != nullptr ? runningLoop->file : "?", runningLoop->line);
}

bool runRange(const gpurt_abi_loop& loop, std::uint64_t begin, std::uint64_t end) {
  if (loop.compiled_for == GPURT_ABI_HOST) return loop.run_range(&loop, begin, end) == 0;
  [[maybe_unused]] static const int registered = std::atexit(explainExitFromLoop);
  const gpurt_abi_loop* outer = std::exchange(runningLoop, &loop);
  const bool goOn = loop.run_range(&loop, begin, end) == 0;
  runningLoop = outer;
  return goOn;
}

// Two cache lines, because x86 fetches them in pairs.
struct alignas(128) Share {
  std::atomic<std::uint64_t> next{0};
  std::uint64_t end = 0;
};

std::uint64_t chunkFor(std::uint64_t shareSize, float nanosPerIndex) noexcept {
  std::uint64_t chunk = std::max<std::uint64_t>(1, shareSize / ChunksPerShare);
  if (nanosPerIndex > 0) chunk = std::max(chunk, static_cast<std::uint64_t>(ChunkNanos / nanosPerIndex));
  return chunk < ChunkMultiple ? chunk : (chunk + ChunkMultiple - 1) / ChunkMultiple * ChunkMultiple;
}

// Returns the time spent in the functor, over all threads.
std::uint64_t runInParallel(const gpurt_abi_loop& loop, std::uint64_t begin, float nanosPerIndex) {
  const std::uint64_t count = loop.count - begin;
  // The team always has its full size, because libgomp ends and starts threads whenever that changes.
  const int threads = count > 1 ? teamSize() : 1;
  int shareCount = static_cast<int>(std::min(count, static_cast<std::uint64_t>(threads)));
  if (nanosPerIndex > 0) {
    const float worthwhile = nanosPerIndex * static_cast<float>(count) / ChunkNanos;
    shareCount = static_cast<int>(std::clamp(worthwhile, 1.0F, static_cast<float>(shareCount)));
  }
  std::vector<Share> shares(static_cast<std::size_t>(shareCount));
  for (int index = 0; index < shareCount; ++index) {
    Share& share = shares[static_cast<std::size_t>(index)];
    share.next.store(begin + shareStart(count, index, shareCount), std::memory_order_relaxed);
    share.end = begin + shareStart(count, index + 1, shareCount);
  }
  const std::uint64_t chunk = threads == 1 ? count : chunkFor(count / shares.size(), nanosPerIndex);

  std::atomic<std::uint64_t> busyNanos{0};
  runTeam(threads, [&](int index, int /*size*/) {
    std::uint64_t busy = 0;
    for (int step = 0; step < shareCount; ++step) {
      Share& share = shares[static_cast<std::size_t>((index + step) % shareCount)];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::uint64_t first = share.next.fetch_add(chunk, std::memory_order_relaxed);
        if (first >= share.end) break;
        const std::uint64_t start = roughNanos();
        if (!runRange(loop, first, std::min(first + chunk, share.end))) {
          for (Share& abandoned : shares) abandoned.next.store(abandoned.end, std::memory_order_relaxed);
        }
        busy += roughNanos() - start;
      }
    }
    if (busy != 0) busyNanos.fetch_add(busy, std::memory_order_relaxed);
  });
  return busyNanos.load();
}

// Once a site has seemed cheap and was not, its first indices are timed, and the team takes over if need be.
std::uint64_t runSerially(const gpurt_abi_loop& loop, CallSite& site) {
  const std::uint64_t probe =
      site.erratic.load(std::memory_order_relaxed) ? (loop.count + 15) / 16 : loop.count;
  const std::uint64_t start = roughNanos();
  const bool goOn = runRange(loop, 0, probe);
  const std::uint64_t nanos = roughNanos() - start;
  if (nanos > ErraticNanos) site.erratic.store(true, std::memory_order_relaxed);
  if (!goOn || probe == loop.count) return nanos;
  if (static_cast<float>(nanos) > SerialNanos) {
    return nanos + runInParallel(loop, probe, static_cast<float>(nanos) / static_cast<float>(probe));
  }
  runRange(loop, probe, loop.count);
  return roughNanos() - start;
}

}  // namespace

void runOnHost(const gpurt_abi_loop& loop) {
  CallSite& site = callSite(loop, loop.run_range, 0);
  const float expected = site.nanosPerIndex.load(std::memory_order_relaxed);
  const auto count = static_cast<float>(loop.count);
  const bool cheap = expected > 0 && expected * count < SerialNanos;
  const std::uint64_t nanos = cheap ? runSerially(loop, site) : runInParallel(loop, 0, expected);
  // Slow to forget a high cost, since wrongly running serially loses far more than wrongly gathering the
  // team.
  site.nanosPerIndex.store(std::max(static_cast<float>(nanos + 1) / count, expected / 4),
                           std::memory_order_relaxed);
}

}  // namespace gpurt::core
