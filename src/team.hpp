// The OpenMP team, shared with the application. This is the only module compiled against OpenMP.
#pragma once

#include <algorithm>
#include <cstddef>

namespace gpurt::core {

// The threads that OpenMP's settings give a team started here; 1 where it would not nest.
int teamSize() noexcept;
// The same, but no more than the processors that the affinity mask allows now.
int teamSizeWithinAffinity() noexcept;

// Calls member(context, index, size) on each thread of a team of at most `threads`, in the caller's
// floating-point environment, and waits for all. The first exception is thrown again in the caller.
void runTeam(int threads, void (*member)(const void* context, int index, int size), const void* context);

template <class Member>
void runTeam(int threads, const Member& member) {
  runTeam(
      threads,
      [](const void* context, int index, int size) { (*static_cast<const Member*>(context))(index, size); },
      &member);
}

// Where share `index` of `count` items starts, when `shares` divide them evenly.
inline std::size_t shareStart(std::size_t count, int index, int shares) noexcept {
  const auto share = static_cast<std::size_t>(index);
  const auto all = static_cast<std::size_t>(shares);
  return count / all * share + std::min(share, count % all);
}

template <class Work>
void runInEqualShares(std::size_t count, const Work& work) {
  runTeam(teamSize(), [&](int index, int size) {
    work(shareStart(count, index, size), shareStart(count, index + 1, size));
  });
}

}  // namespace gpurt::core
