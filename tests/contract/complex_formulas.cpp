#include "complex_formulas.hpp"

std::vector<std::complex<double>> standardValues(std::complex<double> z, std::complex<double> w, double x) {
  using C = std::complex<double>;
  std::vector<C> values(FormulaCount);
  C* out = values.data();
  COMPLEX_FORMULAS(STORE)
  return values;
}
