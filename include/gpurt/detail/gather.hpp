// For bulky elements, an algorithm works on their places, and then moves each element once.
#pragma once

#include <cstddef>
#include <gpurt/detail/steps.hpp>
#include <gpurt/parallel_for.hpp>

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

struct NumberPlace {
  std::size_t* places;
  GPURT_HOST_DEVICE void operator()(std::size_t place) const { places[place] = place; }
};

// A template, so that only a file that calls it gets the kernel.
template <class Functor = NumberPlace>
void numberPlaces(PODSpan<std::size_t> places, const char* call, const LoopOptions& options) {
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, IndexBody<Functor>>(loopOver(places.size()),
                                                                           {places.data()}, call, options);
}

// Neighbouring threads move neighbouring words.
template <class T>
struct GatherWord {
  const WordOf<T>* in;
  const std::size_t* places;
  WordOf<T>* out;
  GPURT_HOST_DEVICE void operator()(std::size_t word) const {
    out[word] = in[places[word / WordsIn<T>] * WordsIn<T> + word % WordsIn<T>];
  }
};

template <class T>
struct GatherOnHost {
  const char* in;
  PODSpan<const std::size_t> places;
  char* out;
  void runOnHost(const char* call, const LoopOptions& options) const {
    runEachOnHost(places.size(), call, options, [&](std::size_t i) {
      __builtin_memcpy(out + i * sizeof(T), in + places[i] * sizeof(T), sizeof(T));
    });
  }
};

// out[i] = in[places[i]], where `out` needs only the alignment of a word.
template <class T>
void gather(const void* in, PODSpan<const std::size_t> places, void* out, const char* call,
            const LoopOptions& options) {
  if (runsOnHost()) {
    return queueStepsOnHost(GatherOnHost<T>{static_cast<const char*>(in), places, static_cast<char*>(out)},
                            call, options);
  }
  runLoop<DefaultBlockSize, DefaultMinResidentThreads, IndexBody<GatherWord<T>>>(
      loopOver(places.size() * WordsIn<T>),
      {static_cast<const WordOf<T>*>(in), places.data(), static_cast<WordOf<T>*>(out)}, call, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
