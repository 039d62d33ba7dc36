/// \file
/// Stream compaction: copying the elements that satisfy a predicate.
#pragma once

#include <cstddef>
#include <gpurt/detail/gather.hpp>
#include <gpurt/detail/vendor_algorithm.hpp>
#include <numeric>
#include <vector>

// Applications may have macros of names that the vendors use.
#include <gpurt/detail/hide_macros.hpp>
#if defined(__HIP__)
#include <iostream>  // rocPRIM 5 uses it without including it
#include <rocprim/device/device_select.hpp>
#elif defined(__CUDACC__)
#include <cub/device/device_select.cuh>
#endif
#include <gpurt/detail/restore_macros.hpp>

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class T, class Predicate>
struct Select {
  PODSpan<const T> in;
  T* out;
  Predicate predicate;

#ifdef GPURT_GPU_COMPILE
  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* result) const {
    const ForVendor<bool, Predicate> keep{predicate};
    auto* kept = static_cast<std::size_t*>(result);
#if defined(__HIP__)
    return rocprim::select(temporary, bytes, in.data(), out, kept, in.size(), keep, stream);
#else
#if CUB_VERSION < 200700
    if (in.size() > INT32_MAX) return cudaErrorNotSupported;
#endif
    return cub::DeviceSelect::If(temporary, bytes, in.data(), out, kept, static_cast<int64_t>(in.size()),
                                 keep, stream);
#endif
  }
#endif

  std::size_t runOnHost(const char* call, const LoopOptions& options) const {
    const Pieces pieces(in.size());
    const Scratch<bool> keep(in.size(), call, options);
    std::vector<std::size_t> before(pieces.count() + 1);
    runEachOnHost(pieces.count(), call, options, [&](std::size_t piece) {
      std::size_t kept = 0;
      for (std::size_t i = pieces.start(piece), end = pieces.start(piece + 1); i < end; ++i) {
        keep[i] = static_cast<bool>(callOnHost(predicate, in[i]));
        kept += keep[i] ? 1U : 0U;
      }
      before[piece + 1] = kept;
    });
    std::inclusive_scan(before.begin(), before.end(), before.begin());
    runEachOnHost(pieces.count(), call, options, [&](std::size_t piece) {
      // Without a branch: an element that is dropped is overwritten by the next.
      T* target = out + before[piece];
      for (std::size_t i = pieces.start(piece); target != out + before[piece + 1]; ++i) {
        *target = in[i];
        target += keep[i] ? 1 : 0;
      }
    });
    return before.back();
  }
};

template <class T, class Predicate>
struct HoldsAtPlace {
  Predicate predicate;
  const T* in;
  GPURT_HOST_DEVICE bool operator()(std::size_t place) const {
    return static_cast<bool>(GPURT_DETAIL_CALL_HERE(predicate, in[place]));
  }
};

template <class T, class Predicate>
std::size_t select(const Predicate& predicate, PODSpan<const T> in, T* out, const char* call,
                   const LoopOptions& options);

// The elements are moved in stream order.
template <class T, class Predicate>
std::size_t selectByPlaces(const Predicate& predicate, PODSpan<const T> in, T* out, const char* call,
                           const LoopOptions& options) {
  const Scratch<std::size_t> all(in.size(), call, options);
  const Scratch<std::size_t> chosen(in.size(), call, options);
  numberPlaces(all.span(), call, options);
  const std::size_t kept = select<std::size_t>(HoldsAtPlace<T, Predicate>{predicate, in.data()}, all.span(),
                                               chosen.data(), call, options);
  gatherElements<T, std::size_t>(in, chosen.span().subspan(0, kept), out, call, options);
  return kept;
}

template <class T, class Predicate>
std::size_t select(const Predicate& predicate, PODSpan<const T> in, T* out, const char* call,
                   const LoopOptions& options) {
  gpurt_abi_loop loop = loopOverPair(in, PODSpan<T>(out, in.size()));
  std::size_t kept = 0;
  if constexpr (IsBulky<T>) {
    checkLoop(loop, call, options);
    if (!in.empty()) kept = selectByPlaces(predicate, in, out, call, options);
  } else {
    const Select<T, Predicate> algorithm{in, out, predicate};
    if (in.empty() || !runsOnHost()) {
      loop.result = &kept;
      loop.result_bytes = sizeof kept;
      runVendorAlgorithm(loop, algorithm, call, options);
      return kept;
    }
    checkLoop(loop, call, options);
    kept = algorithm.runOnHost(call, options);
  }
  if (options.stream != nullptr) check(gpurt_stream_synchronize(options.stream), call, options.caller);
  return kept;
}

template <class Predicate, class T>
constexpr bool checkPredicate() {
  if constexpr (checkFunctor<Predicate>()) {
    constexpr bool Fits = CastsTo<ResultOf<Predicate, T>, bool>;
    static_assert(
        Fits, "gpurt: the predicate must take one element, by value or const reference, and return a bool");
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

/// Copies the elements of `in` that satisfy `predicate` to the front of `out`, in order, and returns how
/// many. Both are PODSpans or Buffers. `out` must be at least as large as `in`, and must not overlap it.
/// Always blocks; with a stream, it synchronizes that stream. Thread-safe.
template <class Predicate, class Input, class Output>
std::size_t selectIf(const Predicate& predicate, const Input& in, Output&& out,
                     const LoopOptions& options = {}) {
  using T = detail::ElementOf<Output>;
  if constexpr (detail::checkSameElements<detail::ElementOf<Input>, T>() &&
                detail::checkPredicate<Predicate, T>()) {
    constexpr const char* Call = "selectIf";
    detail::examineFunctor(predicate, options);
    const PODSpan<const T> source = detail::loopSpan(in, Call, options.caller);
    const PODSpan<T> room = detail::loopSpan(out, Call, options.caller);
    if (room.size() < source.size()) {
      GPURT_DETAIL_REFUSE(Call, options.caller,
                          "the output has %zu elements; it needs room for all %zu of the input", room.size(),
                          source.size());
    }
    return detail::select(predicate, source, room.data(), Call, options);
  } else {
    return 0;
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
