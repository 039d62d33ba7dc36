/// \file
/// Boxes, which are multidimensional index ranges, and loops over them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/box_loop.hpp>
#include <gpurt/detail/portable/boxes.hpp>

namespace gpurt {

/// \cond
namespace detail {

template <class Box, class RangeAt, int... Axis>
GPURT_HOST_DEVICE Box boxOfRanges(const RangeAt& rangeAt, std::integer_sequence<int, Axis...> /*axes*/) {
  return {rangeAt(Axis)...};
}

// The box whose ranges are rangeAt(axis).
template <class Box, class RangeAt>
GPURT_HOST_DEVICE Box boxOfRanges(const RangeAt& rangeAt) {
  return boxOfRanges<Box>(rangeAt, std::make_integer_sequence<int, RankOf<Box>>{});
}

// Checked mode looks for a Box2 that was given two corners.
template <class Box>
void examineBox([[maybe_unused]] const Box& box, [[maybe_unused]] Caller caller) {
  if constexpr (RankOf<Box> == 2) {
    const std::int64_t begin[] = {box.i.begin, box.j.begin};
    const std::int64_t end[] = {box.i.end, box.j.end};
    if (gpurt_abi_checked() != 0) gpurt_abi_examine_box(2, begin, end, caller.file, caller.line);
  }
}

}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// Calls `f(i, j, ...)` once for each point of a box of any rank, with `std::int64_t` indices. Blocks unless
/// given a stream. The other rules are those of parallelFor() over a count.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F, class Box,
          std::enable_if_t<detail::RankOf<Box> == 1 || (detail::RankOf<Box> > 3), int> = 0>
void parallelFor(const Box& box, const F& f, const LoopOptions& options = {}) {
  detail::runBox<BlockSize, MinResidentThreads>(detail::boundsOf(box), f, options);
}

/// Calls `f(i, j)` once for each point of a Box2, like parallelFor() over any other box. The box may be
/// written as a braced list, as in `{{0, nx}, {0, ny}}`.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
void parallelFor(const Box2& box, const F& f, const LoopOptions& options = {}) {
  detail::examineBox(box, options.caller);
  detail::runBox<BlockSize, MinResidentThreads>(detail::boundsOf(box), f, options);
}

/// Calls `f(i, j, k)` once for each point of a Box3, like parallelFor() over any other box.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
void parallelFor(const Box3& box, const F& f, const LoopOptions& options = {}) {
  detail::runBox<BlockSize, MinResidentThreads>(detail::boundsOf(box), f, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
