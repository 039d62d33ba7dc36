/// \file
/// Loops over many boxes in one launch, as for adaptive mesh refinement.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/box_geometry.hpp>
#include <gpurt/buffer.hpp>
#include <gpurt/detail/domains.hpp>
#include <gpurt/detail/patches.hpp>
#include <utility>
#include <vector>

namespace gpurt {

/// A list of boxes of any sizes, prepared once for loops and reductions that call `f(patch, i, j, ...)`.
/// `patch` is the box's position in the list. The list is move-only, and owns a small table on the device
/// that was current at its construction. Constructing and destroying it synchronize that device. The const
/// members are thread-safe.
template <int Rank>
class BoxList {
 public:
  /// An empty list.
  BoxList() = default;
  /// Copies the boxes. They may be empty or overlap, and each may have up to 2^31 points.
  explicit BoxList(std::vector<BoxOfRank<Rank>> boxes, detail::Caller caller = {})
      : boxes_(std::move(boxes)) {
    const std::vector<detail::Patch<Rank>> patches = patchesOfBoxes(caller);
    if (patches.empty()) return;
    total_ = patches.back().end;
    // About four stretches to a patch, so that most lie inside one and need no search.
    while (total_ >> stretchBits_ > 4 * patches.size()) ++stretchBits_;
    patches_ = Buffer<detail::Patch<Rank>>(patches, memoryResource(), caller);
    stretches_ = Buffer<detail::Stretch>(stretchesOver(patches), memoryResource(), caller);
  }

  /// The number of boxes.
  std::size_t size() const noexcept { return boxes_.size(); }
  /// The box at position `patch`, which is bounds-checked. For host code only.
  const BoxOfRank<Rank>& operator[](std::size_t patch) const {
    if (patch >= size()) {
      gpurt_abi_fail(
          gpurt_abi_set_error(GPURT_ERROR_INVALID_VALUE,
                              "there is no patch %zu; the list has %zu, counted from 0", patch, size()),
          "indexing a BoxList", nullptr, 0);
    }
    return boxes_[patch];
  }
  /// The first box, for a range-based `for`.
  const BoxOfRank<Rank>* begin() const noexcept { return boxes_.data(); }
  /// One past the last box.
  const BoxOfRank<Rank>* end() const noexcept { return boxes_.data() + size(); }

  /// \cond
  detail::PatchPoints<Rank> points() const noexcept {
    // A list that was moved from has no table.
    return {patches_.data(), stretches_.data(), patches_.size() != 0 ? total_ : 0, stretchBits_};
  }
  /// \endcond

 private:
  std::vector<detail::Patch<Rank>> patchesOfBoxes(detail::Caller caller) const {
    if (boxes_.size() > INT32_MAX)
      GPURT_DETAIL_REFUSE("BoxList", caller, "a list holds fewer than 2^31 boxes; make several");
    std::vector<detail::Patch<Rank>> patches;
    std::uint64_t first = 0;
    for (std::size_t place = 0; place < boxes_.size(); ++place) {
      const detail::Bounds<Rank> box = detail::boundsOf(boxes_[place]);
      if (box.points() == 0) continue;
      if (box.points() > detail::FewPoints) {
        GPURT_DETAIL_REFUSE("BoxList", caller, "box %zu, %s, has more than 2^31 points; split it", place,
                            detail::textOf(boxes_[place]).text);
      }
      patches.push_back({first + box.points(),
                         static_cast<unsigned>(first),
                         static_cast<unsigned>(place),
                         {},
                         detail::numberingOf(box.size)});
      for (int axis = 0; axis < Rank; ++axis) patches.back().begin[axis] = box.begin[axis];
      first = patches.back().end;
    }
    return patches;
  }

  std::vector<detail::Stretch> stretchesOver(const std::vector<detail::Patch<Rank>>& patches) const {
    unsigned patch = 0;
    const auto reach = [&](std::uint64_t number) {
      while (number >= patches[patch].end && patch + 1 < patches.size()) ++patch;
      return patch;
    };
    const std::uint64_t length = std::uint64_t{1} << stretchBits_;
    std::vector<detail::Stretch> stretches;
    for (std::uint64_t first = 0; first < total_; first += length)
      stretches.push_back({reach(first), reach(first + length - 1)});
    return stretches;
  }

  std::vector<BoxOfRank<Rank>> boxes_;
  Buffer<detail::Patch<Rank>> patches_;
  Buffer<detail::Stretch> stretches_;
  std::uint64_t total_ = 0;
  std::uint64_t stretchBits_ = 0;
};

/// \cond
template <class Box, class... Rest, detail::IfBox<Box> = 0>
BoxList(std::vector<Box>, Rest...) -> BoxList<detail::RankOf<Box>>;
/// \endcond

/// The number of points in all the boxes.
template <int Rank>
std::size_t pointCount(const BoxList<Rank>& boxes) noexcept {
  return boxes.points().count();
}

/// Converts a linear index, such as parallelArgMax() returns, to `{patch, i, j, ...}`.
template <int Rank>
PointOfRank<Rank + 1> pointAt(const BoxList<Rank>& boxes, std::size_t number, detail::Caller caller = {}) {
  if (number >= pointCount(boxes))
    GPURT_DETAIL_REFUSE("pointAt", caller,
                        "the list has no point number %zu; it has %zu points, counted from 0", number,
                        pointCount(boxes));
  std::size_t patch = 0;
  for (; number >= pointCount(boxes[patch]); ++patch) number -= pointCount(boxes[patch]);
  const PointOfRank<Rank> inPatch = pointAt(boxes[patch], number);
  PointOfRank<Rank + 1> point;
  point.index[0] = static_cast<std::int64_t>(patch);
  for (int axis = 0; axis < Rank; ++axis) point.index[axis + 1] = inPatch[axis];
  return point;
}

/// \cond
namespace detail {
inline namespace GPURT_DETAIL_COMPILER {

template <int... Axis>
Spread<std::integer_sequence<int, sizeof...(Axis), Axis...>> patchFirst(std::integer_sequence<int, Axis...>);

template <int Rank>
struct DomainTraits<BoxList<Rank>> {
  using Points = PatchPoints<Rank>;
  using Order = decltype(patchFirst(std::make_integer_sequence<int, Rank>{}));

  static Points pointsIn(const BoxList<Rank>& boxes, Caller /*caller*/) { return boxes.points(); }
};

#ifdef GPURT_GPU_COMPILE
template <unsigned BlockSize, unsigned MinResidentThreads, int Rank, class F>
__global__ void GPURT_DETAIL_KERNEL_BOUNDS(BlockSize, MinResidentThreads)
    patchKernel(const AtPointsOf<BoxList<Rank>, F> work, std::size_t first, unsigned count, unsigned perBlock,
                uint64_t trail) {
  awaitPredecessor(trail);
  // A thread's points are mostly in one patch, which it then looks for only once.
  const Patch<Rank>* patch = nullptr;
  walkOnDevice<BlockSize>(first, count, perBlock, [&](std::size_t number) {
    if (patch == nullptr || number >= patch->end) patch = work.points.patchOf(number);
    std::int64_t at[Rank + 1];
    patch->locate(number, at);
    DomainTraits<BoxList<Rank>>::Order::onDevice(work.f, at);
  });
}
#endif

template <int Rank, class F>
struct PatchBody {
  using Functor = AtPointsOf<BoxList<Rank>, F>;
  // More than for other loops, since a thread must first find its patch.
  static constexpr unsigned ItemsPerThread = 8;

  GPURT_DETAIL_OVER_ROWS static void onHostByRows(const Functor& shared, std::size_t begin, std::size_t end) {
    const F f = shared.f;
    forEachPoint<TakesIntInRows<Functor>>(
        shared.cursorAt(begin), end - begin,
        [&](auto i, const std::int64_t* at) { Functor::Order::onHost(f, i, at); });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
    const unsigned perBlock = BlockSize * part->items_per_thread;
    return launchKernel(patchKernel<BlockSize, MinResidentThreads, Rank, F>, blocksFor(part->count, perBlock),
                        BlockSize, *part, functorOf<Functor>(loop), part->first,
                        static_cast<unsigned>(part->count), perBlock, part->trail);
  }

  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(patchKernel<BlockSize, MinResidentThreads, Rank, F>, traits);
  }
#endif
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// Calls `f(patch, i, j, ...)`, with `std::int64_t` arguments, once for each point of each box, in one
/// launch. Blocks unless given a stream. The other rules are those of parallelFor() over a count.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F, int Rank>
void parallelFor(const BoxList<Rank>& boxes, const F& f, const LoopOptions& options = {}) {
  constexpr bool Fits = detail::DomainTraits<BoxList<Rank>>::Order::template Fits<F>;
  static_assert(Fits, "gpurt: the functor of a loop over a BoxList must take the patch and then its indices");
  if constexpr (Fits && detail::checkFunctor<F>()) {
    detail::examineFunctor(f, options);
    detail::runLoop<BlockSize, MinResidentThreads, detail::PatchBody<Rank, F>>(
        detail::loopOver(pointCount(boxes), GPURT_ABI_LOOP_OVER_BOXES), {f, boxes.points()}, "parallelFor",
        options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
