/// \file
/// Teams of threads that share scratch memory, loops, reductions and scans.
#pragma once

#include <cstddef>
#include <gpurt/gpurt.hpp>
#include <gpurt/values.hpp>
#include <gpurt/view.hpp>

// X11 has a macro named index.
#include <gpurt/detail/hide_macros.hpp>
// After the headers above, which declare what a run-time kernel has in another form.
#include <gpurt/detail/portable/team.hpp>
// The application keeps its macros.
#include <gpurt/detail/restore_macros.hpp>

namespace gpurt {

/// \cond
namespace detail {

template <class T>
struct Summing<T, If<NeedsPlusOfEach<T>>> {
  using Operation = Each<Plus>;
};

inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_GPU_COMPILE
template <unsigned TeamSize, class F>
__global__ void __launch_bounds__(mostThreadsFor(TeamSize))
    teamKernel([[maybe_unused]] const F f, [[maybe_unused]] const TeamPart part) {
#ifdef GPURT_DEVICE_PASS
  detail::awaitPredecessor(part.trail, f, part);
  playOnDevice(part, TeamSize, [&](const Team& team) { callOnDevice(f, team); });
#endif
}
#endif

template <unsigned TeamSize, class F>
struct TeamBody {
  using Functor = F;
  static constexpr unsigned ItemsPerThread = 1;

  GPURT_DETAIL_OVER_ROWS static int runTeams(const gpurt_abi_loop* loop, [[maybe_unused]] uint64_t begin,
                                             [[maybe_unused]] uint64_t end,
                                             [[maybe_unused]] gpurt_abi_member* member) noexcept {
    return keepingException(loop, [&] {
#ifndef GPURT_DEVICE_PASS
      F f = functorOf<F>(loop);
      playOnHost(*member, static_cast<unsigned>(loop->team_scratch_bytes), begin, end,
                 [&](const Team& team) { callOnHost(f, team); });
#endif
    });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned, unsigned>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
    const TeamGrid grid = teamGridOf(*loop, *part);
    return launchKernel(teamKernel<TeamSize, F>, grid.blocks, {grid.threads, grid.sharedBytes}, *part,
                        functorOf<F>(loop), grid.part);
  }

  template <unsigned, unsigned>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(teamKernel<TeamSize, F>, traits);
  }
#endif
};

template <unsigned TeamSize, class F>
void runTeams(std::size_t teams, std::size_t scratchBytes, const F& f, const char* call,
              const LoopOptions& options) {
  using Body = TeamBody<TeamSize, F>;
  gpurt_abi_loop loop = loopOver(teams);
  loop.run_teams = Body::runTeams;
  loop.team_size = TeamSize;
  loop.team_scratch_bytes = scratchBytes;
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, Body>(std::move(loop), f, call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// Calls `f(team)` for each of `teams` teams, in no order, and waits unless given a stream. Each has
/// `scratchBytes` of memory to itself, up to #MaxScratchBytes.
///
/// On a GPU a team has `TeamSize` members, a power of two up to 1,024. Results do not depend on it. On the
/// CPU one thread is the whole team. The rules for `f` are those of parallelFor(). Thread-safe.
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
