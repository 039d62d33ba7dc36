/// \file
/// Reductions that are bitwise reproducible across runs, thread counts, launch settings and back ends.
///
/// The values are combined in a balanced tree that keeps their order and depends only on `n`. The guarantee
/// covers that order only: if a functor's or combiner's own arithmetic differs between compilers, as
/// `a * b + c` can, so does the result. All reductions are thread-safe, and errors go to the failure handler.
/// Those that return their result always block.
///
/// Each also takes a box or a BoxList in place of `n`, and then calls its functor as parallelFor() does. The
/// result is bitwise identical to that of a reduction over the points in order, with the first index fastest.
#pragma once

#include <cstddef>
#include <gpurt/box.hpp>
#include <gpurt/detail/reduction.hpp>
#include <gpurt/operations.hpp>
#include <gpurt/parallel_for.hpp>
#include <gpurt/values.hpp>
#include <type_traits>
#include <utility>

namespace gpurt {

/// The result of parallelArgMin() and parallelArgMax().
template <class T>
struct Indexed {
  T value;            ///< The extreme value.
  std::size_t index;  ///< The first linear index with that value, or `SIZE_MAX` for an empty range.
};

inline namespace GPURT_DETAIL_COMPILER {

/// Reduces `f(0)` to `f(n - 1)` with `combine`, which must be associative but need not be commutative. `f` is
/// called once for each index. `identity` sets the result's type, and is the result when `n` is 0. Always
/// blocks; with a stream, it synchronizes that stream.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Combine, class F,
          std::enable_if_t<!detail::IsNarrowIdentity<T, F> && !detail::IsEach<T>, int> = 0>
T parallelReduce(std::size_t n, T identity, const Combine& combine, const F& f,
                 const LoopOptions& options = {}) {
  return detail::reduce<BlockSize, MinResidentThreads, false, T>(n, identity, combine, f, nullptr, options);
}

/// Like parallelReduce(), but writes the result to `*result` in device-accessible memory. With a stream, or
/// inside a Batch, it does not block.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Combine, class F,
          std::enable_if_t<!detail::IsNarrowIdentity<T, F> && !detail::IsEach<T>, int> = 0>
void parallelReduceInto(T* result, std::size_t n, T identity, const Combine& combine, const F& f,
                        const LoopOptions& options = {}) {
  detail::reduceInto<BlockSize, MinResidentThreads>(result, n, identity, combine, f, options);
}

/// \cond
// Overloads put the warning at the user's call. One inside a system header would not be shown.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Combine, class F, std::enable_if_t<detail::IsNarrowIdentity<T, F>, int> = 0>
[[deprecated("gpurt: the identity is narrower than the values; give it the functor's result type")]]
T parallelReduce(std::size_t n, T identity, const Combine& combine, const F& f,
                 const LoopOptions& options = {}) {
  return detail::reduce<BlockSize, MinResidentThreads, false, T>(n, identity, combine, f, nullptr, options);
}

template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Combine, class F, std::enable_if_t<detail::IsNarrowIdentity<T, F>, int> = 0>
[[deprecated("gpurt: the identity is narrower than the values; give it the functor's result type")]]
void parallelReduceInto(T* result, std::size_t n, T identity, const Combine& combine, const F& f,
                        const LoopOptions& options = {}) {
  detail::reduceInto<BlockSize, MinResidentThreads>(result, n, identity, combine, f, options);
}

// The arguments of Kokkos's parallel_reduce.
template <class F, class Result, std::enable_if_t<!detail::IsEach<F>, int> = 0>
void parallelReduce(std::size_t /*n*/, const F& /*f*/, const Result& /*result*/) {
  static_assert(
      sizeof(F) == 0,
      "gpurt: write result = parallelReduce(n, identity, combine, f), where f(i) returns its value");
}
/// \endcond

/// Returns the sum of `f(i)` for each `i` below `n`, in `f`'s result type. A `std::array` or Values is summed
/// element by element. Always blocks.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
detail::ValueOf<F> parallelSum(std::size_t n, const F& f, const LoopOptions& options = {}) {
  static_assert(!std::is_integral_v<detail::ValueOf<F>> || sizeof(detail::ValueOf<F>) >= 4,
                "gpurt: a sum of bool or of small integers would wrap; return a 32- or 64-bit integer");
  return parallelReduce<BlockSize, MinResidentThreads>(n, detail::zeroOf<detail::ValueOf<F>>(), Plus{}, f,
                                                       options);
}

/// Returns the minimum of `f(i)` for each `i` below `n`, or the first NaN if there is one. If `n` is 0, it
/// returns infinity or the type's largest value. Always blocks.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
detail::ValueOf<F> parallelMin(std::size_t n, const F& f, const LoopOptions& options = {}) {
  return parallelReduce<BlockSize, MinResidentThreads>(n, detail::worstFor<detail::ValueOf<F>>(Min{}), Min{},
                                                       f, options);
}

/// Returns the maximum of `f(i)` for each `i` below `n`, or the first NaN if there is one. If `n` is 0, it
/// returns minus infinity or the type's lowest value. Always blocks.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
detail::ValueOf<F> parallelMax(std::size_t n, const F& f, const LoopOptions& options = {}) {
  return parallelReduce<BlockSize, MinResidentThreads>(n, detail::worstFor<detail::ValueOf<F>>(Max{}), Max{},
                                                       f, options);
}

/// Like parallelMin(), but also returns the first index that has the minimum.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
Indexed<detail::ValueOf<F>> parallelArgMin(std::size_t n, const F& f, const LoopOptions& options = {}) {
  using T = Indexed<detail::ValueOf<F>>;
  return detail::reduce<BlockSize, MinResidentThreads, true, T>(
      n, {detail::worstFor<detail::ValueOf<F>>(Min{}), SIZE_MAX}, detail::ByValue<Min>{}, f, nullptr,
      options);
}

/// Like parallelMax(), but also returns the first index that has the maximum.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class F>
Indexed<detail::ValueOf<F>> parallelArgMax(std::size_t n, const F& f, const LoopOptions& options = {}) {
  using T = Indexed<detail::ValueOf<F>>;
  return detail::reduce<BlockSize, MinResidentThreads, true, T>(
      n, {detail::worstFor<detail::ValueOf<F>>(Max{}), SIZE_MAX}, detail::ByValue<Max>{}, f, nullptr,
      options);
}

/// parallelReduce() over a box or a BoxList.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class T, class Combine, class F, detail::IfPoints<Domain> = 0,
          std::enable_if_t<!detail::IsNarrowIdentity<T, detail::AtPointsOf<Domain, F>> && !detail::IsEach<T>,
                           int> = 0>
T parallelReduce(const Domain& box, T identity, const Combine& combine, const F& f,
                 const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  return detail::reduce<BlockSize, MinResidentThreads, false, T>(atPoints.count(), identity, combine,
                                                                 atPoints, nullptr, options);
}

/// parallelReduceInto() over a box or a BoxList.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class T, class Combine, class F, detail::IfPoints<Domain> = 0,
          std::enable_if_t<!detail::IsNarrowIdentity<T, detail::AtPointsOf<Domain, F>> && !detail::IsEach<T>,
                           int> = 0>
void parallelReduceInto(T* result, const Domain& box, T identity, const Combine& combine, const F& f,
                        const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  detail::reduceInto<BlockSize, MinResidentThreads>(result, atPoints.count(), identity, combine, atPoints,
                                                    options);
}

/// \cond
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class T, class Combine, class F, detail::IfPoints<Domain> = 0,
          std::enable_if_t<detail::IsNarrowIdentity<T, detail::AtPointsOf<Domain, F>>, int> = 0>
[[deprecated("gpurt: the identity is narrower than the values; give it the functor's result type")]]
T parallelReduce(const Domain& box, T identity, const Combine& combine, const F& f,
                 const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  return detail::reduce<BlockSize, MinResidentThreads, false, T>(atPoints.count(), identity, combine,
                                                                 atPoints, nullptr, options);
}

template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class T, class Combine, class F, detail::IfPoints<Domain> = 0,
          std::enable_if_t<detail::IsNarrowIdentity<T, detail::AtPointsOf<Domain, F>>, int> = 0>
[[deprecated("gpurt: the identity is narrower than the values; give it the functor's result type")]]
void parallelReduceInto(T* result, const Domain& box, T identity, const Combine& combine, const F& f,
                        const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  detail::reduceInto<BlockSize, MinResidentThreads>(result, atPoints.count(), identity, combine, atPoints,
                                                    options);
}
/// \endcond

/// parallelSum() over a box or a BoxList.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class F, detail::IfPoints<Domain> = 0>
detail::ValueOver<Domain, F> parallelSum(const Domain& box, const F& f, const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  return parallelSum<BlockSize, MinResidentThreads>(atPoints.count(), atPoints, options);
}

/// parallelMin() over a box or a BoxList.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class F, detail::IfPoints<Domain> = 0>
detail::ValueOver<Domain, F> parallelMin(const Domain& box, const F& f, const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  return parallelMin<BlockSize, MinResidentThreads>(atPoints.count(), atPoints, options);
}

/// parallelMax() over a box or a BoxList.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class F, detail::IfPoints<Domain> = 0>
detail::ValueOver<Domain, F> parallelMax(const Domain& box, const F& f, const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  return parallelMax<BlockSize, MinResidentThreads>(atPoints.count(), atPoints, options);
}

/// parallelArgMin() over a box or a BoxList. pointAt() turns the index into a point.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class F, detail::IfPoints<Domain> = 0>
Indexed<detail::ValueOver<Domain, F>> parallelArgMin(const Domain& box, const F& f,
                                                     const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  return parallelArgMin<BlockSize, MinResidentThreads>(atPoints.count(), atPoints, options);
}

/// parallelArgMax() over a box or a BoxList. pointAt() turns the index into a point.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class F, detail::IfPoints<Domain> = 0>
Indexed<detail::ValueOver<Domain, F>> parallelArgMax(const Domain& box, const F& f,
                                                     const LoopOptions& options = {}) {
  const auto atPoints = detail::atPointsOf(box, f, options);
  return parallelArgMax<BlockSize, MinResidentThreads>(atPoints.count(), atPoints, options);
}

/// Reduces several values in one pass. `f` returns Values or a `std::array`, and `operations` has a Plus, a
/// Min or a Max for each element. `range` is a count, a box or a BoxList. Always blocks.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Domain, class... Operations, class F>
detail::ValueOver<Domain, F> parallelReduce(const Domain& range, const Each<Operations...>& operations,
                                            const F& f, const LoopOptions& options = {}) {
  return parallelReduce<BlockSize, MinResidentThreads>(
      range, detail::identityOf<detail::ValueOver<Domain, F>>(operations), operations, f, options);
}

/// Reduces several values in one pass, like parallelReduce() with Each, but writes them to `*result` in
/// device-accessible memory. With a stream, or inside a Batch, it does not block.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Domain, class... Operations, class F>
void parallelReduceInto(T* result, const Domain& range, const Each<Operations...>& operations, const F& f,
                        const LoopOptions& options = {}) {
  parallelReduceInto<BlockSize, MinResidentThreads>(result, range, detail::identityOf<T>(operations),
                                                    operations, f, options);
}

/// Like parallelSum(), but sums in the type `T` and writes to `*result` in device-accessible memory. `range`
/// is a count, a box or a BoxList. With a stream, or inside a Batch, it does not block. downloadValue()
/// copies the result to the host.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Domain, class F>
void parallelSumInto(T* result, const Domain& range, const F& f, const LoopOptions& options = {}) {
  static_assert(detail::checkResultType<T, detail::ValueOver<Domain, F>>());
  static_assert(!std::is_integral_v<T> || sizeof(T) >= 4,
                "gpurt: a sum of bool or of small integers would wrap; give it a 32- or 64-bit result");
  parallelReduceInto<BlockSize, MinResidentThreads>(result, range, detail::zeroOf<T>(), Plus{}, f, options);
}

/// Like parallelSumInto(), for the minimum that parallelMin() finds.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Domain, class F>
void parallelMinInto(T* result, const Domain& range, const F& f, const LoopOptions& options = {}) {
  static_assert(detail::checkResultType<T, detail::ValueOver<Domain, F>>());
  parallelReduceInto<BlockSize, MinResidentThreads>(result, range, detail::worstFor<T>(Min{}), Min{}, f,
                                                    options);
}

/// Like parallelSumInto(), for the maximum that parallelMax() finds.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class T, class Domain, class F>
void parallelMaxInto(T* result, const Domain& range, const F& f, const LoopOptions& options = {}) {
  static_assert(detail::checkResultType<T, detail::ValueOver<Domain, F>>());
  parallelReduceInto<BlockSize, MinResidentThreads>(result, range, detail::worstFor<T>(Max{}), Max{}, f,
                                                    options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
