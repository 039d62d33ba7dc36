// nvcc drops something from each line that ends in a comment, which gpurt-c++'s message must match. Every
// other line is right on a GPU, and must pass in silence.
#include <algorithm>
#include <array>
#include <cassert>
#include <complex>
#include <gpurt/gpurt.hpp>
#include <optional>

namespace {

struct Shape {
  [[nodiscard]] GPURT_HOST_DEVICE virtual int corners() const = 0;
};

constexpr int positive(int x) {
  assert(x > 0);
  return x;
}

struct Doubled {
  constexpr int operator()(int x) const { return 2 * x; }
};
constexpr Doubled doubled;
constexpr int largest = 9;

constexpr int orZero(const int* given, std::size_t count) { return count > 0 ? *given : 0; }
constexpr int usesConstants(int x) { return doubled(x) + largest + orZero(nullptr, 0); }

[[gnu::always_inline]] GPURT_HOST_DEVICE inline int orElse(const int* given, int x) {
  return given != nullptr && x > 0 ? *given : x;
}

GPURT_HOST_DEVICE int ifGiven(int x, int (*change)(int) = nullptr) {
  return change != nullptr ? change(x) : x;
}

struct Material {
  int density, heat;
};
struct Alloy : Shape, Material {};
struct Sample final : Alloy {
  [[nodiscard]] GPURT_HOST_DEVICE int corners() const override { return 4; }
};

GPURT_HOST_DEVICE int negated(int x) { return -x; }
GPURT_HOST_DEVICE const int* firstPositive(const int* values) {
  if (values[0] > 0) return values;
  return {};
}

// Pointers that the author or the compiler makes null on some path.
GPURT_HOST_DEVICE int startsNull(const int* values) {
  int (*change)(int) = nullptr;
  if (values[1] > 0) change = negated;
  return values[1] > 0 ? change(values[2]) : 1;
}
GPURT_HOST_DEVICE int startsEmpty(const int* values) {
  int (*change)(int){};
  if (values[1] > 0) change = negated;
  return values[1] > 0 ? change(values[2]) : 1;
}
GPURT_HOST_DEVICE int startsZero(const int* values) {
  const int* chosen = 0;  // NOLINT(modernize-use-nullptr)
  if (values[1] > 0) chosen = values;
  return values[1] > 0 ? *chosen : 1;
}
GPURT_HOST_DEVICE int startsUnset(const int* values) {
  const int* chosen;
  if (values[1] > 0) chosen = values;
  return values[1] > 0 ? *chosen : 1;
}
struct Sides {
  const int* left;
  const int* right;
};
GPURT_HOST_DEVICE int setsMemberLater(const int* values) {
  Sides sides{values};
  if (values[1] > 0) sides.right = values + 1;
  return values[1] > 0 ? *sides.right : *sides.left;
}
GPURT_HOST_DEVICE int castsToBase(const Alloy* alloy) {
  const Material* base = alloy;
  return base->heat;
}
GPURT_HOST_DEVICE int byteAt(const unsigned char* bytes, std::size_t at) { return bytes[at]; }
GPURT_HOST_DEVICE int choosesIndex(const unsigned char* bytes, std::size_t last) {
  const std::size_t at = bytes[0] > 9 ? sizeof(int) - 4 : last;
  return bytes[at] + byteAt(bytes, at);
}

void readsBases(int* out, const Sample* samples) {
  gpurt::parallelFor(3, [=] GPURT_HOST_DEVICE(std::size_t i) { out[i] = samples[i].heat; });
}

void right(int* out, const Shape* shape, int (*function)(int)) {
  const std::array<int, 3> table{5, 6, 7};
  const std::optional<int> given = 4;
  gpurt::parallelFor(3, [=] GPURT_HOST_DEVICE(std::size_t i) {
    std::array<int, 3> copy = table;
    copy.at(i) = std::clamp(out[0], 1, std::max({out[1], out[2], 3}));
    out[i] = table.at(i) + copy[i] + given.value() + positive(out[i]) + shape->corners() + function(2);
    out[i] += usesConstants(out[i]) + orElse(nullptr, out[i]);
    out[i] += orZero(nullptr, i / 3);
    out[i] += ifGiven(out[i]);
    out[i] +=
        *firstPositive(out) + startsNull(out) + startsZero(out) + startsUnset(out) + setsMemberLater(out);
    out[i] += startsEmpty(out) + castsToBase(reinterpret_cast<const Alloy*>(out));
    out[i] += choosesIndex(reinterpret_cast<unsigned char*>(out), i);
  });
}

#ifdef WITH_MISTAKES
int unmarked(int x) { return 3 * x; }
void store(int* target) { *target = 1; }
int counter = 0;
constexpr int primes[] = {2, 3, 5};
constexpr std::array<int, 3> weights{1, 2, 1};

template <class T>
constexpr T callsUnmarked(T x) {
  return unmarked(x);  // callsUnmarked<int>.*calls a function that only the CPU has.*mark the function
}

template <class T>
constexpr T callsSometimes(T x) {
  for (int turn = 0; turn < 9; ++turn) {
    if (turn == 5) x = unmarked(x);  // callsSometimes<int>.*calls a function.*note: called from here
  }
  return x;
}

template <class T>
constexpr void callsProcedure(T* target) {
  store(target);  // callsProcedure<int>.*calls a function
}

constexpr int throws(int x) {
  return x < 0 ? throw 1 : x;  // throws\(int\)' throws.*use assert
}

template <class T>
constexpr T readsGlobal(T x) {
  return counter + x;  // readsGlobal<int>.*uses a variable that only the CPU has.*as an argument
}

constexpr int readsTable(int i) {
  return primes[i];  // readsTable\(int\)' uses a variable
}

constexpr int readsArray(std::size_t i) {
  return weights[i];  // readsArray.*uses a variable
}

constexpr int bindsReference(int x) {
  return std::min(x, largest);  // bindsReference.*uses a variable
}

constexpr unsigned char opposite[] = {0, 2, 1};
constexpr int readsBytes(int i) {
  return opposite[i];  // readsBytes.*uses a variable
}

constexpr int sumOf(const int* values, int count) {
  int sum = 0;
  for (const int* value = values; value != values + count; ++value) sum += *value;
  return sum;
}
constexpr int passesTable(int count) {
  return sumOf(primes, count);  // passesTable.*uses a variable
}

constexpr const int& prime(int i) { return primes[i]; }
constexpr int usesAccessor(int i) {
  return prime(i);  // usesAccessor.*uses a variable
}

template <class F>
GPURT_HOST_DEVICE int twice(F f, int x) {
  return f(f(x));
}
bool closer(int a, int b) { return a * a < b * b; }

struct Closer {
  bool operator()(int a, int b) const { return closer(a, b); }
};

constexpr int choosesFunction(int x) {
  return (x > 0 ? unmarked : negated)(x);  // choosesFunction.*calls a function.*named here
}

constexpr Material steel{7800, 500}, air{1, 1000};
constexpr const Material& choosesConstant(int x) {
  return x > 0 ? steel : air;  // choosesConstant.*uses a variable.*by value
}
constexpr const Material* handsOn(int x) { return &choosesConstant(x); }
constexpr const Material& onlyConstant(int /*x*/) {
  return steel;  // onlyConstant.*uses a variable
}

void wrong(int* out, std::complex<double>* z) {
  gpurt::parallelFor(3, [=] GPURT_HOST_DEVICE(std::size_t i) {
    const int x = out[i];
    out[i] = callsUnmarked(x) + callsSometimes(x) + throws(x) + readsGlobal(x) + readsTable(x);
    out[i] += readsArray(i) + bindsReference(x);
    out[i] += readsBytes(x) + passesTable(x) + usesAccessor(x);
    out[i] += twice(unmarked, x);      // calls a function that only the CPU has.*passed here
    out[i] += std::min(x, 1, closer);  // calls a function that only the CPU has.*passed here
    out[i] += choosesFunction(x) + handsOn(x)->heat + onlyConstant(x).density;
    auto change = negated;
    if (x > 2) change = unmarked;  // calls a function that only the CPU has.*named here
    out[i] += change(x) + std::max(x, 1, Closer{});
    callsProcedure(out);
    z[i] = z[3] + z[4];
  });
}
#endif

}  // namespace

void run(int* out, [[maybe_unused]] std::complex<double>* z, int (*function)(int)) {
  right(out, nullptr, function);
  readsBases(out, nullptr);
#ifdef WITH_MISTAKES
  wrong(out, z);
#endif
}
