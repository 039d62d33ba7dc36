// The functions of <gpurt/complex.hpp>. A kernel whose own names clash with them is compiled without this
// file.
#pragma once

#include <gpurt/detail/portable/complex.hpp>

namespace gpurt {

/// The real part of a Complex.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE constexpr T real(const Z& z) {
  return z.re;
}

/// The imaginary part of a Complex.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE constexpr T imag(const Z& z) {
  return z.im;
}

/// The squared magnitude, like `std::norm`.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE constexpr T norm(const Z& z) {
  return z.re * z.re + z.im * z.im;
}

/// The magnitude. It overflows only if the result does.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE T abs(const Z& z) {
  return detail::maths::hypot(z.re, z.im);
}

/// The phase, from -pi to pi.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE T arg(const Z& z) {
  return detail::maths::atan2(z.im, z.re);
}

/// The complex number with this magnitude and phase. Its parts have the type of `magnitude * phase`.
template <class A, class B, class T = typename detail::Floating<decltype(A() * B())>::Type>
GPURT_HOST_DEVICE Complex<T> polar(A magnitude, B phase) {
  const T angle = static_cast<T>(phase);
  return Complex<T>{detail::maths::cos(angle), detail::maths::sin(angle)} * static_cast<T>(magnitude);
}

/// e to the power of `z`.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z exp(const Z& z) {
  const T magnitude = detail::maths::exp(z.re);
  return z.im == 0 ? Z{magnitude, z.im} : gpurt::polar(magnitude, z.im);
}

/// The natural logarithm. Its branch cut is the negative real axis, where the sign of a zero `im` picks the
/// side.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z log(const Z& z) {
  const T magnitude = gpurt::abs(z);
  if (!(magnitude > T(0.75) && magnitude < T(1.25))) return {detail::maths::log(magnitude), gpurt::arg(z)};
  // Rounding the magnitude would lose a small logarithm.
  const bool wide = detail::maths::fabs(z.re) > detail::maths::fabs(z.im);
  const T larger = wide ? z.re : z.im;
  const T smaller = wide ? z.im : z.re;
  return {detail::maths::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2, gpurt::arg(z)};
}

/// The logarithm to base 10.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z log10(const Z& z) {
  return gpurt::log(z) / T(2.30258509299404568402);
}

/// The principal square root, whose real part is not negative. Its branch cut is that of log().
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z sqrt(const Z& z) {
  namespace maths = detail::maths;
  if (z.re == 0 && z.im == 0) return {0, z.im};
  // Scaling by a square keeps the sum from overflowing, and from losing bits below the normal numbers.
  const T rootOfScale = maths::fabs(z.re) > 1 || maths::fabs(z.im) > 1 ? T(0.5) : T(0x1p28);
  const Z scaled = z * (rootOfScale * rootOfScale);
  const T larger = maths::sqrt((maths::fabs(scaled.re) + gpurt::abs(scaled)) / 2) / rootOfScale;
  const T smaller = z.im / (2 * larger);
  return z.re >= 0 ? Z{larger, smaller} : Z{maths::fabs(smaller), maths::copysign(larger, z.im)};
}

/// `base` to the power of `exponent`. One is a Complex, and the other is a Complex of the same type or a real
/// number. An exponent of an integer type is applied by repeated multiplication. Any base to the power of
/// zero is 1.
template <class A, class B, class Z = decltype(A() - B()), class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z pow(const A& base, const B& exponent) {
  Z factor = Z{} + base;
  if constexpr (detail::IsComplex<A>) factor = base;  // adding would lose the sign of a zero
  if constexpr (detail::IsInteger<B>) {
    const bool grows = gpurt::norm(factor) > 1;
    Z product{1, 0};
    for (auto left = +exponent; left != 0; left /= 2) {
      if (left % 2 != 0) product *= factor;
      if (left / 2 != 0) factor *= factor;
    }
    if (exponent >= 1) return product;
    const bool overflowed = grows && product * T(0) != Z{};
    return overflowed ? Z{} : Z{1, 0} / product;
  } else {
    const Z power = Z{} + exponent;
    if (power == Z{}) return {1, 0};
    return factor == Z{} && power.re > 0 ? Z{} : gpurt::exp(gpurt::log(factor) * power);
  }
}

/// The hyperbolic sine.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z sinh(const Z& z) {
  namespace maths = detail::maths;
  return {maths::sinh(z.re) * maths::cos(z.im), z.im == 0 ? z.im : maths::cosh(z.re) * maths::sin(z.im)};
}

/// The hyperbolic cosine.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z cosh(const Z& z) {
  namespace maths = detail::maths;
  return {maths::cosh(z.re) * maths::cos(z.im), z.im == 0 ? z.im : maths::sinh(z.re) * maths::sin(z.im)};
}

/// The hyperbolic tangent.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z tanh(const Z& z) {
  namespace maths = detail::maths;
  const T sine = maths::sin(z.im);
  const T cosine = maths::cos(z.im);
  // From here on the real part rounds to 1, and the quotient below would soon overflow.
  if (maths::fabs(z.re) > 20)
    return {maths::copysign(T(1), z.re), 4 * sine * cosine * maths::exp(-2 * maths::fabs(z.re))};
  const T growth = maths::sinh(z.re);
  return Z{growth * maths::cosh(z.re), sine * cosine} / (growth * growth + cosine * cosine);
}

/// The sine.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z sin(const Z& z) {
  const Z turned = gpurt::sinh(Z{-z.im, z.re});
  return {turned.im, -turned.re};
}

/// The cosine.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z cos(const Z& z) {
  return gpurt::cosh(Z{-z.im, z.re});
}

/// The tangent.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z tan(const Z& z) {
  const Z turned = gpurt::tanh(Z{-z.im, z.re});
  return {turned.im, -turned.re};
}

}  // namespace gpurt
