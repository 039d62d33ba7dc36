/// \file
/// Keeping the elements that pass a test.
#pragma once

#include <cstddef>
#include <gpurt/detail/vendor_algorithm.hpp>
#include <numeric>
#include <vector>

#if defined(__HIP__)
#include <iostream>  // rocPRIM 5 uses it without including it
#include <rocprim/device/device_select.hpp>
#elif defined(__CUDACC__)
#include <cub/device/device_select.cuh>
#endif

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

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// Copies the elements of a PODSpan or Buffer for which `predicate` holds to the front of another, in their
/// order, and returns how many. `out` must be at least as large as `in`, and apart from it. Waits, with a
/// stream for that stream. Thread-safe.
template <class Predicate, class Input, class Output>
std::size_t selectIf(const Predicate& predicate, const Input& in, Output&& out,
                     const LoopOptions& options = {}) {
  using T = detail::ElementOf<Output>;
  static_assert(detail::checkSameElements<detail::ElementOf<Input>, T>() &&
                detail::checkFunctor<Predicate>());
  constexpr const char* Call = "selectIf";
  detail::examineFunctor(predicate, options);
  const PODSpan<const T> source = detail::loopSpan(in, Call, options.caller);
  const PODSpan<T> room = detail::loopSpan(out, Call, options.caller);
  if (room.size() < source.size()) {
    GPURT_DETAIL_REFUSE(Call, options.caller,
                        "the output has %zu elements; it needs room for all %zu of the input", room.size(),
                        source.size());
  }
  gpurt_abi_loop loop = detail::loopOverArrays(source, PODSpan<T>(room.data(), source.size()));
  loop.flags = 0;  // not in place
  const detail::Select<T, Predicate> algorithm{source, room.data(), predicate};
  if (!source.empty() && detail::runsOnHost()) {
    detail::checkLoop(loop, Call, options);
    return algorithm.runOnHost(Call, options);
  }
  std::size_t kept = 0;
  loop.result = &kept;
  loop.result_bytes = sizeof kept;
  detail::runVendorAlgorithm(loop, algorithm, Call, options);
  return kept;
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
