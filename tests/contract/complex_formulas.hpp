// Formulas of the complex numbers z and w and the real number x, of the class C.
#pragma once

#include <complex>
#include <iterator>
#include <vector>

// The same text serves both classes, since their functions have the same names.
// clang-format off
#define COMPLEX_FORMULAS(X) \
  X(z + w) X(z - w) X(z * w) X(z / w) X(-z) \
  X(z + x) X(x + z) X(z - x) X(x - z) X(z * x) X(x * z) X(z / x) X(x / z) \
  X(C(z) += w) X(C(z) -= w) X(C(z) *= w) X(C(z) /= w) \
  X(C(z) += x) X(C(z) -= x) X(C(z) *= x) X(C(z) /= x) X(C(z) = x) \
  X(real(z)) X(imag(z)) X(conj(z)) X(norm(z)) X(abs(z)) X(arg(z)) \
  X(exp(z)) X(log(z)) X(log10(z)) X(sqrt(z)) X(pow(z, w)) X(pow(z, x)) X(pow(x, z)) X(pow(z, 5)) X(pow(z, -2)) \
  X(sin(z)) X(cos(z)) X(tan(z)) X(sinh(z)) X(cosh(z)) X(tanh(z))
// clang-format on
#define SPELL(formula) #formula,
#define STORE(formula) *out++ = C(formula);

constexpr const char* Formulas[] = {COMPLEX_FORMULAS(SPELL)};
constexpr std::size_t FormulaCount = std::size(Formulas);

// From a file that the host compiler builds. Under clang for a GPU, std::complex has cruder functions.
std::vector<std::complex<double>> standardValues(std::complex<double> z, std::complex<double> w, double x);
