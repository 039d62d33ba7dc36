/// \file
/// Sorting by key.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <gpurt/detail/vendor_algorithm.hpp>
#include <utility>

#if defined(__HIP__)
#include <iostream>  // rocPRIM 5 uses it without including it
#include <rocprim/device/device_radix_sort.hpp>
#elif defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>
#endif

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// The order of a GPU's radix sort, in which a NaN lies beyond the infinity of its sign.
template <class Key>
bool sortsBefore(Key a, Key b) {
  if constexpr (std::is_floating_point_v<Key>) {
    if (std::isnan(a) || std::isnan(b)) {
      const auto side = [](Key key) { return std::isnan(key) ? (std::signbit(key) ? -1 : 1) : 0; };
      return side(a) < side(b);
    }
  }
  return a < b;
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

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// Sorts a PODSpan or Buffer of integer or floating-point keys in place, ascending, and moves the values with
/// them. Equal keys keep their order, and a NaN goes beyond the infinity of its sign. Waits unless given a
/// stream. Thread-safe.
template <class Keys, class Values>
void sortByKey(Keys&& keys, Values&& values, const LoopOptions& options = {}) {
  using Key = detail::ElementOf<Keys>;
  using Value = detail::ElementOf<Values>;
  static_assert(std::is_arithmetic_v<Key> && sizeof(Key) <= 8,
                "gpurt: sort keys must be integers, float or double");
  static_assert(detail::checkSameElements<Key, Key>() && detail::checkSameElements<Value, Value>());
  constexpr const char* Call = "sortByKey";
  const PODSpan<Key> keySpan = detail::loopSpan(keys, Call, options.caller);
  const PODSpan<Value> valueSpan = detail::loopSpan(values, Call, options.caller);
  gpurt_abi_loop loop = detail::loopOverArrays(keySpan, valueSpan);
  loop.flags = 0;  // the keys cannot be the values
  const detail::Sort<Key, Value> algorithm{keySpan.data(), valueSpan.data(), keySpan.size()};
  if (keySpan.empty() || !detail::runsOnHost())
    return detail::runVendorAlgorithm(loop, algorithm, Call, options);
  detail::checkLoop(loop, Call, options);
  algorithm.runOnHost(Call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
