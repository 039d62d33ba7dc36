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

}  // namespace

void runOnHost(const gpurt_abi_loop& loop) {
  std::atomic<float>& remembered =
      callSite(reinterpret_cast<std::uintptr_t>(loop.run_range), 0).nanosPerIndex;
  const float expected = remembered.load(std::memory_order_relaxed);
  const auto count = static_cast<float>(loop.count);
  std::uint64_t nanos = 0;
  if (expected > 0 && expected * count < SerialNanos) {
    // The first indices show whether the loop is still as cheap as it was.
    const std::uint64_t probe = (loop.count + 15) / 16;
    const std::uint64_t start = roughNanos();
    if (!runRange(loop, 0, probe)) return;
    nanos = roughNanos() - start;
    if (probe<loop.count&& static_cast<float>(nanos)> SerialNanos) {
      nanos += runInParallel(loop, probe, static_cast<float>(nanos) / static_cast<float>(probe));
    } else if (probe < loop.count) {
      runRange(loop, probe, loop.count);
      nanos = roughNanos() - start;
    }
  } else {
    nanos = runInParallel(loop, 0, expected);
  }
  // Slow to forget a high cost, since wrongly running serially loses far more than wrongly gathering the
  // team.
  remembered.store(std::max(static_cast<float>(nanos + 1) / count, expected / 4), std::memory_order_relaxed);
}

}  // namespace gpurt::core
