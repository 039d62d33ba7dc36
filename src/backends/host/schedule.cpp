#include "backends/host/schedule.hpp"

#include <algorithm>
#include <atomic>
#include <memory_resource>
#include <vector>

#include "backends/host/threads.hpp"
#include "base/clock.hpp"

namespace gpurt::core {
namespace {

// Less work than this is done before the threads would have gathered.
constexpr float SerialNanos = 5000;
// More than an interrupt explains.
constexpr std::uint64_t LongCallNanos = 1000000;
// The least work that is worth a share, or an atomic claim.
constexpr float ChunkNanos = 2500;
constexpr float LongestGrainNanos = 25000;
constexpr std::uint64_t ChunksPerShare = 512;
// The header layer's vectorized block.
constexpr std::uint64_t ChunkMultiple = 16;
// How many calls are timed after one that may have been long, and after one that was. Timing them costs about
// a hundredth of a tick, and about a tick.
constexpr int TimingsAfterTick = 500;
constexpr int TimingsAfterLongCall = 100000;

constexpr auto Relaxed = std::memory_order_relaxed;

// Two cache lines, because x86 fetches them in pairs.
struct alignas(128) Share {
  std::atomic<std::uint64_t> next{0};
  std::uint64_t end = 0;
};
constexpr std::size_t SharesOnStack = 64;

std::uint64_t chunkFor(std::uint64_t shareSize, float nanosEach) noexcept {
  std::uint64_t chunk = std::max<std::uint64_t>(1, shareSize / ChunksPerShare);
  if (nanosEach > 0) chunk = std::max(chunk, static_cast<std::uint64_t>(ChunkNanos / nanosEach));
  return chunk < ChunkMultiple ? chunk : (chunk + ChunkMultiple - 1) / ChunkMultiple * ChunkMultiple;
}

// Runs the pieces from `begin` on. Returns the time spent in them, over all threads.
std::uint64_t runInParallel(const Pieces& pieces, std::uint64_t begin, float nanosEach) {
  const std::uint64_t count = pieces.count - begin;
  const float serialNanos = nanosEach * static_cast<float>(count);
  const int threads = count > 1 ? threadsFor(serialNanos) : 1;
  int shareCount = static_cast<int>(std::min(count, static_cast<std::uint64_t>(threads)));
  if (nanosEach > 0) {
    shareCount = static_cast<int>(std::clamp(serialNanos / ChunkNanos, 1.0F, static_cast<float>(shareCount)));
  }
  alignas(Share) char room[SharesOnStack * sizeof(Share)];
  std::pmr::monotonic_buffer_resource stackFirst(room, sizeof room, std::pmr::new_delete_resource());
  std::pmr::vector<Share> shares(static_cast<std::size_t>(shareCount), &stackFirst);
  for (int index = 0; index < shareCount; ++index) {
    Share& share = shares[static_cast<std::size_t>(index)];
    share.next.store(begin + shareStart(count, index, shareCount), Relaxed);
    share.end = begin + shareStart(count, index + 1, shareCount);
  }
  const std::uint64_t chunk = threads == 1 ? count : chunkFor(count / shares.size(), nanosEach);

  std::atomic<std::uint64_t> busyNanos{0};
  runOnThreads(threads, [&](int index, int /*size*/) {
    std::uint64_t busy = 0;
    for (int step = 0; step < shareCount; ++step) {
      Share& share = shares[static_cast<std::size_t>((index + step) % shareCount)];
      while (share.next.load(Relaxed) < share.end) {
        const std::uint64_t first = share.next.fetch_add(chunk, Relaxed);
        if (first >= share.end) break;
        const std::uint64_t start = roughNanos();
        if (!pieces.run(first, std::min(first + chunk, share.end))) {
          for (Share& abandoned : shares) abandoned.next.store(abandoned.end, Relaxed);
        }
        busy += roughNanos() - start;
      }
    }
    if (busy != 0) busyNanos.fetch_add(busy, Relaxed);
  });
  return busyNanos.load();
}

// Runs ever longer ranges on the caller, the first of `step` pieces, and lets the threads take over as soon
// as that has taken a while. Returns the time spent in the pieces.
std::uint64_t startSerially(CallSite::OnHost& site, const Pieces& pieces, std::uint64_t step) {
  const std::uint64_t start = roughNanos();
  for (std::uint64_t done = 0;; step *= 16) {
    const std::uint64_t end = done + std::min(step, pieces.count - done);
    const bool goOn = pieces.run(done, end);
    const std::uint64_t nanos = roughNanos() - start;
    if (nanos > LongCallNanos) site.timingsOwed.store(TimingsAfterLongCall, Relaxed);
    done = end;
    if (!goOn || done == pieces.count) return nanos;
    if (static_cast<float>(nanos) > SerialNanos)
      return nanos + runInParallel(pieces, done, static_cast<float>(nanos) / static_cast<float>(done));
  }
}

// `nanosEach` is 0 if it is not known.
std::uint64_t runByEstimate(CallSite::OnHost& site, const Pieces& pieces, float nanosEach) {
  if (nanosEach == 0) return coresAreShared() ? startSerially(site, pieces, 1) : runInParallel(pieces, 0, 0);
  if (nanosEach * static_cast<float>(pieces.count) >= SerialNanos) return runInParallel(pieces, 0, nanosEach);
  // The estimate may be of other work: a site's indices can be rows of any length.
  return startSerially(site, pieces, (pieces.count + 15) / 16);
}

// Otherwise small chunks would seem expensive, and so stay small.
std::uint64_t runInWholeGrains(CallSite::OnHost& site, const Pieces& pieces, float nanosEach) {
  const std::uint64_t grain = std::min(pieces.grain, pieces.count);
  const float nanosPerGrain = nanosEach * static_cast<float>(grain);
  if (grain == 1 || nanosEach == 0 || nanosPerGrain > LongestGrainNanos)
    return runByEstimate(site, pieces, nanosEach);
  const auto runGrains = [&](std::uint64_t begin, std::uint64_t end) {
    return pieces.run(begin * grain, std::min(end * grain, pieces.count));
  };
  return runByEstimate(site, {(pieces.count + grain - 1) / grain, pieces.indicesEach * grain, runGrains},
                       nanosPerGrain);
}

__attribute__((noinline)) void runAndTime(CallSite::OnHost& site, const Pieces& pieces) {
  const std::uint64_t indices = pieces.count * pieces.indicesEach;
  // An estimate from much smaller calls must not be what keeps a loop on one thread.
  const bool outgrown = indices / 2 > site.mostIndices.load(Relaxed);
  if (outgrown) site.mostIndices.store(indices, Relaxed);
  const float expected = outgrown && coresAreShared() ? 0 : site.nanosPerIndex.load(Relaxed);
  const std::uint64_t nanos =
      runInWholeGrains(site, pieces, expected * static_cast<float>(pieces.indicesEach));
  const float measured = static_cast<float>(nanos + 1) / static_cast<float>(indices);
  // Slow to forget a high cost, since wrongly running serially loses far more than wrongly gathering threads.
  const bool forgetting = measured < expected / 4;
  site.nanosPerIndex.store(forgetting ? expected / 4 : measured, Relaxed);

  const int owed = std::max(0, site.timingsOwed.load(Relaxed) - 1);
  site.timingsOwed.store(owed, Relaxed);
  const bool trusted = owed == 0 && !forgetting && static_cast<float>(nanos) < SerialNanos;
  site.trustedIndices.store(trusted ? 2 * indices : 0, Relaxed);
}

}  // namespace

void shareAmongThreads(CallSite::OnHost& site, const Pieces& pieces) {
  if (pieces.count * pieces.indicesEach > site.trustedIndices.load(Relaxed)) return runAndTime(site, pieces);
  // Timing a tiny loop would double its cost, and the coarse clock is enough to see that it is tiny no
  // longer.
  const std::uint64_t start = coarseNanos();
  pieces.run(0, pieces.count);
  const std::uint64_t nanos = coarseNanos() - start;
  if (nanos == 0) return;
  site.trustedIndices.store(0, Relaxed);
  site.timingsOwed.store(nanos > LongestTickNanos ? TimingsAfterLongCall : TimingsAfterTick, Relaxed);
}

}  // namespace gpurt::core
