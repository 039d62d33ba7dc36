// Stable sorts: CUB's and rocPRIM's on a GPU, and the standard library's on the CPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <gpurt/detail/gather.hpp>
#include <gpurt/detail/portable/bits.hpp>
#include <gpurt/detail/vendor_algorithm.hpp>
#include <utility>

// Applications may have macros of names that the vendors use.
#include <gpurt/detail/hide_macros.hpp>
#if defined(__HIP__)
#include <iostream>  // rocPRIM 5 uses it without including it
#include <rocprim/device/device_merge_sort.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#elif defined(__NVCC__)
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#elif defined(__CUDACC__)
// CUB asks to unroll loops whose length is not known.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#pragma clang diagnostic pop
#endif
#include <gpurt/detail/restore_macros.hpp>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// In place of the values, where keys are sorted alone.
struct NoValue {};

// In place of a comparator: the order of a GPU's radix sort.
struct Ascending {
  template <class Key>
  bool operator()(Key a, Key b) const {
    if constexpr (std::is_same_v<Key, float> || std::is_same_v<Key, double>) {
      return rankOf(a) < rankOf(b);
    } else {
      return a < b;
    }
  }
};

template <class Key, class Value>
struct Keyed {
  Key key;
  Value value;
};
template <class Key>
struct Keyed<Key, NoValue> {
  Key key;
};

// Pieces are sorted by the standard library, and then merged in rounds. `read(i)` gives a Keyed, and
// `write(i, keyed)` takes those in their order.
template <class Less, class Read, class Write>
void sortOnHost(std::size_t count, const Less& less, const Read& read, const Write& write, const char* call,
                const LoopOptions& options) {
  using Item = decltype(read(0));
  const auto byKey = [&](const Item& a, const Item& b) {
    return static_cast<bool>(callOnHost(less, a.key, b.key));
  };
  const Pieces pieces(count);
  const Scratch<Item> storage(2 * count, call, options);
  Item* from = storage.data();
  Item* to = from + count;
  runEachOnHost(pieces.count(), call, options, [&](std::size_t piece) {
    for (std::size_t i = pieces.start(piece); i < pieces.start(piece + 1); ++i) from[i] = read(i);
    std::stable_sort(from + pieces.start(piece), from + pieces.start(piece + 1), byKey);
  });
  for (std::size_t width = 1; width < pieces.count(); width *= 2) {
    runEachOnHost((pieces.count() + 2 * width - 1) / (2 * width), call, options, [&](std::size_t pair) {
      const auto edge = [&](std::size_t run) { return pieces.start((2 * pair + run) * width); };
      std::merge(from + edge(0), from + edge(1), from + edge(1), from + edge(2), to + edge(0), byKey);
    });
    std::swap(from, to);
  }
  runEachOnHost(count, call, options, [&](std::size_t i) { write(i, from[i]); });
}

#if defined(GPURT_GPU_COMPILE) && !defined(__HIP__)
// CUB's kernels for 32-bit counts are the faster ones.
template <class Sort>
int withNarrowCount(std::size_t count, const Sort& sort) {
  return count <= INT32_MAX ? sort(static_cast<int>(count)) : sort(count);
}
#endif

// For a GPU: a radix sort by the keys' lowest bits, whose passes write to two pairs of arrays by turns. The
// input is in pair number `start`, and the result in the first.
template <class Key, class Value>
struct SortByTurns {
  static constexpr bool HasValues = !std::is_same_v<Value, NoValue>;

  Key* keys[2];
  Value* values[2];
  unsigned start;
  std::size_t count;
  unsigned bits;

#ifdef GPURT_GPU_COMPILE
  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* /*result*/) const {
    int status = 0;
#if defined(__HIP__)
    rocprim::double_buffer<Key> keyPair(keys[start], keys[1 - start]);
    rocprim::double_buffer<Value> valuePair(values[start], values[1 - start]);
    if constexpr (HasValues) {
      status = rocprim::radix_sort_pairs(temporary, bytes, keyPair, valuePair, count, 0, bits, stream);
    } else {
      status = rocprim::radix_sort_keys(temporary, bytes, keyPair, count, 0, bits, stream);
    }
    const bool isInFirst = keyPair.current() == keys[0];
#else
    cub::DoubleBuffer<Key> keyPair(keys[start], keys[1 - start]);
    cub::DoubleBuffer<Value> valuePair(values[start], values[1 - start]);
    status = withNarrowCount(count, [&](auto size) {
      const auto end = static_cast<int>(bits);
      if constexpr (HasValues) {
        return cub::DeviceRadixSort::SortPairs(temporary, bytes, keyPair, valuePair, size, 0, end, stream);
      } else {
        return cub::DeviceRadixSort::SortKeys(temporary, bytes, keyPair, size, 0, end, stream);
      }
    });
    const bool isInFirst = keyPair.Current() == keys[0];
#endif
    if (status != 0 || temporary == nullptr || isInFirst) return status;
    constexpr auto Direction = GPURT_DETAIL_VENDOR(MemcpyDefault);
    status = GPURT_DETAIL_VENDOR(MemcpyAsync)(keys[0], keys[1], count * sizeof(Key), Direction, stream);
    if (status != 0 || !HasValues) return status;
    return GPURT_DETAIL_VENDOR(MemcpyAsync)(values[0], values[1], count * sizeof(Value), Direction, stream);
  }
#endif
};

template <class Key, class Value, class Less>
struct SortInPlace {
  static constexpr bool HasValues = !std::is_same_v<Value, NoValue>;

  Key* keys;
  Value* values;
  std::size_t count;
  Less less;

  void runOnHost(const char* call, const LoopOptions& options) const {
    const auto read = [&](std::size_t i) -> Keyed<Key, Value> {
      if constexpr (HasValues) {
        return {keys[i], values[i]};
      } else {
        return {keys[i]};
      }
    };
    const auto write = [&](std::size_t i, const Keyed<Key, Value>& item) {
      keys[i] = item.key;
      if constexpr (HasValues) values[i] = item.value;
    };
    sortOnHost(count, less, read, write, call, options);
  }

#ifdef GPURT_GPU_COMPILE
  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* /*result*/) const {
    if constexpr (std::is_same_v<Less, Ascending>) {
      return sortWithSpares(temporary, bytes, stream);
    } else {
      return mergeSort(temporary, bytes, stream);
    }
  }

  int mergeSort(void* temporary, std::size_t& bytes, NativeStream stream) const {
    const ForVendor<bool, Less> before{less};
#if defined(__HIP__)
    if (count > INT32_MAX) return hipErrorNotSupported;  // rocPRIM counts these in 32 bits
    if constexpr (HasValues) {
      return rocprim::merge_sort(temporary, bytes, keys, keys, values, values, count, before, stream);
    } else {
      return rocprim::merge_sort(temporary, bytes, keys, keys, count, before, stream);
    }
#else
    return withNarrowCount(count, [&](auto size) {
      if constexpr (HasValues) {
        return cub::DeviceMergeSort::StableSortPairs(temporary, bytes, keys, values, size, before, stream);
      } else {
        return cub::DeviceMergeSort::StableSortKeys(temporary, bytes, keys, size, before, stream);
      }
    });
#endif
  }

  // The spare pair of arrays lies at the front of `temporary`.
  int sortWithSpares(void* temporary, std::size_t& bytes, NativeStream stream) const {
    const auto padded = [&](std::size_t size) { return (count * size + 255) / 256 * 256; };
    const std::size_t spareBytes = padded(sizeof(Key)) + (HasValues ? padded(sizeof(Value)) : 0);
    const auto at = [&](std::size_t offset) -> void* {
      return temporary ? static_cast<char*>(temporary) + offset : nullptr;
    };
    const SortByTurns<Key, Value> sort{{keys, static_cast<Key*>(at(0))},
                                       {values, static_cast<Value*>(at(padded(sizeof(Key))))},
                                       0,
                                       count,
                                       8 * sizeof(Key)};
    std::size_t ownBytes = temporary != nullptr ? bytes - spareBytes : 0;
    const int status = sort.run(at(spareBytes), ownBytes, stream, nullptr);
    bytes = spareBytes + ownBytes;
    return status;
  }
#endif
};

// For a GPU: a radix sort that leaves its input as it is.
template <class Key, class Value>
struct SortApart {
  const Key* keys;
  const Value* values;
  Key* sortedKeys;
  Value* sortedValues;
  std::size_t count;

#ifdef GPURT_GPU_COMPILE
  int run(void* temporary, std::size_t& bytes, NativeStream stream, void* /*result*/) const {
    constexpr int Bits = 8 * sizeof(Key);
#if defined(__HIP__)
    // Pointers to const would make a second copy of its kernels.
    return rocprim::radix_sort_pairs(temporary, bytes, const_cast<Key*>(keys), sortedKeys,
                                     const_cast<Value*>(values), sortedValues, count, 0, Bits, stream);
#else
    return withNarrowCount(count, [&](auto size) {
      return cub::DeviceRadixSort::SortPairs(temporary, bytes, keys, sortedKeys, values, sortedValues, size,
                                             0, Bits, stream);
    });
#endif
  }
#endif
};

// A GPU is fastest with stores of 16 bytes.
template <class Index>
struct NumberSeveral {
  static constexpr std::size_t Count = 16 / sizeof(Index);
  struct alignas(16) Numbers {
    Index each[Count];
  };

  GPURT_HOST_DEVICE void operator()(std::size_t group) const {
    Numbers own{};
    for (std::size_t place = 0; place < Count; ++place)
      own.each[place] = static_cast<Index>(group * Count + place);
    numbers[group] = own;
  }

  Numbers* numbers;
};

template <class Key, class Index, class Less>
struct OrderOnHost {
  PODSpan<const Key> keys;
  Index* order;
  Less less;

  void runOnHost(const char* call, const LoopOptions& options) const {
    sortOnHost(
        keys.size(), less, [&](std::size_t i) { return Keyed<Key, Index>{keys[i], static_cast<Index>(i)}; },
        [&](std::size_t i, const Keyed<Key, Index>& item) { order[i] = item.value; }, call, options);
  }
};

template <class Key, class Less>
struct LessAtPlaces {
  const Key* keys;
  Less less;

  template <class Index>
  GPURT_HOST_DEVICE bool operator()(Index a, Index b) const {
    return static_cast<bool>(GPURT_DETAIL_CALL_HERE(less, keys[a], keys[b]));
  }
};

// The functions from here on take arrays that have been checked, and are not empty.
template <class Key, class Value, class Less>
void sortSlim(PODSpan<Key> keys, Value* values, const Less& less, const char* call,
              const LoopOptions& options) {
  const SortInPlace<Key, Value, Less> algorithm{keys.data(), values, keys.size(), less};
  if (runsOnHost()) return queueStepsOnHost(algorithm, call, options);
  runVendorAlgorithm(loopOver(keys.size()), algorithm, call, options);
}

template <class Key, class Index, class Less>
void findOrder(PODSpan<const Key> keys, PODSpan<Index> order, const Less& less, const char* call,
               const LoopOptions& options) {
  if constexpr (IsBulky<Key>) {
    numberPlaces(order, call, options);
    sortSlim(order, static_cast<NoValue*>(nullptr), LessAtPlaces<Key, Less>{keys.data(), less}, call,
             options);
  } else if (runsOnHost()) {
    queueStepsOnHost(OrderOnHost<Key, Index, Less>{keys, order.data(), less}, call, options);
  } else if constexpr (std::is_same_v<Less, Ascending>) {
    const Scratch<Key> sorted(keys.size(), call, options);
    using Numbers = typename NumberSeveral<Index>::Numbers;
    const Scratch<Numbers> numbers(keys.size() / NumberSeveral<Index>::Count + 1, call, options);
    runIndices(numbers.span().size(), NumberSeveral<Index>{numbers.data()}, call, options);
    const auto* const places = reinterpret_cast<const Index*>(numbers.data());
    runVendorAlgorithm(loopOver(keys.size()),
                       SortApart<Key, Index>{keys.data(), places, sorted.data(), order.data(), keys.size()},
                       call, options);
  } else {
    const Scratch<Key> sorted(keys.size(), call, options);
    copyElements(sorted.data(), keys.data(), keys.size(), call, options);
    numberPlaces(order, call, options);
    sortSlim(sorted.span(), order.data(), less, call, options);
  }
}

template <class Key, class Value, class Less>
void sortInPlace(PODSpan<Key> keys, Value* values, const Less& less, const char* call,
                 const LoopOptions& options) {
  if constexpr (IsBulky<Key> || IsBulky<Value>) {
    const Scratch<std::size_t> order(keys.size(), call, options);
    findOrder<Key>(keys, order.span(), less, call, options);
    permuteElements<Key, std::size_t>(keys, order.span(), call, options);
    if constexpr (!std::is_same_v<Value, NoValue>)
      permuteElements<Value, std::size_t>({values, keys.size()}, order.span(), call, options);
  } else {
    sortSlim(keys, values, less, call, options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
