// What a GPU and its compilers would do otherwise than the CPU, if gpurt let them.
#undef NDEBUG
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <gpurt/algorithm.hpp>
#include <limits>
#include <numeric>

#include "support.hpp"

namespace portability_test {

struct AddEach {
  float* sums;
  const float* values;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { gpurt::atomicAdd(sums + i, values[i]); }
};

struct AddLeast {
  float* sum;
  GPURT_HOST_DEVICE void operator()(std::size_t /*i*/) const { gpurt::atomicAdd(sum, 0x1p-149F); }
};

TEST(Portability, AtomicAdditionKeepsSubnormalFloats) {
  std::vector<float> samples{0, 0x1p-149F, 0x1.fffffcp-127F};
  for (int exponent = -126; exponent < -95; ++exponent) {
    samples.push_back(std::ldexp(1.0F, exponent));
    samples.push_back(std::ldexp(0x1.fffffep0F, exponent));
  }
  std::vector<float> before, added, expected;
  for (const float a : samples) {
    for (const float b : samples) {
      before.insert(before.end(), {a, a});
      added.insert(added.end(), {b, -b});
      expected.insert(expected.end(), {a + b, a - b});
    }
  }
  gpurt::Buffer<float> sums(before), sum(std::vector<float>{0});
  gpurt::parallelFor(sums.size(), AddEach{sums.data(), gpurt::Buffer<float>(added).data()});
  EXPECT_TRUE(test::sameBits(sums.download(), expected));
  gpurt::parallelFor(1000, AddLeast{sum.data()});
  EXPECT_EQ(sum.download()[0], 1000 * 0x1p-149F);
}

// With the members of `Run`, a value says which elements it is the total of.
struct Run {
  std::uint32_t first;
  std::uint32_t end;
};

template <std::size_t Bytes, std::size_t Alignment>
struct alignas(Alignment) Padded {
  Run run;
  std::uint32_t rest[(Bytes - sizeof(Run)) / 4];
};

template <class T>
GPURT_HOST_DEVICE T spanning(std::size_t first, std::size_t end) {
  T value{{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end)}, {}};
  std::uint32_t mark = value.run.first * 7919 + value.run.end;
  for (std::uint32_t& word : value.rest) word = ++mark;
  return value;
}

template <class T>
struct Element {
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return spanning<T>(i + 1, i + 2); }
};

// Counts its calls, and those whose arguments are not real neighbours.
struct Join {
  std::uint32_t* counts;
  template <class T>
  GPURT_HOST_DEVICE T operator()(const T& a, const T& b) const {
    const bool real =
        a.rest[0] == a.run.first * 7919 + a.run.end + 1 && b.rest[0] == b.run.first * 7919 + b.run.end + 1;
    gpurt::atomicAdd(counts + (real && a.run.end == b.run.first ? 0 : 1), 1);
    return spanning<T>(a.run.first, b.run.end);
  }
};

template <class T, class Make>
std::vector<T> generated(std::size_t n, const Make& make) {
  std::vector<T> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = make(i);
  return values;
}

template <class T>
void expectScansOfRealNeighbours(std::initializer_list<std::size_t> sizes) {
  gpurt::Buffer<std::uint32_t> counts(std::vector<std::uint32_t>{0, 0});
  const gpurt::Stream stream;
  for (const std::size_t n : sizes) {
    gpurt::Buffer<T> in(generated<T>(n, Element<T>{})), out(n);
    gpurt::inclusiveScan(in, out, Join{counts.data()}, stream);
    gpurt::exclusiveScan(in, in, spanning<T>(0, 1), Join{counts.data()});
    EXPECT_TRUE(
        test::sameBits(out.download(), generated<T>(n, [](std::size_t i) { return spanning<T>(1, i + 2); })));
    EXPECT_TRUE(
        test::sameBits(in.download(), generated<T>(n, [](std::size_t i) { return spanning<T>(0, i + 1); })));
  }
  EXPECT_GT(counts.download()[0], 0U);
  EXPECT_EQ(counts.download()[1], 0U);
}

TEST(Portability, AScansOperationSeesOnlyRealNeighbours) {
  expectScansOfRealNeighbours<Padded<12, 4>>({1, 5, 32, 33, 160, 161, 1000, 25761, 200003});
}

// Larger than a vendor's tile in shared memory allows, and aligned to more than any allocator gives unasked.
using Large = Padded<512, 512>;
using Aligned = Padded<32, 32>;

struct EndsOdd {
  GPURT_HOST_DEVICE bool operator()(const Large& value) const { return value.run.end % 2 != 0; }
};

struct Next {
  GPURT_HOST_DEVICE Large operator()(const Large& value) const {
    return spanning<Large>(value.run.first + 1, value.run.end + 1);
  }
};

TEST(Portability, LargeValuesAreScanned) { expectScansOfRealNeighbours<Large>({1, 33, 9000}); }

TEST(Portability, LargeValuesAreSelectedAndTransformed) {
  const gpurt::Stream stream;
  for (const std::size_t n : {0U, 1U, 9000U}) {
    std::vector<Large> values = generated<Large>(n, Element<Large>{}), expected = values;
    gpurt::Buffer<Large> in(values), out(values);
    std::copy_if(values.begin(), values.end(), expected.begin(), EndsOdd{});
    EXPECT_EQ(gpurt::selectIf(EndsOdd{}, in, out, stream), n / 2);
    EXPECT_TRUE(stream.isDone());
    EXPECT_TRUE(test::sameBits(out.download(), expected));

    std::transform(values.begin(), values.end(), expected.begin(), Next{});
    gpurt::transform(Next{}, in, out);
    gpurt::transform(Next{}, values, values);
    EXPECT_TRUE(test::sameBits(out.download(), expected));
    EXPECT_TRUE(test::sameBits(values, expected));
    if (n != 0) {
      EXPECT_REFUSED(gpurt::selectIf(EndsOdd{}, in, in), "overlap");
    }
  }
}

TEST(Portability, OveralignedValuesAreReduced) {
  using Value = Padded<64, 64>;
  gpurt::Buffer<std::uint32_t> counts(std::vector<std::uint32_t>{0, 0});
  const Value total = gpurt::parallelReduce(9000, Value{}, Join{counts.data()}, Element<Value>{});
  EXPECT_TRUE(test::sameBits<Value>({total}, {spanning<Value>(1, 9001)}));
  EXPECT_EQ(counts.download()[1], 0U);
}

template <class Value>
void expectSortedWithKeys(const std::vector<float>& keys, const std::vector<std::size_t>& order,
                          gpurt_stream* stream) {
  gpurt::Buffer<float> keyBuffer(keys);
  gpurt::Buffer<Value> values(generated<Value>(keys.size(), Element<Value>{}));
  gpurt::sortByKey(keyBuffer, values, stream);
  EXPECT_TRUE(test::sameBits(keyBuffer.download(),
                             generated<float>(keys.size(), [&](std::size_t i) { return keys[order[i]]; })));
  EXPECT_TRUE(test::sameBits(values.download(), generated<Value>(keys.size(), [&](std::size_t i) {
                               return Element<Value>{}(order[i]);
                             })));
}

TEST(Portability, SpecialKeysSortAlikeWithValuesOfAnySize) {
  constexpr float Infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> ascending{
      -std::nanf("2"), -std::nanf("1"), -std::nanf(""), -Infinity,     -1, -0x1p-149F, 0, 0x1p-149F, 1,
      Infinity,        std::nanf(""),   std::nanf("1"), std::nanf("2")};
  const auto rank = [&](std::size_t i) { return i * 5 % ascending.size(); };
  for (const std::size_t n : {0U, 26U, 20000U}) {
    const auto keys = generated<float>(
        n, [&](std::size_t i) { return ascending[rank(i)] == 0 && i % 2 != 0 ? -0.0F : ascending[rank(i)]; });
    std::vector<std::size_t> order(n);
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
    expectSortedWithKeys<Large>(keys, order, gpurt::Stream());
    expectSortedWithKeys<Aligned>(keys, order, nullptr);
    expectSortedWithKeys<Padded<132, 4>>(keys, order, nullptr);
  }
  EXPECT_REFUSED(gpurt::sortByKey(gpurt::Buffer<float>(2), gpurt::Buffer<Large>(3)), "same size");
}

// As an application's own loop wrapper does.
template <class Body>
struct FromOffset {
  char padding;
  Body body;
  std::size_t offset;
  GPURT_HOST_DEVICE auto operator()(std::size_t i) const { return body(i + offset); }
};

template <class Body>
FromOffset<Body> from(std::size_t offset, const Body& body) {
  return {0, body, offset};
}

std::size_t sumOfLastSquares(gpurt::PODSpan<std::size_t> cells, gpurt_stream* stream) {
  gpurt::parallelFor(cells.size() - 1, from(1, [=] GPURT_HOST_DEVICE(std::size_t i) { cells[i] = i * i; }),
                     stream);
  return gpurt::parallelSum(cells.size() - 2,
                            from(2, [=] GPURT_HOST_DEVICE(std::size_t i) { return cells[i]; }), stream);
}

TEST(Portability, AStructMayHoldALambda) {
  gpurt::Buffer<std::size_t> cells(5);
  EXPECT_EQ(sumOfLastSquares(cells, gpurt::Stream()), 4U + 9U + 16U);
}

// Each compiler's way of looking into a functor must cope with any member.
struct Incomplete;
struct Base {
  int inherited = 1;
};
struct Motley : Base {  // NOLINT(bugprone-tagged-union-member-count): the enum is no tag
  struct __attribute__((packed)) Packed {
    char first;
    int second;
  };
  enum class Kind : char { One };

  int* __restrict__ out = nullptr;
  const Incomplete* opaque = nullptr;
  const Motley* next = nullptr;
  void (*function)() = nullptr;
  unsigned bits : 3;
  mutable unsigned changingBits : 3;
  mutable int changing = 0;
  volatile int polled = 0;
  Kind kind = Kind::One;
  Packed packed{0, 2};
  Run grid[2][2] = {};
  union {
    int whole = 3;
    float real;
  };

  explicit Motley(int* target) : out(target), bits(4), changingBits(0) {}
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    out[i] = inherited + packed.second + whole + bits;
  }
};

TEST(Portability, AFunctorMayHaveAnyPlainMember) {
  gpurt::Buffer<int> sum(1);
  gpurt::parallelFor(1, Motley(sum.data()));
  EXPECT_EQ(sum.download()[0], 10);
}

struct Report {
  double value;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    if (i == 70) printf("index %d has %.1f, %s\n", static_cast<int>(i), value, "twice");
    assert(i != 100 && "ran too far");
  }
};

TEST(Portability, WhatALoopPrintsHasArrivedAfterTheWait) {
  const gpurt::Stream stream;
  testing::internal::CaptureStdout();
  gpurt::parallelFor(100, Report{1.5});
  std::printf("host\n");
  gpurt::parallelFor(100, Report{2.5}, stream);
  stream.synchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "index 70 has 1.5, twice\nhost\nindex 70 has 2.5, twice\n");
}

TEST(PortabilityDeathTest, AFailedAssertionNamesItselfAndEndsTheProgram) {
  EXPECT_ABORTS(gpurt::parallelFor(101, Report{0}), "portability_test.cpp.*ran too far");
}

}  // namespace portability_test
