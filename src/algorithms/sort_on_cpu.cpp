#include <array>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "algorithms/sort.hpp"

namespace gpurt::core {
namespace {

// Uninitialized, unlike a vector.
template <class T>
std::unique_ptr<T[]> roomFor(std::size_t count) {
  return std::unique_ptr<T[]>(new T[count]);
}

// `values` may be null.
template <class Key, class Value>
void radixSort(Key* const keys, Value* const values, std::size_t count, detail::KeyKind kind) {
  const auto otherKeys = roomFor<Key>(count);
  const auto otherValues = roomFor<Value>(values != nullptr ? count : 0);
  Key* from = keys;
  Key* to = otherKeys.get();
  Value* valuesFrom = values;
  Value* valuesTo = otherValues.get();
  const CpuPieces pieces(count);
  using Places = std::array<std::size_t, detail::Digits>;
  std::vector<Places> places(pieces.count());

  for (unsigned pass = 0; pass < sizeof(Key); ++pass) {
    pieces.forEach([=, &places](std::size_t piece, std::size_t begin, std::size_t end) {
      Places counts{};
      for (; begin < end; ++begin) ++counts[detail::digitOf(from[begin], kind, pass)];
      places[piece] = counts;
    });
    bool allHaveOneDigit = false;
    for (std::size_t digit = 0, next = 0; digit < detail::Digits; ++digit) {
      const std::size_t first = next;
      for (Places& ofPiece : places) ofPiece[digit] = std::exchange(next, next + ofPiece[digit]);
      allHaveOneDigit = allHaveOneDigit || next - first == count;
    }
    if (allHaveOneDigit) continue;
    pieces.forEach([=, &places](std::size_t piece, std::size_t begin, std::size_t end) {
      for (Places next = places[piece]; begin < end; ++begin) {
        const std::size_t place = next[detail::digitOf(from[begin], kind, pass)]++;
        to[place] = from[begin];
        if (values != nullptr) valuesTo[place] = valuesFrom[begin];
      }
    });
    std::swap(from, to);
    std::swap(valuesFrom, valuesTo);
  }
  if (from == keys) return;
  pieces.forEach([&](std::size_t /*piece*/, std::size_t begin, std::size_t end) {
    std::copy(from + begin, from + end, keys + begin);
    if (values != nullptr) std::copy(valuesFrom + begin, valuesFrom + end, values + begin);
  });
}

template <class Value>
void sortCarrying(const SortedArrays& arrays, Value* carried) {
  if (arrays.keyBytes == 4)
    return radixSort(static_cast<std::uint32_t*>(arrays.keys), carried, arrays.count, arrays.kind);
  radixSort(static_cast<std::uint64_t*>(arrays.keys), carried, arrays.count, arrays.kind);
}

template <class Value>
void sortAs(const SortedArrays& arrays) {
  if (!arrays.gathers()) return sortCarrying(arrays, static_cast<Value*>(arrays.values));
  const std::size_t bytes = arrays.valueBytes;
  char* const values = static_cast<char*>(arrays.values);
  const auto numbers = roomFor<Value>(arrays.count);
  const auto copy = roomFor<char>(arrays.count * bytes);
  const CpuPieces pieces(arrays.count);
  pieces.forEach([&](std::size_t /*piece*/, std::size_t begin, std::size_t end) {
    std::iota(numbers.get() + begin, numbers.get() + end, static_cast<Value>(begin));
    std::memcpy(copy.get() + begin * bytes, values + begin * bytes, (end - begin) * bytes);
  });
  sortCarrying(arrays, numbers.get());
  pieces.forEach([&](std::size_t /*piece*/, std::size_t begin, std::size_t end) {
    for (; begin < end; ++begin)
      std::memcpy(values + begin * bytes, copy.get() + numbers[begin] * bytes, bytes);
  });
}

}  // namespace

void sortOnCpu(const SortedArrays& arrays) {
  arrays.carriedBytes() == 8 ? sortAs<std::uint64_t>(arrays) : sortAs<std::uint32_t>(arrays);
}

}  // namespace gpurt::core
