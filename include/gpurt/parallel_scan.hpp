/// \file
/// A scan of a functor, which hands each index its offset. So counting and then filling need no array between
/// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/reduce.hpp>
#include <gpurt/scan.hpp>
#include <gpurt/team.hpp>
#include <iterator>
#include <type_traits>

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class T, class Value, class Use>
struct FunctorScan {
  GPURT_HOST_DEVICE T valueAt(std::size_t index) const {
    return static_cast<T>(GPURT_DETAIL_CALL_HERE(value, index));
  }
  GPURT_HOST_DEVICE void useAt(std::size_t index, const T& offset) const {
    GPURT_DETAIL_CALL_HERE(use, index, offset);
  }

  Value value;
  Use use;
  std::size_t count;
  T* total;  // may be null
};

#ifdef GPURT_GPU_COMPILE
// A vendor's scan reads the values through one of these and writes the offsets through another. The total is
// the offset of one more index.
template <class T, class Scan, bool IsOutput>
struct ScanIterator {
  struct Slot {
    __host__ __device__ void operator=(const T& offset) const {  // NOLINT(misc-unconventional-assign-operator)
      if (index < scan.count) {
        scan.useAt(index, offset);
      } else if (scan.total != nullptr) {
        *scan.total = offset;
      }
    }
    const Scan& scan;
    std::size_t index;
  };

  using value_type = T;
  using reference = std::conditional_t<IsOutput, Slot, T>;
  using pointer = T*;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  template <class Distance>
  __host__ __device__ reference operator[](Distance distance) const {
    const std::size_t at = index + static_cast<std::size_t>(distance);
    if constexpr (IsOutput) {
      return {scan, at};
    } else {
      return at < scan.count ? scan.valueAt(at) : T{};
    }
  }
  __host__ __device__ reference operator*() const { return (*this)[0]; }
  template <class Distance>
  __host__ __device__ ScanIterator operator+(Distance distance) const {
    return {scan, index + static_cast<std::size_t>(distance)};
  }
  template <class Distance>
  __host__ __device__ ScanIterator operator-(Distance distance) const {
    return {scan, index - static_cast<std::size_t>(distance)};
  }

  Scan scan;
  std::size_t index;
};
#endif

template <class T, class Value, class Use>
struct ScanByVendor {
  FunctorScan<T, Value, Use> scan;

#ifdef GPURT_GPU_COMPILE
  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* result) const {
    using Scan = FunctorScan<T, Value, Use>;
    const ScanIterator<T, Scan, false> values{scan, 0};
    ScanIterator<T, Scan, true> offsets{scan, 0};
    if (result != nullptr) offsets.scan.total = static_cast<T*>(result);
#if defined(__HIP__)
    return rocprim::exclusive_scan(temporary, bytes, values, offsets, T{}, scan.count + 1, rocprim::plus<T>(), stream);
#else
#if CUB_VERSION < 200800
    if (scan.count >= INT32_MAX) return cudaErrorNotSupported;
#endif
    return cub::DeviceScan::ExclusiveScan(temporary, bytes, values, offsets, ::cuda::std::plus<>{}, T{}, scan.count + 1, stream);
#endif
  }
#endif
};

// The order of a floating-point scan, and the CPU's way with any: each piece is summed from its left, and so are
// the pieces' totals. An offset is the sum of its piece's start and its place in the piece.
template <class T, class Scan>
struct ScanOfPiece {
  GPURT_HOST_DEVICE void operator()(const Team& team) const {
    const std::size_t piece = (team.index)();
    const std::size_t first = piece * length;
    const std::size_t count = scan.count - first < length ? scan.count - first : length;
    const auto value = [&](std::size_t place) { return scan.valueAt(first + place); };
    if (onlyTotal) {
      const auto total = team.scan(count, value, [](std::size_t /*place*/, const auto& /*offset*/) {});
      team.once([&] { starts[piece] = static_cast<T>(total); });
    } else {
      const T start = starts[piece];
      team.scan(count, value, [&](std::size_t place, const auto& offset) {
        scan.useAt(first + place, Plus{}(start, static_cast<T>(offset)));
      });
    }
  }

  Scan scan;
  T* starts;
  std::size_t length;
  bool onlyTotal;
};

template <class T>
struct ScanOfTotals {
  GPURT_HOST_DEVICE void operator()(const Team& team) const {
    const auto sum = team.scan(
        pieces, [&](std::size_t piece) { return starts[piece]; },
        [&](std::size_t piece, const auto& offset) { starts[piece] = static_cast<T>(offset); });
    if (total != nullptr) team.once([&] { *total = static_cast<T>(sum); });
  }

  T* starts;
  std::size_t pieces;
  T* total;
};

// Gives the total if it is asked for.
template <class T, class Value, class Use>
T scanInPieces(const FunctorScan<T, Value, Use>& scan, bool givesTotal, const char* call, const LoopOptions& options) {
  // Both levels are then about as long.
  std::size_t length = 256;
  while (length < scan.count / length) length *= 2;
  const std::size_t pieces = (scan.count + length - 1) / length;
  const Scratch<T> starts(pieces + 1, call, options);
  T* const total = givesTotal ? starts.data() + pieces : scan.total;
  using OfPiece = ScanOfPiece<T, FunctorScan<T, Value, Use>>;
  runTeams<Lanes>(pieces, 0, OfPiece{scan, starts.data(), length, true}, call, options);
  runTeams<Lanes>(1, 0, ScanOfTotals<T>{starts.data(), pieces, total}, call, options);
  runTeams<Lanes>(pieces, 0, OfPiece{scan, starts.data(), length, false}, call, options);
  return givesTotal ? fetch(total, options.stream, options.caller) : T{};
}

template <class T, class Value, class Use>
constexpr bool checkScan() {
  if constexpr (checkFunctor<Value>() && checkFunctor<Use>()) {
    using Result = ResultOf<Value, std::size_t>;
    constexpr bool IsNumber = (IsBuiltInInteger<T> && sizeof(T) >= 4 && sizeof(T) <= 8) || IsReal<T>;
    static_assert(std::is_arithmetic_v<Result>, "gpurt: a scan's first functor must take an index and return a number");
    static_assert(IsNumber || !std::is_arithmetic_v<Result>, "gpurt: a scan's total must be a 32- or 64-bit integer, a float or a double");
    static_assert(checkResultType<T, Result>());
    static_assert(IsCallable<Use, std::size_t, T>, "gpurt: a scan's second functor must take an index and its offset");
    static_assert(sizeof(Value) + sizeof(Use) <= 1920,
                  "gpurt: a scan's two functors are limited to 1,920 bytes together; put their data in a Buffer");
    return std::is_arithmetic_v<Result> && IsNumber && IsCallable<Use, std::size_t, T>;
  } else {
    return false;
  }
}

template <class T, class Value, class Use>
T scanFunctor(std::size_t n, const Value& value, const Use& use, T* onDevice, bool givesTotal, const char* call,
              const LoopOptions& options) {
  T total{};
  if constexpr (checkScan<T, Value, Use>()) {
    examineFunctor(value, options);
    examineFunctor(use, options);
    const FunctorScan<T, Value, Use> scan{value, use, n, onDevice};
    gpurt_abi_loop loop = loopOver(n);
    loop.out = onDevice;
    loop.value_bytes = onDevice != nullptr ? sizeof(T) : 0;
    if constexpr (std::is_integral_v<T>) {
      if (n != 0 && !runsOnHost()) {
        loop.result = givesTotal ? &total : nullptr;
        loop.result_bytes = givesTotal ? sizeof total : 0;
        runVendorAlgorithm(loop, ScanByVendor<T, Value, Use>{scan}, call, options);
        return total;
      }
    }
    checkLoop(loop, call, options);
    total = scanInPieces(scan, givesTotal, call, options);
  }
  return total;
}

template <class Total, class Value>
using TotalOf = std::conditional_t<std::is_void_v<Total>, typename Widened<ValueOf<Value>>::Type, Total>;

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// Calls `use(i, offset)` once for each `i` below `n`, where `offset` is the sum of `value(0)` to `value(i - 1)`,
/// and returns the sum of all. Integers are summed in 64 bits, unless `Total` names another type. Floats and
/// doubles have the same bits on every back end.
///
/// `value` may be called more than once for an index, and must change nothing. `use` may change what `value`
/// reads for its own index, and for no other. Waits, with a stream for that stream. Thread-safe.
template <class Total = void, class Value, class Use>
detail::TotalOf<Total, Value> parallelScan(std::size_t n, const Value& value, const Use& use,
                                           const LoopOptions& options = {}) {
  return detail::scanFunctor<detail::TotalOf<Total, Value>>(n, value, use, nullptr, true, "parallelScan", options);
}

/// The same, with the total in memory that loops can reach, and in that memory's type. With a stream, or inside a
/// batch, it does not wait.
template <class Total, class Value, class Use>
void parallelScanInto(Total* total, std::size_t n, const Value& value, const Use& use, const LoopOptions& options = {}) {
  constexpr const char* Call = "parallelScanInto";
  if (total == nullptr) GPURT_DETAIL_REFUSE(Call, options.caller, "`total` is null");
  detail::scanFunctor(n, value, use, total, false, Call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
