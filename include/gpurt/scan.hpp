/// \file
/// Prefix sums and other scans. All are thread-safe.
///
/// inclusiveScan() and exclusiveScan() read a PODSpan or Buffer, and write to another of the same size and
/// element type, or in place. They block unless they are given a stream or run inside a batch. The operation
/// must be associative and need not be commutative: it only ever combines adjacent elements or partial
/// results, in their order. Floating-point results can differ in the last bits between back ends, and on a
/// GPU between runs.
///
/// parallelScan() scans the values of a functor instead, and is bitwise reproducible.
#pragma once

#include <cstddef>
#include <functional>
#include <gpurt/detail/functor_scan.hpp>
#include <gpurt/detail/scan_kernel.hpp>
#include <gpurt/detail/vendor_scans.hpp>
#include <gpurt/operations.hpp>
#include <numeric>

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// The vendors' scans also combine values that were never in the input, and then discard the result. That is
// harmless only with an operation that is known to accept anything.
template <class T, class Operation>
constexpr bool SuitsVendor =
    std::is_arithmetic_v<T> &&
    (std::is_same_v<Operation, Plus> || std::is_same_v<Operation, Min> || std::is_same_v<Operation, Max> ||
     std::is_same_v<Operation, std::plus<>> || std::is_same_v<Operation, std::plus<T>>);

// Whether totals of type T would lose what an initial value's type promises. An int is how any small number
// is written.
template <class T, class Initial>
constexpr bool NarrowsInitial =
    std::is_integral_v<T> &&
    (std::is_floating_point_v<Initial> ||
     (std::is_integral_v<Initial> && sizeof(Initial) > sizeof(int) && sizeof(Initial) > sizeof(T)));

template <bool Exclusive, class T, class Operation>
struct Scan {
  PODSpan<const T> in;
  T* out;
  T initial;
  Operation operation;

#if defined(__HIP__)
  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* /*result*/) const {
    const ForVendor<T, Operation> combine{operation};
    if constexpr (Exclusive) {
      return rocprim::exclusive_scan(temporary, bytes, in.data(), out, initial, in.size(), combine, stream);
    } else {
      return rocprim::inclusive_scan(temporary, bytes, in.data(), out, in.size(), combine, stream);
    }
  }
#elif defined(__CUDACC__)
  // CUB has tuned settings for the addition that it knows by type.
  auto forCub() const {
    if constexpr (std::is_same_v<Operation, Plus>) {
      return ::cuda::std::plus<>{};
    } else {
      return ForVendor<T, Operation>{operation};
    }
  }

  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* /*result*/) const {
#if CUB_VERSION < 200800
    if (in.size() > INT32_MAX) return cudaErrorNotSupported;
#endif
    if constexpr (Exclusive) {
      return cub::DeviceScan::ExclusiveScan(temporary, bytes, in.data(), out, forCub(), initial, in.size(),
                                            stream);
    } else {
      return cub::DeviceScan::InclusiveScan(temporary, bytes, in.data(), out, forCub(), in.size(), stream);
    }
  }
#endif

  // Each piece's total first, and then each piece again from the total of those before it.
  void runOnHost(const char* call, const LoopOptions& options) const {
    const auto combine = [&](const T& a, const T& b) { return static_cast<T>(callOnHost(operation, a, b)); };
    const Pieces pieces(in.size());
    const auto from = [&](std::size_t piece) { return in.data() + pieces.start(piece); };
    struct Total {
      T value;
    };
    std::vector<Total> before(pieces.count(), {initial});
    runEachOnHost(pieces.count() - 1, call, options, [&](std::size_t piece) {
      before[piece + 1].value = std::accumulate(from(piece) + 1, from(piece + 1), *from(piece), combine);
    });
    // As a loop too, since only loops may follow the operation's pointers.
    runEachOnHost(pieces.count() > 1 ? 1 : 0, call, options, [&](std::size_t /*only*/) {
      for (std::size_t piece = Exclusive ? 1 : 2; piece < before.size(); ++piece) {
        before[piece].value = combine(before[piece - 1].value, before[piece].value);
      }
    });
    runEachOnHost(pieces.count(), call, options, [&](std::size_t piece) {
      const T* first = from(piece);
      T* target = out + pieces.start(piece);
      if constexpr (Exclusive) {
        // Not std::exclusive_scan, which some releases of libstdc++ get wrong in place.
        for (T total = before[piece].value; first != from(piece + 1); ++first) {
          *target++ = std::exchange(total, combine(total, *first));
        }
      } else if (piece == 0) {
        std::inclusive_scan(first, from(1), target, combine);
      } else {
        std::inclusive_scan(first, from(piece + 1), target, combine, before[piece].value);
      }
    });
  }
};

template <bool Exclusive, class T, class Operation>
void scanWithOwnKernels(gpurt_abi_loop loop, const Scan<Exclusive, T, Operation>& algorithm, const char* call,
                        const LoopOptions& options) {
  loop.flags |= GPURT_ABI_LOOP_WHOLE;
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, ScanBody<Exclusive, T, Operation>>(
      std::move(loop), {algorithm.operation, algorithm.initial}, call, options);
}

template <bool Exclusive, class T, class Operation>
void scanOnGpu(gpurt_abi_loop loop, const Scan<Exclusive, T, Operation>& algorithm, const char* call,
               const LoopOptions& options) {
  if constexpr (SuitsVendor<T, Operation>) {
#ifdef GPURT_DETAIL_HIP_COMPILE
    // rocPRIM needs a second launch from nearly 2^32 elements, and starts that of an exclusive scan from an
    // input which the first has overwritten.
    if constexpr (Exclusive) {
      if (algorithm.in.data() == algorithm.out && algorithm.in.size() > INT32_MAX)
        return scanWithOwnKernels(loop, algorithm, call, options);
    }
#endif
    runVendorAlgorithm(loop, algorithm, call, options);
  } else {
    scanWithOwnKernels(loop, algorithm, call, options);
  }
}

template <bool Exclusive, class In, class T, class Operation>
void scan(PODSpan<In> in, PODSpan<T> out, const T* initial, const Operation& operation, const char* call,
          const LoopOptions& options) {
  if constexpr (checkSameElements<In, T>() && checkOperation<Operation, T>()) {
    examineFunctor(operation, options);
    const Scan<Exclusive, T, Operation> algorithm{in, out.data(), Exclusive ? *initial : T{}, operation};
    if (in.empty() || !runsOnHost()) return scanOnGpu(loopOverArrays(in, out), algorithm, call, options);
    checkLoop(loopOverArrays(in, out), call, options);
    queueStepsOnHost(algorithm, call, options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// `out[i]` becomes the combination of `in[0]` to `in[i]`.
template <class Input, class Output, class Operation,
          std::enable_if_t<detail::IsOperation<Operation>, int> = 0>
void inclusiveScan(const Input& in, Output&& out, const Operation& operation,
                   const LoopOptions& options = {}) {
  constexpr const char* Call = "inclusiveScan";
  detail::scan<false>(detail::loopSpan(in, Call, options.caller), detail::loopSpan(out, Call, options.caller),
                      static_cast<const detail::ElementOf<Output>*>(nullptr), operation, Call, options);
}

/// `out[i]` becomes the sum of `in[0]` to `in[i]`.
template <class Input, class Output>
void inclusiveScan(const Input& in, Output&& out, const LoopOptions& options = {}) {
  inclusiveScan(in, out, Plus{}, options);
}

/// `out[i]` becomes the combination of `initial` and `in[0]` to `in[i - 1]`.
template <class Input, class Output, class Operation,
          std::enable_if_t<detail::IsOperation<Operation>, int> = 0>
void exclusiveScan(const Input& in, Output&& out, const detail::ElementOf<Output>& initial,
                   const Operation& operation, const LoopOptions& options = {}) {
  constexpr const char* Call = "exclusiveScan";
  detail::scan<true>(detail::loopSpan(in, Call, options.caller), detail::loopSpan(out, Call, options.caller),
                     __builtin_addressof(initial), operation, Call, options);
}

/// `out[i]` becomes the sum of `initial` and `in[0]` to `in[i - 1]`.
template <class Input, class Output>
void exclusiveScan(const Input& in, Output&& out, const detail::ElementOf<Output>& initial,
                   const LoopOptions& options = {}) {
  exclusiveScan(in, out, initial, Plus{}, options);
}

/// \cond
// In std::exclusive_scan the initial value sets the totals' type, so a wider one may be meant to do so here.
template <class Input, class Output, class Initial, class Operation,
          std::enable_if_t<detail::IsOperation<Operation> &&
                               detail::NarrowsInitial<detail::ElementOf<Output>, Initial>,
                           int> = 0>
[[deprecated("gpurt: the elements are narrower than the initial value, and totals have their type")]]
void exclusiveScan(const Input& in, Output&& out, const Initial& initial, const Operation& operation,
                   const LoopOptions& options = {}) {
  exclusiveScan(in, out, static_cast<detail::ElementOf<Output>>(initial), operation, options);
}

template <class Input, class Output, class Initial,
          std::enable_if_t<detail::NarrowsInitial<detail::ElementOf<Output>, Initial>, int> = 0>
[[deprecated("gpurt: the elements are narrower than the initial value, and totals have their type")]]
void exclusiveScan(const Input& in, Output&& out, const Initial& initial, const LoopOptions& options = {}) {
  exclusiveScan(in, out, static_cast<detail::ElementOf<Output>>(initial), options);
}
/// \endcond

/// Calls `use(i, offset)` once for each `i` below `n`, where `offset` is the sum of `value` over the lower
/// indices, and returns the sum of all. Integers are summed in 64 bits, unless `Total` names another type.
/// Floating-point results have the same bits on every back end.
///
/// `value` may be called more than once for an index, so it must have no side effects. `use(i, offset)` may
/// overwrite what `value(i)` reads, but not what `value` reads for any other index. Blocks until the total is
/// known; if given a stream, it runs on that stream and synchronizes it. Thread-safe.
template <class Total = void, class Value, class Use>
detail::TotalOf<Total, Value> parallelScan(std::size_t n, const Value& value, const Use& use,
                                           const LoopOptions& options = {}) {
  return detail::scanFunctor<detail::TotalOf<Total, Value>>(n, value, use, nullptr, true, "parallelScan",
                                                            options);
}

/// Like parallelScan(), but sums in the type `Total` and stores the total at `total`, which must be memory
/// that the device can access. Does not block if it is given a stream or runs inside a batch.
template <class Total, class Value, class Use>
void parallelScanInto(Total* total, std::size_t n, const Value& value, const Use& use,
                      const LoopOptions& options = {}) {
  constexpr const char* Call = "parallelScanInto";
  if (total == nullptr) GPURT_DETAIL_REFUSE(Call, options.caller, "`total` is null");
  detail::scanFunctor(n, value, use, total, false, Call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
