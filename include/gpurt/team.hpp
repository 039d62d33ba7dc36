/// \file
/// Hierarchical parallelism: teams of threads that share scratch memory and cooperate on loops, reductions
/// and scans.
#pragma once

#include <cstddef>
#include <gpurt/detail/team_loop.hpp>
#include <gpurt/gpurt.hpp>
#include <gpurt/values.hpp>
#include <gpurt/view.hpp>

namespace gpurt {

/// \cond
namespace detail {

template <class T>
struct Summing<T, If<NeedsPlusOfEach<T>>> {
  using Operation = Each<Plus>;
};

template <class T, int Rank>
GPURT_DETAIL_IN_TEAM View<T, Rank> viewOver(T* first, const Bounds<Rank>& box) {
  return {first, boxOfRanges<BoxOfRank<Rank>>([&](int axis) {
            return Range{box.begin[axis], indexAt(box.begin[axis], box.size[axis])};
          })};
}

}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// Calls `f(team)` for each of `teams` teams, in no particular order. Each Team has `scratchBytes` of its own
/// scratch (shared) memory, up to #MaxScratchBytes. Blocks unless given a stream.
///
/// On a GPU a team has `TeamSize` threads, a power of two up to 1,024. Results do not depend on that size. On
/// the CPU a team is one thread. The rules for `f` are those of parallelFor(). Thread-safe.
template <unsigned TeamSize = DefaultTeamSize, class F>
void parallelForTeams(std::size_t teams, std::size_t scratchBytes, const F& f,
                      const LoopOptions& options = {}) {
  static_assert(detail::isTeamSize(TeamSize), "gpurt: TeamSize must be a power of two from 1 to 1024");
  if constexpr (detail::isTeamSize(TeamSize) && detail::checkFunctor<F>()) {
    constexpr bool Fits = detail::IsCallable<F, Team>;
    static_assert(Fits, "gpurt: a team's functor must take a const gpurt::Team&, and be GPURT_HOST_DEVICE");
    static_assert(std::is_void_v<detail::ResultOf<F, Team>>,
                  "gpurt: a team's functor returns nothing; store its result with once()");
    if constexpr (Fits) {
      detail::examineFunctor(f, options);
      detail::runTeams<TeamSize>(teams, scratchBytes, f, "parallelForTeams", options);
    }
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
