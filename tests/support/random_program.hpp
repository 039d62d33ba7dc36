// Seeded programs of loops, reductions, copies, fills, temporaries and waits. A step mostly repeats the one
// before it, with some of its arguments, sizes and branches changed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "support.hpp"

namespace test {

using Word = std::uint64_t;

// What the loops compute. The order of any two of them shows in the result.
template <unsigned Kind>
struct Mix {
  Word* out;
  const Word* in;
  Word salt;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    out[i] = out[i] * (2 * Kind + 3) + (in[i] ^ in[0] >> 7) + salt;
  }
};

enum class Batching { None, EachStep, EachStepOnAStream, WholeProgram, WholeProgramOnAStream };

// `Loops` has run(n, mix, stream), runInPlace(n, mix), sum(n, in), sumInto(result, n, in) and
// runOwnKernel(n, mix).
template <class Loops>
class RandomProgram {
 public:
  RandomProgram(unsigned seed, std::size_t size) : random_(seed), size_(size) {
    for (unsigned place = 0; place < arrays_.size(); ++place)
      arrays_[place] = gpurt::Buffer<Word>(randomValues<Word>(size, seed + place));
    // Some programs have only what a graph can hold, and so make long stretches.
    const unsigned kinds = below(3) == 0 ? FirstThatEndsAStretch : Kinds;
    for (std::size_t count = 1 + below(30); count != 0; --count)
      calls_.push_back({below(2) == 0 ? below(3) : below(kinds), below(4), below(3), below(5) == 0,
                        below(6) == 0, below(12) == 0});
  }

  // All that the host has seen, and then the arrays.
  std::vector<Word> run(Batching batching) {
    constexpr unsigned Steps = 12;
    const auto steps = [&](unsigned first, unsigned end) {
      for (unsigned number = first; number < end; ++number) step(number);
    };
    const bool whole = batching == Batching::WholeProgram || batching == Batching::WholeProgramOnAStream;
    const bool queued =
        batching == Batching::EachStepOnAStream || batching == Batching::WholeProgramOnAStream;
    gpurt::Batch batch;
    if (batching == Batching::None) steps(0, Steps);
    for (unsigned first = 0; batching != Batching::None && first < Steps; first += whole ? Steps : 1)
      batch.run([&] { steps(first, whole ? Steps : first + 1); },
                queued ? static_cast<gpurt_stream*>(own_) : nullptr);
    for (const auto& array : arrays_) {
      const std::vector<Word> values = array.download();
      seen_.insert(seen_.end(), values.begin(), values.end());
    }
    return seen_;
  }

 private:
  enum Kind : unsigned {
    Loop0,
    Loop1,
    Loop2,
    SumInto,
    Copy,
    Fill,
    Temporary,
    Nested,
    FirstThatEndsAStretch,
    Sum = FirstThatEndsAStretch,
    InPlace,
    Fetch,
    Upload,
    Rows,
    OtherStream,
    OwnStream,
    OwnKernel,
    Managed,
    Replace,
    Kinds
  };

  struct Call {
    unsigned kind;
    unsigned target;
    unsigned distance;
    bool saltChanges;
    bool sizeChanges;
    bool isSometimesSkipped;
  };

  unsigned below(unsigned end) { return static_cast<unsigned>(random_() % end); }

  void step(unsigned number) {
    for (const Call& call : calls_) {
      if (call.isSometimesSkipped && below(3) == 0) continue;
      const std::size_t n = call.sizeChanges ? 2 + random_() % (size_ - 1) : size_;
      perform(call, n, call.saltChanges ? number : 1);
    }
    if (calls_.size() % 2 == 0) std::swap(arrays_[0], arrays_[1]);
  }

  void perform(const Call& call, std::size_t n, Word salt) {
    gpurt::Buffer<Word>& target = arrays_[call.target];
    Word* out = target.data();
    const Word* in = arrays_[(call.target + 1 + call.distance) % arrays_.size()].data();
    switch (call.kind) {
      case Loop0:
        return Loops::run(n, Mix<0>{out, in, salt}, nullptr);
      case Loop1:
        return Loops::run(n, Mix<1>{out, in, salt}, nullptr);
      case Loop2:
        return Loops::run(n, Mix<2>{out, in, salt}, nullptr);
      case SumInto:
        return Loops::sumInto(out, n, in);
      case Copy:
        return GPURT_CHECK(gpurt::memcpy(out, in, n / 2 * sizeof(Word), gpurt::MemcpyDefault));
      case Fill:
        return GPURT_CHECK(gpurt::memFill(out + 1, static_cast<int>(salt), n));
      case Temporary:
        return throughTemporary(out, in, n, salt);
      case Nested:
        return inner_.run([&] { throughTemporary(out, in, n, salt); });
      case Sum:
        return seen_.push_back(Loops::sum(n, in));
      case InPlace:
        return Loops::runInPlace(n, Mix<0>{out, in, salt});
      case Fetch:
        return seen_.push_back(gpurt::downloadValue(in + n - 1));
      case Upload:
        return target.uploadPart(n - 1, &salt, 1);
      case Rows:
        return GPURT_CHECK(gpurt::memcpy2D(out, 16, in, 16, 8, n / 2, gpurt::MemcpyDefault));
      case OtherStream:
        return onStream(other_, n, {out, in, salt});
      case OwnStream:
        return onStream(own_, n, {out, in, salt});
      case OwnKernel:
        return Loops::runOwnKernel(n, Mix<0>{out, in, salt});
      case Managed:
        return throughManaged(in, salt);
      default:
        return replace(target);
    }
  }

  static void throughTemporary(Word* out, const Word* in, std::size_t n, Word salt) {
    gpurt::Buffer<Word> temporary(n);
    GPURT_CHECK(gpurt::memFill(temporary.data(), 1, n * sizeof(Word)));
    Loops::run(n, Mix<0>{temporary.data(), in, salt}, nullptr);
    Loops::run(n, Mix<1>{out, temporary.data(), salt}, nullptr);
  }

  // The calls without a stream order the two streams, which would otherwise race.
  static void onStream(gpurt_stream* stream, std::size_t n, const Mix<1>& mix) {
    Loops::run(n, Mix<0>{mix.out, mix.in, 0}, nullptr);
    Loops::run(n, mix, stream);
    Loops::run(n, Mix<2>{mix.out, mix.in, 0}, nullptr);
  }

  void throughManaged(const Word* in, Word salt) {
    *managed_.data() = salt;
    Loops::run(1, Mix<0>{managed_.data(), in, 0}, nullptr);
    GPURT_CHECK(gpurt::deviceSynchronize());
    seen_.push_back(*managed_.data());
  }

  void replace(gpurt::Buffer<Word>& array) const {
    gpurt::Buffer<Word> fresh(size_);
    fresh.copyPart(0, array, 0, size_);
    array = std::move(fresh);
  }

  std::mt19937 random_;
  std::size_t size_;
  std::vector<Call> calls_;
  std::array<gpurt::Buffer<Word>, 4> arrays_;
  gpurt::Buffer<Word> managed_{1, gpurt::managedMemoryResource()};
  gpurt::Stream own_;
  gpurt::Stream other_;
  gpurt::Batch inner_;
  std::vector<Word> seen_;
};

template <class Loops>
testing::AssertionResult batchesChangeNothing(unsigned seed, std::size_t size) {
  const std::vector<Word> expected = RandomProgram<Loops>(seed, size).run(Batching::None);
  for (const Batching batching : {Batching::EachStep, Batching::EachStepOnAStream, Batching::WholeProgram,
                                  Batching::WholeProgramOnAStream}) {
    testing::AssertionResult same = sameBits(RandomProgram<Loops>(seed, size).run(batching), expected);
    if (!same) return same << " with seed " << seed << " and batching " << static_cast<int>(batching);
  }
  return testing::AssertionSuccess();
}

}  // namespace test
