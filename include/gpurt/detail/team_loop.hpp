// Describes a loop of teams to the library, and holds its kernel. It does not read <gpurt/view.hpp>, so that
// an algorithm can use teams without bringing the functions of boxes into a program.
#pragma once

#include <cstddef>
#include <gpurt/detail/loop.hpp>

// X11 has a macro named index.
#include <gpurt/detail/hide_macros.hpp>
#include <gpurt/detail/portable/team.hpp>
#include <gpurt/detail/restore_macros.hpp>

namespace gpurt::detail {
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
}  // namespace gpurt::detail
