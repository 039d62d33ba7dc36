/// \file
/// A scatter-add that is bitwise reproducible across runs, thread counts and back ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/array.hpp>
#include <gpurt/detail/scatter_on_cpu.hpp>
#include <gpurt/detail/scatter_on_gpu.hpp>
#include <type_traits>

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// The write-only accumulator that parallelScatterAdd() passes to its functor, used as in
/// `cells(i, j) += value`. It is indexed like the target, and is valid only during that call of the functor.
template <class T, int Rank = 1>
class Scatter {
 public:
  /// A proxy for one cell (element) of the target.
  class Cell {
   public:
    /// Adds `value` to the cell.
    GPURT_DETAIL_INDEXING void operator+=(T value) const { adder.add(at, value); }
    /// Subtracts `value` from the cell.
    GPURT_DETAIL_INDEXING void operator-=(T value) const { adder.add(at, static_cast<T>(T{} - value)); }

    /// \cond
    template <class Real, std::enable_if_t<std::is_integral_v<T> && std::is_floating_point_v<Real>, int> = 0>
    void operator+=(Real) const = GPURT_DETAIL_DELETE("gpurt: a target of integers would truncate the value");
    template <class Real, std::enable_if_t<std::is_integral_v<T> && std::is_floating_point_v<Real>, int> = 0>
    void operator-=(Real) const = GPURT_DETAIL_DELETE("gpurt: a target of integers would truncate the value");

    detail::ScatterAdder<T, Rank>& adder;
    std::int64_t at[Rank];
    /// \endcond
  };

  /// \cond
  GPURT_HOST_DEVICE explicit Scatter(detail::ScatterAdder<T, Rank>& adder) noexcept : adder_(&adder) {}
  /// \endcond

  /// The cell with these indices.
  template <class... Indices>
  GPURT_DETAIL_INDEXING Cell operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "gpurt: give as many indices as the array's rank");
    static_assert((detail::IsIndex<Indices> && ...), "gpurt: an index must be an integer");
    return {*adder_, {static_cast<std::int64_t>(indices)...}};
  }

 private:
  detail::ScatterAdder<T, Rank>* adder_;
};

}  // namespace GPURT_DETAIL_COMPILER

/// \cond
namespace detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class Target>
auto scatterTarget(Target& target, const char* call, Caller caller) {
  static_assert(!std::is_pointer_v<Target>, "gpurt: the target needs a size; pass PODSpan{pointer, count}");
  if constexpr (ShapedRankOf<Target> == 0) {
    const auto span = loopSpan(target, call, caller);
    return View<HeldElement<decltype(span)>, 1>(span.data(), Box1{{0, span.size()}});
  } else if constexpr (std::is_trivially_copyable_v<Target>) {
    return target;
  } else {
    if (!target.resource().isDeviceAccessible())
      GPURT_DETAIL_REFUSE(call, caller,
                          "the array is not device-accessible; allocate it from memoryResource()");
    return target.view();
  }
}

// Gives a functor of one index its Scatter.
template <class Handle, class F>
struct ScatterAtIndices {
  static constexpr bool Fits = IsCallable<F, std::size_t, Handle>;

  template <class Adder>
  GPURT_DETAIL_INDEXING void operator()(std::size_t number, Adder& adder) const {
    GPURT_DETAIL_CALL_HERE(f, number, Handle(adder));
  }

  F f;
};

template <class Handle, class F, class Axes>
struct ScatterAtPoints;

template <class Handle, class F, int... Axis>
struct ScatterAtPoints<Handle, F, std::integer_sequence<int, Axis...>> {
  static constexpr bool Fits = IsCallable<F, typename AnIndex<Axis>::Type..., Handle>;

  template <class Adder>
  GPURT_DETAIL_INDEXING void operator()(std::size_t number, Adder& adder) const {
    std::int64_t at[sizeof...(Axis)];
    points.template locate<false>(number, at);
    GPURT_DETAIL_CALL_HERE(f, at[Axis]..., Handle(adder));
  }

  F f;
  BoxPoints<sizeof...(Axis)> points;
};

template <class T, int Rank, class Source>
void runScatter(const ScatterWork<T, Rank, Source>& work, const char* call, const LoopOptions& options) {
  gpurt_abi_loop loop = loopOver(work.count, GPURT_ABI_LOOP_WHOLE);
  if (work.sums.target.size() != 0) {
    // Checked mode then sees whether loops can reach the target.
    loop.out = work.sums.target.data();
    loop.value_bytes = sizeof(T);
  }
  if (work.count != 0 && runsOnHost()) {
    static_cast<void>(&announceCompiler<ScatterBody<T, Rank, Source>>);
    checkLoop(loop, call, options);
    const ScatterOnHost<T, Rank, Source> steps{work};
    if (!work.sums.isBounded()) return queueStepsOnHost(steps, call, options);
    steps.runOnHost(call, options);
    if (options.stream != nullptr) check(gpurt_stream_synchronize(options.stream), call, options.caller);
    return;
  }
  ScatterFindings<Rank> findings{};
  if (work.sums.isBounded() || (options.stream == nullptr && gpurt_abi_in_batch() == 0)) {
    loop.result = &findings;
    loop.result_bytes = sizeof findings;
  }
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, ScatterBody<T, Rank, Source>>(std::move(loop), work,
                                                                                     call, options);
  refuseFault(work.sums, findings, call, options.caller);
}

template <class T, int Rank, class Source>
void scatterFrom(std::size_t count, const ScatterSums<T, Rank>& sums, const Source& source, const char* call,
                 const LoopOptions& options) {
  static_assert(
      Source::Fits,
      "gpurt: the functor must take the indices and then a const gpurt::Scatter<T, Rank>&, with the "
      "target's element type and rank");
  static_assert(
      sizeof(ScatterWork<T, Rank, Source>) <= LargestFunctor,
      "gpurt: the functor is too large for a launch (4,096 bytes of arguments); put its data in a Buffer");
  if constexpr (Source::Fits) {
    examineFunctor(source.f, options);
    runScatter(ScatterWork<T, Rank, Source>{source, sums, count}, call, options);
  }
}

// `bound` may be null.
template <class Domain, class T, int Rank, class F>
void scatter(const Domain& domain, const View<T, Rank>& target, const double* bound, const F& f,
             const char* call, const LoopOptions& options) {
  constexpr bool IsNumber =
      IsReal<T> || (std::is_integral_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));
  static_assert(IsNumber,
                "gpurt: a scatter-add needs a writable target of floats, doubles, or 32- or 64-bit integers");
  static_assert(RankOf<Domain> != 0 || std::is_integral_v<Domain>,
                "gpurt: a scatter-add runs over a count or a box");
  if constexpr (IsNumber && checkFunctor<F>()) {
    ScatterSums<T, Rank> sums{target, ScatterSums<T, Rank>::NoBound};
    if (bound != nullptr) {
      if (rankOf(*bound) < 0 || magnitudeOf(*bound) >= InfiniteMagnitude)
        GPURT_DETAIL_REFUSE(call, options.caller, "the bound is %g; it must be finite and not negative",
                            *bound);
      // A value that is given as the bound itself must pass, also where a float rounds it up.
      const std::uint64_t rounded = magnitudeOf(static_cast<double>(static_cast<T>(*bound)));
      sums.bound =
          rounded > magnitudeOf(*bound) && rounded < InfiniteMagnitude ? rounded : magnitudeOf(*bound);
    }
    if constexpr (RankOf<Domain> == 0) {
      scatterFrom(static_cast<std::size_t>(domain), sums, ScatterAtIndices<Scatter<T, Rank>, F>{f}, call,
                  options);
    } else {
      using Source = ScatterAtPoints<Scatter<T, Rank>, F, std::make_integer_sequence<int, RankOf<Domain>>>;
      const auto points = DomainTraits<Domain>::pointsIn(domain, options.caller);
      scatterFrom(points.count(), sums, Source{f, points}, call, options);
    }
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// A bitwise reproducible scatter-add. It calls `f(i, cells)` for each index, and `f` adds any number of
/// values to `cells`, a Scatter. Each cell's sum is then added to `target`: an Array, View, Buffer or PODSpan
/// of floats, doubles or 32- or 64-bit integers. `range` is a count, or a box for `f(i, j, ..., cells)`.
///
/// Integers are summed exactly. Floating-point values are summed in fixed point: each is truncated to a
/// multiple of a unit that is at most 2^-57 times the largest magnitude in the call. To find that magnitude,
/// **`f` is called twice for each index. It must add the same values both times, and have no other side
/// effects.** NaNs and infinities propagate to their cells.
///
/// Blocks unless given a stream, or inside a Batch. An out-of-range cell calls the failure handler and leaves
/// the target unchanged, but on a GPU with a stream or in a batch it aborts the kernel. Thread-safe.
template <class Domain, class Target, class F, std::enable_if_t<!std::is_arithmetic_v<F>, int> = 0>
void parallelScatterAdd(const Domain& range, Target&& target, const F& f, const LoopOptions& options = {}) {
  constexpr const char* Call = "parallelScatterAdd";
  detail::scatter(range, detail::scatterTarget(target, Call, options.caller), nullptr, f, Call, options);
}

/// Like parallelScatterAdd() without a bound, for floats or doubles whose magnitudes are at most `bound`. `f`
/// is called only once for each index, and the fixed-point unit is at most 2^-57 times `bound`. A larger
/// value calls the failure handler and leaves the target unchanged. To report that, this overload always
/// blocks; with a stream, it synchronizes that stream.
template <class Domain, class Target, class F>
void parallelScatterAdd(const Domain& range, Target&& target, double bound, const F& f,
                        const LoopOptions& options = {}) {
  constexpr const char* Call = "parallelScatterAdd";
  const auto view = detail::scatterTarget(target, Call, options.caller);
  static_assert(!std::is_integral_v<detail::HeldElement<decltype(view)>>,
                "gpurt: a scatter-add of integers is exact, and takes no bound");
  detail::scatter(range, view, &bound, f, Call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
