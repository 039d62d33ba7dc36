/// \file
/// Stable sorts of a PODSpan or Buffer, binning, and applying the permutation that either produces.
///
/// Without a comparator, the keys are integers, floats or doubles, and are sorted in ascending order. -0.0
/// equals +0.0. A negative NaN sorts before minus infinity and a positive NaN after infinity, and a larger
/// payload sorts further out. A comparator `less(a, b)` is a functor that returns whether `a` goes before
/// `b`, as for `std::sort`, and allows keys of any trivially copyable type. Equal keys keep their order. All
/// of these functions block unless given a stream, and are thread-safe.
#pragma once

#include <cmath>
#include <cstddef>
#include <gpurt/detail/binning.hpp>
#include <gpurt/detail/sorts.hpp>

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class Key, class Less>
constexpr bool checkKeys() {
  if constexpr (std::is_same_v<Less, Ascending>) {
    constexpr bool IsNumber = std::is_arithmetic_v<Key> && sizeof(Key) <= 8;
    static_assert(IsNumber, "gpurt: sort keys must be integers, float or double; others need a comparator");
    return IsNumber && checkSameElements<Key, Key>();
  } else if constexpr (checkSameElements<Key, Key>() && checkFunctor<Less>()) {
    constexpr bool Fits = CastsTo<ResultOf<Less, Key, Key>, bool>;
    static_assert(Fits, "gpurt: the comparator must take two keys, change neither, and return a bool");
    return Fits;
  } else {
    return false;
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// Stable sort of `keys` in place, by the comparator `less`.
template <class Keys, class Less, std::enable_if_t<detail::IsOperation<Less>, int> = 0>
void sortKeys(Keys&& keys, const Less& less, const LoopOptions& options = {}) {
  if constexpr (detail::checkKeys<detail::ElementOf<Keys>, Less>()) {
    constexpr const char* Call = "sortKeys";
    const auto sorted = detail::loopSpan(keys, Call, options.caller);
    detail::examineFunctor(less, options);
    detail::checkInput(sorted, Call, options);
    if (!sorted.empty())
      detail::sortInPlace(sorted, static_cast<detail::NoValue*>(nullptr), less, Call, options);
  }
}

/// Stable sort of numeric `keys` in place, in ascending order.
template <class Keys>
void sortKeys(Keys&& keys, const LoopOptions& options = {}) {
  gpurt::sortKeys(keys, detail::Ascending{}, options);
}

/// Stable sort of `keys` in place, by the comparator `less`. `values` is permuted in the same way.
template <class Keys, class Values, class Less, std::enable_if_t<detail::IsOperation<Less>, int> = 0>
void sortByKey(Keys&& keys, Values&& values, const Less& less, const LoopOptions& options = {}) {
  using Value = detail::ElementOf<Values>;
  if constexpr (detail::checkKeys<detail::ElementOf<Keys>, Less>() &&
                detail::checkSameElements<Value, Value>()) {
    constexpr const char* Call = "sortByKey";
    const auto sorted = detail::loopSpan(keys, Call, options.caller);
    const auto moved = detail::loopSpan(values, Call, options.caller);
    detail::examineFunctor(less, options);
    detail::checkLoop(detail::loopOverPair(sorted, moved), Call, options);
    if (!sorted.empty()) detail::sortInPlace(sorted, moved.data(), less, Call, options);
  }
}

/// Stable sort of numeric `keys` in place, in ascending order. `values` is permuted in the same way.
template <class Keys, class Values>
void sortByKey(Keys&& keys, Values&& values, const LoopOptions& options = {}) {
  gpurt::sortByKey(keys, values, detail::Ascending{}, options);
}

/// Stable argsort: fills `order` with the indices that sort `keys` by the comparator `less`, so that
/// `keys[order[0]]` comes first. `keys` is not changed. `order` has the same size, and holds 32- or 64-bit
/// integers.
template <class Keys, class Indices, class Less, std::enable_if_t<detail::IsOperation<Less>, int> = 0>
void sortIndices(const Keys& keys, Indices&& order, const Less& less, const LoopOptions& options = {}) {
  using Key = std::remove_const_t<detail::ElementOf<const Keys>>;
  using Index = detail::ElementOf<Indices>;
  if constexpr (detail::checkKeys<Key, Less>() && detail::checkSameElements<Index, Index>() &&
                detail::checkOrderType<Index>()) {
    constexpr const char* Call = "sortIndices";
    const PODSpan<const Key> source = detail::loopSpan(keys, Call, options.caller);
    const PODSpan<Index> places = detail::loopSpan(order, Call, options.caller);
    detail::examineFunctor(less, options);
    detail::checkLoop(detail::loopOverPair(source, places), Call, options);
    detail::checkOrderHolds<Index>(source.size(), Call, options.caller);
    if (!source.empty()) detail::findOrder(source, places, less, Call, options);
  }
}

/// Like sortIndices() with a comparator, for numeric `keys` in ascending order.
template <class Keys, class Indices>
void sortIndices(const Keys& keys, Indices&& order, const LoopOptions& options = {}) {
  gpurt::sortIndices(keys, order, detail::Ascending{}, options);
}

/// Sets `out[i]` to `in[order[i]]`. `out` must have the size of `order`, and overlap neither `order` nor
/// `in`. An out-of-range index calls the failure handler, or on a GPU aborts the kernel.
template <class Indices, class Input, class Output>
void gatherByIndex(const Indices& order, const Input& in, Output&& out, const LoopOptions& options = {}) {
  using T = detail::ElementOf<Output>;
  using Index = std::remove_const_t<detail::ElementOf<const Indices>>;
  if constexpr (detail::checkSameElements<detail::ElementOf<const Input>, T>() &&
                detail::checkOrderType<Index>()) {
    constexpr const char* Call = "gatherByIndex";
    const PODSpan<const Index> places = detail::loopSpan(order, Call, options.caller);
    const PODSpan<const T> source = detail::loopSpan(in, Call, options.caller);
    const PODSpan<T> target = detail::loopSpan(out, Call, options.caller);
    detail::checkOrderFits(places, target, Call, options);
    detail::checkInput(source, Call, options);
    if (detail::overlap(source, target))
      GPURT_DETAIL_REFUSE(Call, options.caller,
                          "the input and the output overlap; use permuteByIndex() to work in place");
    if (!places.empty()) detail::gatherElements(source, places, target.data(), Call, options);
  }
}

/// Like gatherByIndex(), but in place, through a temporary array from the memory cache. `array` must have the
/// size of `order`.
template <class Indices, class Elements>
void permuteByIndex(const Indices& order, Elements&& array, const LoopOptions& options = {}) {
  using T = detail::ElementOf<Elements>;
  using Index = std::remove_const_t<detail::ElementOf<const Indices>>;
  if constexpr (detail::checkSameElements<T, T>() && detail::checkOrderType<Index>()) {
    constexpr const char* Call = "permuteByIndex";
    const PODSpan<const Index> places = detail::loopSpan(order, Call, options.caller);
    const PODSpan<T> moved = detail::loopSpan(array, Call, options.caller);
    detail::checkOrderFits(places, moved, Call, options);
    if (!places.empty()) detail::permuteElements(moved, places, Call, options);
  }
}

/// Groups the indices below `order.size()` by their cell (bin), the integer `cellOf(i)`. Afterwards the
/// indices of cell `c` are `order[starts[c]]` up to but not including `order[starts[c + 1]]`, in ascending
/// order. So `starts` must have one more element than there are cells. Indices whose cell is out of range go
/// at the end of `order`, from the position in the last element of `starts`.
///
/// `order` and `starts` are PODSpans or Buffers of the same 32- or 64-bit integer type. `cellOf` is called
/// once for each index. Blocks unless given a stream. Thread-safe.
template <class CellOf, class Indices, class Starts>
void binByCell(const CellOf& cellOf, Indices&& order, Starts&& starts, const LoopOptions& options = {}) {
  using Index = detail::ElementOf<Indices>;
  static_assert(std::is_same_v<Index, detail::ElementOf<Starts>> && !std::is_const_v<Index>,
                "gpurt: the order and the starts must be writable, and have one element type");
  if constexpr (detail::checkOrderType<Index>() && detail::checkLoopFunctor<CellOf, std::size_t>()) {
    static_assert(std::is_integral_v<detail::ResultOf<CellOf, std::size_t>>,
                  "gpurt: the functor must return its cell as an integer");
    constexpr const char* Call = "binByCell";
    const PODSpan<Index> places = detail::loopSpan(order, Call, options.caller);
    const PODSpan<Index> edges = detail::loopSpan(starts, Call, options.caller);
    if (edges.empty() || edges.size() > UINT32_MAX) {
      GPURT_DETAIL_REFUSE(
          Call, options.caller,
          "`starts` has %zu elements; it needs one more than there are cells, and fewer than 2^32",
          edges.size());
    }
    if (detail::overlap(places, edges))
      GPURT_DETAIL_REFUSE(Call, options.caller, "`order` and `starts` overlap; use separate arrays");
    detail::checkOrderHolds<Index>(places.size(), Call, options.caller);
    detail::checkInput(places, Call, options);
    detail::checkInput(edges, Call, options);
    detail::examineFunctor(cellOf, options);
    const detail::Binning<CellOf, Index> work{
        {cellOf, static_cast<std::uint32_t>(edges.size() - 1)}, places, edges};
    detail::runsOnHost() ? detail::queueStepsOnHost(work, Call, options) : work.runOnGpu(Call, options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
