// Built with -ffast-math, under which the test's own arithmetic cannot be trusted. So it works on bits.
#include <cstdio>
#include <cstring>
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>
#include <gpurt/scatter.hpp>
#include <gpurt/team.hpp>
#include <limits>
#include <random>

// The vendors' sorts work on bits, and take long to compile.
#ifndef GPURT_GPU_COMPILE
#include <gpurt/algorithm.hpp>
#endif

template <class T>
struct Load {
  const T* values;
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return values[i]; }
};

template <class T>
struct SumByTeam {
  Load<T> load;
  std::size_t count;
  T* results;
  GPURT_HOST_DEVICE void operator()(const gpurt::Team& team) const {
    const T sum = team.sum(count, load), most = team.max(0, load);
    const T scanned = team.scan(8, load, [](std::size_t /*i*/, T /*offset*/) {});
    team.forEach(3, [&](std::size_t i) { results[i] = i == 0 ? sum : i == 1 ? most : scanned; });
  }
};

template <class T>
struct AddToOwnCell {
  Load<T> load;
  GPURT_HOST_DEVICE void operator()(std::size_t i, const gpurt::Scatter<T>& cells) const {
    cells(i) += load(i);
  }
};

static_assert(gpurt::Min{}(2.0, 1.0) == 1.0 && gpurt::Max{}(2.0F, 1.0F) == 2.0F);

namespace {

int tests = 0;

void expect(bool holds, const char* what, std::size_t bytes) {
  std::printf("%s %d - %s, %zu bytes\n", holds ? "ok" : "not ok", ++tests, what, bytes);
}

template <class Bits, class T>
Bits bitsOf(T value) {
  const volatile T stored = value;
  Bits bits = 0;
  for (std::size_t byte = sizeof bits; byte-- != 0;)
    bits = bits << 8 | reinterpret_cast<const volatile unsigned char*>(&stored)[byte];
  return bits;
}

template <class T>
T pairwiseSum(std::vector<T> values) {
  volatile T* level = values.data();
  for (std::size_t size = values.size(); size > 1; size = (size + 1) / 2) {
    for (std::size_t i = 0; i < size; i += 2)
      level[i / 2] = i + 1 < size ? level[i] + level[i + 1] : +level[i];
  }
  return level[0];
}

template <class T, class Bits>
void check(Bits infinity) {
  constexpr std::size_t N = 5000;
  constexpr Bits Sign = Bits{1} << (8 * sizeof(Bits) - 1);
  const Bits nan = infinity | infinity >> 1 | 5;
  std::mt19937 engine(1);
  std::vector<T> values(N);
  gpurt::Buffer<T> buffer(N);
  const Load<T> load{buffer.data()};
  const auto set = [&](std::size_t index, Bits bits) {
    std::memcpy(&values[index], &bits, sizeof bits);
    buffer.upload(values);
  };

  bool same = true;
  for (int round = 0; round < 20; ++round) {
    for (T& value : values)
      value = static_cast<T>(engine()) / static_cast<T>(engine() % 999 + 1) * (engine() % 2 != 0 ? 1 : -1);
    buffer.upload(values);
    same = same && bitsOf<Bits>(gpurt::parallelSum(N, load)) == bitsOf<Bits>(pairwiseSum(values));
  }
  expect(same, "sums keep their order", sizeof(T));

  expect(bitsOf<Bits>(gpurt::parallelMin(0, load)) == infinity &&
             bitsOf<Bits>(gpurt::parallelMax(0, load)) == (infinity | Sign),
         "an empty range gives infinity", sizeof(T));

  gpurt::Buffer<T> results(N);
  gpurt::parallelForTeams(1, 0, SumByTeam<T>{load, N, results.data()});
  expect(bitsOf<Bits>(results.download()[0]) == bitsOf<Bits>(pairwiseSum(values)) &&
             bitsOf<Bits>(results.download()[1]) == (infinity | Sign),
         "a team's sum keeps its order, and its empty range gives infinity", sizeof(T));

  volatile T inOrder = 0;
  for (std::size_t i = 0; i < 8; ++i) inOrder = inOrder + values[i];
  expect(bitsOf<Bits>(results.download()[2]) == bitsOf<Bits>(+inOrder), "so does a team's scan", sizeof(T));

  for (const T tiny : {T{0}, 1000 * std::numeric_limits<T>::min()}) {
    const gpurt::Buffer<T> one(std::vector<T>{tiny});
    results.fill(0);
    gpurt::parallelScatterAdd(1, results, AddToOwnCell<T>{{one.data()}});
    expect(bitsOf<Bits>(results.download()[0]) == bitsOf<Bits>(tiny), "a tiny value is scattered", sizeof(T));
  }

  set(700, nan);
  set(4000, nan + 1);
  results.fill(0);
  gpurt::parallelScatterAdd(N, results, AddToOwnCell<T>{load});
  expect(
      bitsOf<Bits>(results.download()[700]) == nan - 5 && std::abs(results.download()[701] - values[701]) < 1,
      "a scattered NaN reaches its cell alone", sizeof(T));
  expect(bitsOf<Bits>(gpurt::parallelMin(N, load)) == nan && bitsOf<Bits>(gpurt::parallelMax(N, load)) == nan,
         "the first NaN wins", sizeof(T));
  expect(gpurt::parallelArgMin(N, load).index == 700, "with its index", sizeof(T));

#ifndef GPURT_GPU_COMPILE
  gpurt::Buffer<T> offsets(100 * N);
  T* const offset = offsets.data();
  gpurt::parallelScan(
      offsets.size(), [](std::size_t i) { return i % 3 != 0 ? T(i % 1000) / 7 : 0; },
      [=](std::size_t i, T sum) { offset[i] = sum; });
  const std::vector<T> rising = offsets.download();
  expect(std::is_sorted(rising.begin(), rising.end()) && rising.back() > rising.front(),
         "a scan's offsets never fall", sizeof(T));

  gpurt::sortByKey(buffer, gpurt::Buffer<char>(N));
  values = buffer.download();
  expect(bitsOf<Bits>(values[N - 2]) == nan && std::is_sorted(values.begin(), values.end() - 2),
         "NaN sorts last", sizeof(T));
#endif

  values.assign(N, 0);
  set(0, Sign);
  expect(
      bitsOf<Bits>(gpurt::parallelMin(N, load)) == Sign && bitsOf<Bits>(gpurt::parallelMax(N, load)) == Sign,
      "the first of two zeros wins", sizeof(T));
}

}  // namespace

int main() {
  check<float>(std::uint32_t{0x7f800000});
  check<double>(std::uint64_t{0x7ff} << 52);
  std::printf("1..%d\n", tests);
}
