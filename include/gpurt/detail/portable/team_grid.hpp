// How teams share a GPU's blocks, and the limits that follow from that on every back end.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

constexpr unsigned UsualTeamSize = 128;
constexpr unsigned LargestTeam = 1024;
// A team of at most this many members lies within a warp, and shares a block of UsualTeamSize with others.
constexpr unsigned LargestSmallTeam = 32;

// Every GPU gives a block this much shared memory unasked.
constexpr unsigned SharedBytesOfBlock = 48 * 1024;
constexpr unsigned LargestScratch = 47 * 1024;
constexpr unsigned ScratchAlignment = 16;
// For the gaps that align a team's pieces, which its request need not count.
constexpr unsigned GapBytes = 64;
// Through these the warps of a large team pass values.
constexpr unsigned ExchangeBytes = 512;
constexpr unsigned LargestTeamValue = 128;
static_assert(LargestScratch + GapBytes + ExchangeBytes <= SharedBytesOfBlock);

GPURT_HOST_DEVICE constexpr bool isTeamSize(uint64_t size) {
  return size != 0 && size <= LargestTeam && (size & (size - 1)) == 0;
}

GPURT_HOST_DEVICE constexpr unsigned mostThreadsFor(unsigned teamSize) {
  return teamSize > UsualTeamSize ? teamSize : UsualTeamSize;
}

GPURT_HOST_DEVICE constexpr unsigned roomFor(unsigned scratchBytes) {
  const unsigned rounded = (scratchBytes + ScratchAlignment - 1) / ScratchAlignment * ScratchAlignment;
  return scratchBytes != 0 ? rounded + GapBytes : 0;
}

// One launch's teams.
struct TeamPart {
  uint64_t first;
  uint64_t trail;
  unsigned count;
  unsigned size;
  unsigned perBlock;
  unsigned scratchBytes;
  unsigned room;
  unsigned zero;
};

#ifndef GPURT_DETAIL_AT_RUN_TIME
struct TeamGrid {
  TeamPart part;
  unsigned blocks;
  unsigned threads;
  unsigned sharedBytes;
};

inline TeamGrid teamGridOf(const gpurt_abi_loop& loop, const gpurt_abi_launch& launch) noexcept {
  const auto size = static_cast<unsigned>(loop.team_size);
  const auto count = static_cast<unsigned>(launch.count);
  const auto scratchBytes = static_cast<unsigned>(loop.team_scratch_bytes);
  const unsigned room = roomFor(scratchBytes);
  const bool isSmall = size <= LargestSmallTeam;
  unsigned perBlock = isSmall ? UsualTeamSize >> __builtin_ctz(size) : 1;
  while (perBlock > 1 && perBlock * room > SharedBytesOfBlock) perBlock /= 2;
  return {{launch.first, launch.trail, count, size, perBlock, scratchBytes, room, 0},
          (count + perBlock - 1) / perBlock,
          perBlock * size,
          perBlock * room + (isSmall ? 0 : ExchangeBytes)};
}
#endif

}  // namespace gpurt::detail
