/// \file
/// Sorting by key.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <gpurt/detail/gather.hpp>
#include <gpurt/detail/portable/bits.hpp>
#include <gpurt/detail/vendor_algorithm.hpp>
#include <utility>

// Applications may have macros of names that the vendors use.
#include <gpurt/detail/hide_macros.hpp>
#if defined(__HIP__)
#include <iostream>  // rocPRIM 5 uses it without including it
#include <rocprim/device/device_radix_sort.hpp>
#elif defined(__NVCC__)
#include <cub/device/device_radix_sort.cuh>
#elif defined(__CUDACC__)
// CUB asks to unroll loops whose length is not known.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#include <cub/device/device_radix_sort.cuh>
#pragma clang diagnostic pop
#endif
#include <gpurt/detail/restore_macros.hpp>

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// The order of a GPU's radix sort.
template <class Key>
bool sortsBefore(Key a, Key b) {
  if constexpr (std::is_same_v<Key, float> || std::is_same_v<Key, double>) {
    return rankOf(a) < rankOf(b);
  } else {
    return a < b;
  }
}

template <class Key, class Value>
struct Sort {
  Key* keys;
  Value* values;
  std::size_t count;

#ifdef GPURT_GPU_COMPILE
  // The sort alternates between the arrays and a spare pair, which lies at the front of `temporary`.
  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* /*result*/) const {
    const auto padded = [&](std::size_t size) { return (count * size + 255) / 256 * 256; };
    const std::size_t spareBytes = padded(sizeof(Key)) + padded(sizeof(Value));
    const auto at = [&](std::size_t offset) -> void* {
      return temporary ? static_cast<char*>(temporary) + offset : nullptr;
    };
    Key* sortedKeys = static_cast<Key*>(at(0));
    Value* sortedValues = static_cast<Value*>(at(padded(sizeof(Key))));
    std::size_t ownBytes = temporary != nullptr ? bytes - spareBytes : 0;
    int status = radixSort(at(spareBytes), ownBytes, sortedKeys, sortedValues, stream);
    bytes = spareBytes + ownBytes;
    if (status != 0 || temporary == nullptr || sortedKeys == keys) return status;
    constexpr auto Direction = GPURT_DETAIL_VENDOR(MemcpyDefault);
    status = GPURT_DETAIL_VENDOR(MemcpyAsync)(keys, sortedKeys, count * sizeof(Key), Direction, stream);
    return status != 0 ? status
                       : GPURT_DETAIL_VENDOR(MemcpyAsync)(values, sortedValues, count * sizeof(Value),
                                                          Direction, stream);
  }

  // Takes the spare pair, and leaves there the pair that holds the result.
  int radixSort(void* temporary, std::size_t& bytes, Key*& otherKeys, Value*& otherValues,
                NativeStream stream) const {
    constexpr int Bits = 8 * sizeof(Key);
#if defined(__HIP__)
    rocprim::double_buffer<Key> keyPair(keys, otherKeys);
    rocprim::double_buffer<Value> valuePair(values, otherValues);
    const int status =
        rocprim::radix_sort_pairs(temporary, bytes, keyPair, valuePair, count, 0, Bits, stream);
    otherKeys = keyPair.current();
    otherValues = valuePair.current();
#else
    cub::DoubleBuffer<Key> keyPair(keys, otherKeys);
    cub::DoubleBuffer<Value> valuePair(values, otherValues);
    const auto sort = [&](auto size) {
      return cub::DeviceRadixSort::SortPairs(temporary, bytes, keyPair, valuePair, size, 0, Bits, stream);
    };
    // CUB's kernels for 32-bit counts are the faster ones.
    const int status = count <= INT32_MAX ? sort(static_cast<int>(count)) : sort(count);
    otherKeys = keyPair.Current();
    otherValues = valuePair.Current();
#endif
    return status;
  }
#endif

  // Pieces are sorted by the standard library, and then merged in rounds.
  void runOnHost(const char* call, const LoopOptions& options) const {
    struct Pair {
      Key key;
      Value value;
    };
    const auto byKey = [](const Pair& a, const Pair& b) { return sortsBefore(a.key, b.key); };
    const Pieces pieces(count);
    const Scratch<Pair> storage(2 * count, call, options);
    Pair* from = storage.data();
    Pair* to = from + count;
    runEachOnHost(pieces.count(), call, options, [&](std::size_t piece) {
      for (std::size_t i = pieces.start(piece); i < pieces.start(piece + 1); ++i)
        from[i] = {keys[i], values[i]};
      std::stable_sort(from + pieces.start(piece), from + pieces.start(piece + 1), byKey);
    });
    for (std::size_t width = 1; width < pieces.count(); width *= 2) {
      runEachOnHost((pieces.count() + 2 * width - 1) / (2 * width), call, options, [&](std::size_t pair) {
        const auto edge = [&](std::size_t run) { return pieces.start((2 * pair + run) * width); };
        std::merge(from + edge(0), from + edge(1), from + edge(1), from + edge(2), to + edge(0), byKey);
      });
      std::swap(from, to);
    }
    runEachOnHost(count, call, options, [&](std::size_t i) {
      keys[i] = from[i].key;
      values[i] = from[i].value;
    });
  }
};

template <class Key, class Value>
void sort(PODSpan<Key> keys, PODSpan<Value> values, const char* call, const LoopOptions& options) {
  gpurt_abi_loop loop = loopOverArrays(keys, values);
  loop.flags = 0;  // the keys cannot be the values
  if constexpr (IsBulky<Value>) {
    checkLoop(loop, call, options);
    if (keys.empty()) return;
    const Scratch<std::size_t> places(keys.size(), call, options);
    const Scratch<WordOf<Value>> sorted(keys.size() * WordsIn<Value>, call, options);
    numberPlaces(places.span(), call, options);
    sort(keys, places.span(), call, options);
    gather<Value>(values.data(), places.span(), sorted.data(), call, options);
    check(gpurt_memcpy_async(values.data(), sorted.data(), values.size() * sizeof(Value),
                             GPURT_MEMCPY_DEFAULT, options.stream),
          call, options.caller);
  } else {
    const Sort<Key, Value> algorithm{keys.data(), values.data(), keys.size()};
    if (keys.empty() || !runsOnHost()) return runVendorAlgorithm(loop, algorithm, call, options);
    checkLoop(loop, call, options);
    queueStepsOnHost(algorithm, call, options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// Sorts a PODSpan or Buffer of integer or floating-point keys in place, ascending, and moves the values with
/// them. Equal keys keep their order, and the two zeros are equal. A NaN goes beyond the infinity of its
/// sign, and further the larger its payload is. Waits unless given a stream. Thread-safe.
template <class Keys, class Values>
void sortByKey(Keys&& keys, Values&& values, const LoopOptions& options = {}) {
  using Key = detail::ElementOf<Keys>;
  using Value = detail::ElementOf<Values>;
  constexpr bool IsNumber = std::is_arithmetic_v<Key> && sizeof(Key) <= 8;
  static_assert(IsNumber, "gpurt: sort keys must be integers, float or double");
  if constexpr (IsNumber && detail::checkSameElements<Key, Key>() &&
                detail::checkSameElements<Value, Value>()) {
    constexpr const char* Call = "sortByKey";
    detail::sort(detail::loopSpan(keys, Call, options.caller), detail::loopSpan(values, Call, options.caller),
                 Call, options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
