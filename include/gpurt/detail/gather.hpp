// Moves elements to the places that an order gives. For bulky elements, an algorithm works on their places,
// and then moves each element once.
#pragma once

#include <cstddef>
#include <gpurt/detail/steps.hpp>
#include <gpurt/parallel_for.hpp>
#include <limits>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// The vendors' algorithms keep a tile of elements in shared memory, which large ones overflow. The standard
// library's temporary buffers ignore a raised alignment.
template <class T>
constexpr bool IsBulky = sizeof(T) > 64 || alignof(T) > 16;

template <std::size_t Bytes>
struct alignas(Bytes) Word {
  unsigned char bytes[Bytes];
};

// The most of a T that a thread can move at once.
template <class T>
using WordOf = Word<(alignof(T) < 16 ? alignof(T) : 16)>;
template <class T>
constexpr std::size_t WordsIn = sizeof(T) / sizeof(WordOf<T>);

template <class F>
void runIndices(std::size_t count, const F& f, const char* call, const LoopOptions& options) {
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, IndexBody<F>>(loopOver(count), f, call, options);
}

template <class Index>
constexpr bool checkOrderType() {
  constexpr bool Fits = std::is_integral_v<Index> && (sizeof(Index) == 4 || sizeof(Index) == 8);
  static_assert(Fits, "gpurt: an order is an array of 32- or 64-bit integers");
  return Fits;
}

template <class Index>
void checkOrderHolds(std::size_t count, [[maybe_unused]] const char* call, Caller caller) {
  if (count > static_cast<std::size_t>((std::numeric_limits<Index>::max)()))
    GPURT_DETAIL_REFUSE(call, caller, "the order's elements cannot count to %zu; use 64-bit integers", count);
}

template <class Index>
struct NumberPlace {
  Index* places;
  GPURT_HOST_DEVICE void operator()(std::size_t place) const { places[place] = static_cast<Index>(place); }
};

template <class Index>
void numberPlaces(PODSpan<Index> places, const char* call, const LoopOptions& options) {
  runIndices(places.size(), NumberPlace<Index>{places.data()}, call, options);
}

template <class T, class Index>
struct Gather {
  // Neighbouring threads of a GPU move neighbouring words.
  GPURT_HOST_DEVICE void operator()(std::size_t word) const {
    out[word] = *(sourceOf(word / WordsIn<T>, "", {}) + word % WordsIn<T>);
  }

  void runOnHost(const char* call, const LoopOptions& options) const {
    runEachOnHost(places.size(), call, options, [&](std::size_t i) {
      __builtin_memcpy(out + i * WordsIn<T>, sourceOf(i, call, options.caller), sizeof(T));
    });
  }

  GPURT_HOST_DEVICE const WordOf<T>* sourceOf(std::size_t i, [[maybe_unused]] const char* call,
                                              Caller caller) const {
    const auto place = static_cast<std::size_t>(places.data()[i]);
    if (place >= available) {
      GPURT_DETAIL_REFUSE(
          call, caller,
          "entry %zu of the order is %lld, and the array has %zu elements; use an order that was made for it",
          i, static_cast<long long>(place), available);
    }
    return in + place * WordsIn<T>;
  }

  const WordOf<T>* in;
  std::size_t available;
  PODSpan<const Index> places;
  WordOf<T>* out;
};

// out[i] = in[places[i]], where `out` needs only the alignment of a word.
template <class T, class Index>
void gatherElements(PODSpan<const T> in, PODSpan<const Index> places, void* out, const char* call,
                    const LoopOptions& options) {
  const Gather<T, Index> work{reinterpret_cast<const WordOf<T>*>(in.data()), in.size(), places,
                              static_cast<WordOf<T>*>(out)};
  if (runsOnHost()) return queueStepsOnHost(work, call, options);
  runIndices(places.size() * WordsIn<T>, work, call, options);
}

template <class T>
void copyElements(T* to, const void* from, std::size_t count, const char* call, const LoopOptions& options) {
  check(gpurt_memcpy_async(to, from, count * sizeof(T), GPURT_MEMCPY_DEFAULT, options.stream), call,
        options.caller);
}

template <class T, class Index>
void permuteElements(PODSpan<T> array, PODSpan<const Index> places, const char* call,
                     const LoopOptions& options) {
  const Scratch<WordOf<T>> moved(array.size() * WordsIn<T>, call, options);
  gatherElements<T>(array, places, moved.data(), call, options);
  copyElements(array.data(), moved.data(), array.size(), call, options);
}

// For two arrays of one size, which must be apart.
template <class In, class Out>
gpurt_abi_loop loopOverPair(PODSpan<In> in, PODSpan<Out> out) noexcept {
  gpurt_abi_loop loop = loopOverArrays(in, out);
  loop.flags = 0;
  return loop;
}

template <class A, class B>
bool overlap(PODSpan<A> a, PODSpan<B> b) noexcept {
  const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  return !a.empty() && !b.empty() && address(a.begin()) < address(b.end()) &&
         address(b.begin()) < address(a.end());
}

template <class Index, class T>
void checkOrderFits(PODSpan<const Index> order, PODSpan<T> target, const char* call,
                    const LoopOptions& options) {
  if (order.size() != target.size()) {
    GPURT_DETAIL_REFUSE(
        call, options.caller,
        "the order has %zu entries and the array to write %zu elements; give them the same size",
        order.size(), target.size());
  }
  checkLoop(loopOverPair(order, target), call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
