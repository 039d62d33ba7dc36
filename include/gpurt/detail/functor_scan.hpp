// The scan of a functor: by CUB or rocPRIM for integers, and otherwise by teams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/detail/team_loop.hpp>
#include <gpurt/detail/vendor_scans.hpp>
#include <gpurt/reduce.hpp>
#include <iterator>
#include <type_traits>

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
  T* total;
};

#ifdef GPURT_GPU_COMPILE
// A vendor's scan reads the values through one of these and writes the offsets through another.
template <class T, class Scan, bool IsOutput>
struct ScanIterator {
  struct Slot {
    // NOLINTNEXTLINE(misc-unconventional-assign-operator): the vendors only ever write through it
    __host__ __device__ void operator=(const T& offset) const {
      if (index + 1 == scan.count) *scan.total = offset + scan.valueAt(index);
      scan.useAt(index, offset);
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
      return scan.valueAt(at);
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
    return rocprim::exclusive_scan(temporary, bytes, values, offsets, T{}, scan.count, rocprim::plus<T>(),
                                   stream);
#else
    return cub::DeviceScan::ExclusiveScan(temporary, bytes, values, offsets, ::cuda::std::plus<>{}, T{},
                                          static_cast<int>(scan.count), stream);
#endif
  }
#endif
};

// The order of a floating-point scan. Values form runs, runs form chunks, and chunks form pieces. Each of
// them is summed from its left, so an offset is never below the one before it unless a value is negative.
constexpr std::size_t ScanRun = 16;
constexpr std::size_t ScanChunk = Lanes * ScanRun;
// A gap after each run holds its start, and keeps the runs in different banks of shared memory.
constexpr std::size_t RoomOfChunk = ScanChunk + Lanes;

// One of two passes over a piece. The first leaves its total in `starts`, and the second finds its start
// there.
template <class T, class Scan>
struct ScanOfPiece {
  GPURT_DETAIL_IN_TEAM void operator()(const Team& team) const {
    const std::size_t piece = (team.index)();
    const std::size_t first = piece * length;
    const std::size_t count = scan.count - first < length ? scan.count - first : length;
    const T start = onlyTotal ? T{} : starts[piece];
    T total{};
    if constexpr (std::is_integral_v<T>) {
      total = static_cast<T>(team.scan(
          count, [&](std::size_t place) { return scan.valueAt(first + place); },
          [&](std::size_t place, auto offset) {
            if (!onlyTotal) scan.useAt(first + place, start + static_cast<T>(offset));
          }));
    } else {
      T* const room = team.scratch<T>(RoomOfChunk).data();
      for (std::size_t done = 0; done < count; done += ScanChunk) {
        const std::size_t inChunk = count - done < ScanChunk ? count - done : ScanChunk;
        total = sumInOrder(total, scanChunk(team, room, first + done, inChunk, start, total));
      }
    }
    if (onlyTotal) team.once([&] { starts[piece] = total; });
  }

  // Gives its total.
  GPURT_DETAIL_IN_TEAM T scanChunk(const Team& team, T* room, std::size_t first, std::size_t count, T ofPiece,
                                   T ofChunk) const {
    team.forEach(count,
                 [&](std::size_t place) { room[place + place / ScanRun] = scan.valueAt(first + place); });
    const auto scanRun = [&](std::size_t run) {
      T sum{};
      for (std::size_t place = 0; place < ScanRun && run * ScanRun + place < count; ++place) {
        const T value = room[run * (ScanRun + 1) + place];
        room[run * (ScanRun + 1) + place] = sum;
        sum = sumInOrder(sum, value);
      }
      return sum;
    };
    const T total = team.scan((count + ScanRun - 1) / ScanRun, scanRun,
                              [&](std::size_t run, T ofRun) { room[run * (ScanRun + 1) + ScanRun] = ofRun; });
    if (onlyTotal) return total;
    team.forEach(count, [&](std::size_t place) {
      const T* const run = room + place / ScanRun * (ScanRun + 1);
      const T inChunk = sumInOrder(run[ScanRun], run[place % ScanRun]);
      scan.useAt(first + place, sumInOrder(ofPiece, sumInOrder(ofChunk, inChunk)));
    });
    return total;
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
    team.once([&] { *total = static_cast<T>(sum); });
  }

  T* starts;
  std::size_t pieces;
  T* total;
};

// Gives the total if it is asked for.
template <class T, class Value, class Use>
T scanInPieces(const FunctorScan<T, Value, Use>& scan, bool givesTotal, const char* call,
               const LoopOptions& options) {
  // One team scans the pieces' totals, which limits their number.
  constexpr std::size_t MostPieces = 8192;
  std::size_t length = ScanChunk;
  while (length * MostPieces < scan.count) length *= 2;
  const std::size_t pieces = (scan.count + length - 1) / length;
  const Scratch<T> starts(pieces + 1, call, options);
  T* const total = givesTotal ? starts.data() + pieces : scan.total;
  constexpr std::size_t Bytes = std::is_integral_v<T> ? 0 : RoomOfChunk * sizeof(T);
  using OfPiece = ScanOfPiece<T, FunctorScan<T, Value, Use>>;
  runTeams<Lanes>(pieces, Bytes, OfPiece{scan, starts.data(), length, true}, call, options);
  runTeams<Lanes>(1, 0, ScanOfTotals<T>{starts.data(), pieces, total}, call, options);
  runTeams<Lanes>(pieces, Bytes, OfPiece{scan, starts.data(), length, false}, call, options);
  return givesTotal ? downloadValue(total, options.stream, options.caller) : T{};
}

template <class T, class Value, class Use>
constexpr bool checkScan() {
  if constexpr (checkFunctor<Value>() && checkFunctor<Use>()) {
    using Result = ResultOf<Value, std::size_t>;
    constexpr bool IsNumber = (IsBuiltInInteger<T> && sizeof(T) >= 4 && sizeof(T) <= 8) || IsReal<T>;
    static_assert(std::is_arithmetic_v<Result>,
                  "gpurt: a scan's first functor must take an index and return a number");
    static_assert(IsNumber || !std::is_arithmetic_v<Result>,
                  "gpurt: a scan's total must be a 32- or 64-bit integer, a float or a double");
    static_assert(checkResultType<T, Result>());
    static_assert(IsCallable<Use, std::size_t, T>,
                  "gpurt: a scan's second functor must take an index and its offset");
    static_assert(
        sizeof(Value) + sizeof(Use) <= 1920,
        "gpurt: a scan's two functors are limited to 1,920 bytes together; put their data in a Buffer");
    return std::is_arithmetic_v<Result> && IsNumber && IsCallable<Use, std::size_t, T>;
  } else {
    return false;
  }
}

template <class T, class Value, class Use>
T scanFunctor(std::size_t n, const Value& value, const Use& use, T* onDevice, bool givesTotal,
              const char* call, const LoopOptions& options) {
  T total{};
  if constexpr (checkScan<T, Value, Use>()) {
    examineFunctor(value, options);
    examineFunctor(use, options);
    const FunctorScan<T, Value, Use> scan{value, use, n, onDevice};
    gpurt_abi_loop loop = loopOver(n);
    loop.out = onDevice;
    loop.value_bytes = onDevice != nullptr ? sizeof(T) : 0;
    if constexpr (std::is_integral_v<T>) {
      // Beyond 32 bits, an old CUB refuses, and rocPRIM asks for a value again after its offset has been
      // used.
      if (n != 0 && n <= INT32_MAX && !runsOnHost()) {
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
