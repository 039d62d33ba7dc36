// The class of <gpurt/random.hpp>.
#pragma once

#include <gpurt/detail/portable/bits.hpp>
#include <gpurt/detail/portable/traits.hpp>

namespace gpurt {

/// A counter-based random number generator, whose sequence depends only on a seed, an index and a step.
/// Construct one inside a functor: it is a plain value that owns nothing, never blocks and shares no state. A
/// copy repeats the original's numbers.
///
/// The algorithm is Philox4x32-10. The key is `seed`. The four counter words are `index` (two words), `step`,
/// and the number of four-word blocks generated so far. 64-bit values have their low word first. All results
/// except those of normal() are bitwise identical on every back end and in every release.
class Random {
 public:
  /// Starts the sequence for this seed, index and step, such as a particle's number and a time step. Its
  /// period is 2^34 32-bit words.
  GPURT_HOST_DEVICE Random(uint64_t seed, uint64_t index, uint32_t step = 0) noexcept
      : seed_(seed), index_(index), step_(step) {}

  /// The next 32 random bits.
  GPURT_HOST_DEVICE uint32_t bits() noexcept {
    if (unused_ == 0) nextBlock();
    --unused_;
    // The words move up, since an index that changes would put them in a GPU's memory.
    const uint32_t word = words_[0];
    for (int place = 0; place < 3; ++place) words_[place] = words_[place + 1];
    return word;
  }

  /// A uniformly distributed number in [0, 1). A double uses the top 53 bits of two 32-bit words, with the
  /// first as the high word. A float uses the top 24 bits of one word.
  template <class Real = double>
  GPURT_HOST_DEVICE Real uniform() noexcept {
    static_assert(detail::IsReal<Real>,
                  "gpurt: uniform() gives a float or a double; for integers use below()");
    if constexpr (sizeof(Real) == 4) {
      return static_cast<float>(bits() >> 8) * 0x1p-24F;
    } else {
      return static_cast<double>(static_cast<int64_t>(twoWords() >> 11)) * 0x1p-53;
    }
  }

  /// A uniformly distributed integer from 0 to `bound - 1`. The value does not depend on the type of `bound`.
  /// A bound below 1 calls the failure handler, or on a GPU aborts the kernel.
  template <class Integer>
  GPURT_HOST_DEVICE Integer below(Integer bound, detail::Caller caller = {}) {
    static_assert(detail::IsBuiltInInteger<Integer> && sizeof(Integer) <= 8,
                  "gpurt: below() takes an integer; for a real number, multiply uniform()");
    if (bound < 1) {
      GPURT_DETAIL_REFUSE("Random::below", caller, "the bound is %lld; it must be at least 1",
                          static_cast<long long>(bound));
    }
    const auto wide = static_cast<uint64_t>(bound);
    if (wide >> 32 == 0) return static_cast<Integer>(belowOneWord(static_cast<uint32_t>(wide)));
    const uint64_t mask = ~uint64_t{0} >> leadingZeros(wide - 1);
    for (;;) {
      const uint64_t drawn = twoWords() & mask;
      if (drawn < wide) return static_cast<Integer>(drawn);
    }
  }

  /// A normally distributed number with mean 0 and variance 1, by the Box-Muller method from two calls of
  /// uniform(). Its last bits can differ between back ends, whose logarithms and cosines round differently.
  template <class Real = double>
  GPURT_HOST_DEVICE Real normal() noexcept {
    const Real aboveZero = 1 - uniform<Real>();
    const Real angle = static_cast<Real>(6.283185307179586477) * uniform<Real>();
    if constexpr (sizeof(Real) == 4) {
      return GPURT_DETAIL_MATHS(sqrtf)(-2 * GPURT_DETAIL_MATHS(logf)(aboveZero)) *
             GPURT_DETAIL_MATHS(cosf)(angle);
    } else {
      return GPURT_DETAIL_MATHS(sqrt)(-2 * GPURT_DETAIL_MATHS(log)(aboveZero)) *
             GPURT_DETAIL_MATHS(cos)(angle);
    }
  }

 private:
  GPURT_HOST_DEVICE static uint32_t low(uint64_t both) noexcept { return static_cast<uint32_t>(both); }
  GPURT_HOST_DEVICE static uint32_t high(uint64_t both) noexcept { return static_cast<uint32_t>(both >> 32); }

  GPURT_HOST_DEVICE static uint64_t product(uint32_t a, uint32_t b) noexcept {
#ifdef __CUDA_ARCH__
    // NVIDIA's compiler would multiply by a constant in 64 bits, which takes an instruction more.
    uint64_t wide = 0;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(wide) : "r"(b), "r"(a));
    return wide;
#else
    return uint64_t{a} * b;
#endif
  }

  GPURT_HOST_DEVICE static int leadingZeros(uint64_t number) noexcept {
#ifdef GPURT_DEVICE_PASS
    return __clzll(static_cast<long long>(number));
#else
    return __builtin_clzll(number);
#endif
  }

  GPURT_HOST_DEVICE uint64_t twoWords() noexcept {
    const uint64_t first = bits();
    return first << 32 | bits();
  }

  // Lemire's method: the high word of a product, unless its low word is among the few that would favour it.
  GPURT_HOST_DEVICE uint32_t belowOneWord(uint32_t bound) noexcept {
    for (;;) {
      const uint64_t scaled = product(bits(), bound);
      if (low(scaled) >= bound || low(scaled) >= (0 - bound) % bound) return high(scaled);
    }
  }

  GPURT_HOST_DEVICE void nextBlock() noexcept {
    uint32_t a = low(index_), b = high(index_), c = step_, d = blocks_++;
    uint32_t lowKey = low(seed_), highKey = high(seed_);
#if defined(GPURT_DEVICE_PASS) || defined(__clang__)
#pragma unroll
#elif !defined(__NVCC__)
#pragma GCC unroll 10
#endif
    for (int round = 0; round < 10; ++round) {
      const uint64_t first = product(0xD2511F53, a);
      const uint64_t second = product(0xCD9E8D57, c);
      a = high(second) ^ b ^ lowKey;
      b = low(second);
      c = high(first) ^ d ^ highKey;
      d = low(first);
      lowKey += 0x9E3779B9;
      highKey += 0xBB67AE85;
    }
    words_[0] = a;
    words_[1] = b;
    words_[2] = c;
    words_[3] = d;
    unused_ = 4;
  }

  uint64_t seed_;
  uint64_t index_;
  uint32_t step_;
  uint32_t blocks_ = 0;
  uint32_t words_[4] = {};
  uint32_t unused_ = 0;
};

}  // namespace gpurt
