// gpurt::Complex in loops, against std::complex on the host.
#include <cmath>
#include <complex>
#include <gpurt/complex.hpp>
#include <gpurt/reduce.hpp>
#include <limits>

#include "complex_formulas.hpp"
#include "support.hpp"

namespace {

using Z = gpurt::Complex<double>;
using Standard = std::complex<double>;

static_assert(sizeof(Z) == sizeof(Standard) && alignof(Z) == alignof(Standard) && std::is_trivial_v<Z>);
static_assert(Z{1, 2} * Z{3, 4} - 1 == Z{-6, 10} && 2 == Z{2} && Z{2, 1} != 2 && +Z{} == 0.0);
static_assert(gpurt::Complex<float>(Z{1, 2}).imag() == 2 && !std::is_convertible_v<Z, gpurt::Complex<float>>);
static_assert(!std::is_convertible_v<Z, std::complex<float>> && !std::is_convertible_v<Z, double>);

template <class T>
struct EveryFormula {
  using C = gpurt::Complex<T>;
  const C* inputs;
  C* results;

  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    const C z = inputs[i], w{T(0.5), T(-1.25)};
    const T x = T(1.5);
    C* out = results + i * FormulaCount;
    COMPLEX_FORMULAS(STORE)
  }
};

template <class T>
void expectTheStandardValues() {
  using C = Standard;
  std::vector<gpurt::Complex<T>> inputs{{-4, T(0.0)}, {-4, T(-0.0)}, {0, 2}, {1, T(1e-3)}, {T(0.5), 25}};
  const std::vector<T> parts = test::randomValues<T>(200);
  for (std::size_t i = 0; i < parts.size(); i += 2) inputs.emplace_back(3 * parts[i], 3 * parts[i + 1]);
  const gpurt::Buffer<gpurt::Complex<T>> onDevice(inputs);
  gpurt::Buffer<gpurt::Complex<T>> results(inputs.size() * FormulaCount);
  gpurt::parallelFor(inputs.size(), EveryFormula<T>{onDevice.data(), results.data()});
  const auto actual = results.download();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const C z(inputs[i].re, inputs[i].im);
    const std::vector<C> expected = standardValues(z, {0.5, -1.25}, 1.5);
    for (std::size_t formula = 0; formula < FormulaCount; ++formula) {
      const C got = Z(actual[i * FormulaCount + formula]);
      EXPECT_LE(abs(got - expected[formula]), 32 * std::numeric_limits<T>::epsilon() * abs(expected[formula]))
          << Formulas[formula] << " of " << z << " is " << got;
    }
  }
}

TEST(Complex, GivesTheValuesOfStdComplex) {
  expectTheStandardValues<double>();
  expectTheStandardValues<float>();
}

struct Extremes {
  Z* out;
  GPURT_HOST_DEVICE void operator()(std::size_t /*index*/) const {
    out[0] = abs(Z{0x3p1000, 0x4p1000});
    out[1] = Z{0x1p1000, 0x1p1000} / Z{0, 0x1p1000};
    out[2] = sqrt(Z{0, 0x1p1023});
    out[3] = sqrt(Z{-0x1p-1074, 0});
    out[4] = sqrt(Z{});
    out[5] = tanh(Z{-1000, 1});
    out[6] = pow(Z{}, 2.5);
    out[7] = pow(Z{}, Z{});
    out[8] = pow(Z{0, 1}, 1000003);
    out[9] = log(Z{1, 0x1p-40}).re;
    out[10] = gpurt::polar(2, 0.0);
    out[11] = Z{0x1p1023, 0x1p1023} / Z{-0x1p1023, 0x1p1023};
    out[12] = pow(Z{0x1p400, 0x1p400}, -3);
  }
};

TEST(Complex, StaysRightAtTheEndsOfTheRange) {
  const std::vector<Standard> expected{
      0x5p1000, {1, -1}, {0x1p511, 0x1p511}, {0, 0x1p-537}, 0, -1, 0, 1, {0, -1}, 0x1p-81, 2, {0, -1}, 0};
  gpurt::Buffer<Z> results(expected.size());
  gpurt::parallelFor(1, Extremes{results.data()});
  const std::vector<Z> actual = results.download();
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_LE(abs(Standard(actual[i]) - expected[i]), 1e-15 * abs(expected[i])) << i;
}

struct SquareInPlace {
  Standard* values;
  GPURT_HOST_DEVICE Z operator()(std::size_t i) const {
    const Z z = values[i];
    values[i] = z * z;
    return z;
  }
};

TEST(Complex, IsSummedAndConvertsToAndFromStdComplexInALoop) {
  const std::vector<double> re = test::randomValues<double>(5000, 1),
                            im = test::randomValues<double>(5000, 2);
  std::vector<Standard> values;
  values.reserve(re.size());
  for (std::size_t i = 0; i < re.size(); ++i) values.emplace_back(re[i], im[i]);
  gpurt::Buffer<Standard> onDevice(values);
  const Standard sum = gpurt::parallelSum(values.size(), SquareInPlace{onDevice.data()});
  EXPECT_EQ(sum, Standard(test::pairwiseSum(re), test::pairwiseSum(im)));
  const std::vector<Standard> squares = onDevice.download();
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_LE(abs(squares[i] - values[i] * values[i]), 1e-15);
  EXPECT_EQ(Standard(gpurt::parallelSum(0, SquareInPlace{nullptr})), 0.0);
}

}  // namespace
