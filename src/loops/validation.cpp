#include "loops/validation.hpp"

#include <cinttypes>
#include <gpurt/detail/portable/team_grid.hpp>

#include "base/error.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {
namespace {

__attribute__((noinline)) void checkArrays(const gpurt_abi_loop& loop) {
  if (loop.count != loop.out_count) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the input has %" PRIu64 " elements and the output %" PRIu64 "; give them the same size", loop.count,
         loop.out_count);
  }
  if (loop.count == 0) return;
  if (loop.in == nullptr || loop.out == nullptr) {
    fail(GPURT_ERROR_INVALID_VALUE, "the %s is null", loop.in == nullptr ? "input" : "output");
  }
  const auto in = reinterpret_cast<std::uintptr_t>(loop.in);
  const auto out = reinterpret_cast<std::uintptr_t>(loop.out);
  if (in == out && (loop.flags & GPURT_ABI_LOOP_SAME_TYPE) != 0) return;
  if (in < out + loop.count * loop.out_element_bytes && out < in + loop.count * loop.in_element_bytes) {
    fail(GPURT_ERROR_INVALID_VALUE, "the input (%p) and the output (%p) overlap; use separate arrays%s",
         loop.in, loop.out, in != out ? ", or where the call allows that the very same array" : "");
  }
}

__attribute__((noinline)) void checkReductionTarget(const gpurt_abi_loop& loop) {
  if (const std::optional<Allocation> holder = findAllocation(loop.out))
    requireInside(*holder, "result", loop.out, loop.value_bytes);
}

__attribute__((noinline)) void checkTeams(const gpurt_abi_loop& loop, std::uint64_t limit) {
  if (!detail::isTeamSize(loop.team_size)) refuseMalformedLoop();
  if (loop.count > limit) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the number of teams is %" PRIu64 ", above the limit of %" PRIu64 "; is it negative?", loop.count,
         limit);
  }
  if (loop.team_scratch_bytes > detail::LargestScratch) {
    fail(
        GPURT_ERROR_INVALID_VALUE,
        "a team asks for %" PRIu64
        " bytes of scratch, and the limit on every back end is %u; work in smaller pieces, or give each team "
        "its part of a Buffer",
        loop.team_scratch_bytes, detail::LargestScratch);
  }
}

// A newer header's request must never be dropped in silence.
bool asksOnlyForWhatIsKnown(const gpurt_abi_loop& loop) {
  constexpr std::uint32_t KnownFlags =
      GPURT_ABI_LOOP_SAME_TYPE | GPURT_ABI_LOOP_HOST_ARRAYS | GPURT_ABI_LOOP_WHOLE |
      GPURT_ABI_LOOP_CHECK_ONLY | GPURT_ABI_LOOP_SIGNALS | GPURT_ABI_LOOP_FRESH_THREAD |
      GPURT_ABI_LOOP_CHECKS_BOUNDS | GPURT_ABI_LOOP_OVER_BOXES | GPURT_ABI_LOOP_HOLDABLE;
  std::uint32_t unknown = (loop.flags & ~KnownFlags) | loop.reserved;
  for (std::uint32_t index = 0; index < loop.variant_count; ++index) unknown |= loop.variants[index].reserved;
  return unknown == 0;
}

bool isWellFormed(const gpurt_abi_loop& loop) {
  return loop.variants != nullptr && loop.variant_count != 0 && loop.compiled_for >= GPURT_ABI_HOST &&
         loop.compiled_for <= GPURT_ABI_HIP && asksOnlyForWhatIsKnown(loop) &&
         (loop.reduce_range == nullptr || (loop.combine != nullptr && loop.value_bytes != 0));
}

}  // namespace

void refuseMalformedLoop() {
  fail(GPURT_ERROR_INVALID_VALUE,
       "the loop's description is malformed, or from newer headers than this libgpurt");
}

void validateLoop(const gpurt_abi_loop& loop) {
  if (!isWellFormed(loop)) refuseMalformedLoop();
  const std::uint64_t limit = std::uint64_t{INT32_MAX} * loop.variants->block_size;
  if (loop.run_teams != nullptr) checkTeams(loop, limit);
  if (loop.count > limit && (loop.flags & GPURT_ABI_LOOP_OVER_BOXES) != 0) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the number of points is above the limit of %" PRIu64 " for this BlockSize; check the box's bounds",
         limit);
  }
  if (loop.count > limit) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "n is %" PRIu64 ", above the limit of %" PRIu64 " for this BlockSize; is the count negative?",
         loop.count, limit);
  }
  if (loop.in_element_bytes != 0) checkArrays(loop);
  if (loop.reduce_range != nullptr && loop.result_bytes == 0) checkReductionTarget(loop);
}

}  // namespace gpurt::core
