// The contents of <gpurt/complex.hpp>.
//
// The functions, and the operators that take a real number, are templates over whole argument types. A kernel
// that defines its own for Complex then has the more specialized one, which wins without an ambiguity.
#pragma once

#include <gpurt/config.hpp>

/// \cond
#ifdef GPURT_DEVICE_PASS
#define GPURT_DETAIL_MATHS(name) ::name
#else
#define GPURT_DETAIL_MATHS(name) __builtin_##name
#endif
/// \endcond

namespace gpurt {

template <class T>
struct Complex;

/// \cond
namespace detail {

// clang-format off
template <class A, class B> struct SameTypes {};
template <class A> struct SameTypes<A, A> { using Yes = int; };
template <class Z> struct ComplexParts {};
template <class T> struct ComplexParts<Complex<T>> { using Type = T; };
template <class T> struct Floating {};
template <> struct Floating<float> { using Type = float; };
template <> struct Floating<double> { using Type = double; };
template <class Z, class Own, class Real, class = void> struct Mixed {};
template <class Z, class Real> struct Mixed<Z, Z, Real, decltype(void(static_cast<double>(Real())))> { using Yes = int; };
template <class Other, class T, class = void> struct Foreign {};
template <class Other> struct Foreign<Other, typename Other::value_type, decltype(void(Other().imag()))> { using Yes = int; };
template <class Z> inline constexpr bool IsComplex = false;
template <class T> inline constexpr bool IsComplex<Complex<T>> = true;
template <class T, class = void> inline constexpr bool IsInteger = false;
template <class T> inline constexpr bool IsInteger<T, decltype(void(T() % 2))> = true;
// clang-format on

template <class A, class B>
using IfSame = typename SameTypes<A, B>::Yes;
template <class Z>
using PartOf = typename ComplexParts<Z>::Type;
template <class Z, class T>
using IfComplexOf = IfSame<Z, Complex<T>>;
template <class Z, class T, class Real>
using IfMixed = typename Mixed<Z, Complex<T>, Real>::Yes;
// True of std::complex<T>, and of the vendors' imitations.
template <class Other, class T>
using IfForeignComplex = typename Foreign<Other, T>::Yes;

namespace maths {

#define GPURT_DETAIL_OF_ONE(name)                                                         \
  GPURT_HOST_DEVICE inline float name(float x) { return GPURT_DETAIL_MATHS(name##f)(x); } \
  GPURT_HOST_DEVICE inline double name(double x) { return GPURT_DETAIL_MATHS(name)(x); }
#define GPURT_DETAIL_OF_TWO(name)                                                                     \
  GPURT_HOST_DEVICE inline float name(float x, float y) { return GPURT_DETAIL_MATHS(name##f)(x, y); } \
  GPURT_HOST_DEVICE inline double name(double x, double y) { return GPURT_DETAIL_MATHS(name)(x, y); }
GPURT_DETAIL_OF_ONE(cos)
GPURT_DETAIL_OF_ONE(cosh)
GPURT_DETAIL_OF_ONE(exp)
GPURT_DETAIL_OF_ONE(fabs)
GPURT_DETAIL_OF_ONE(log)
GPURT_DETAIL_OF_ONE(log1p)
GPURT_DETAIL_OF_ONE(sin)
GPURT_DETAIL_OF_ONE(sinh)
GPURT_DETAIL_OF_ONE(sqrt)
GPURT_DETAIL_OF_TWO(atan2)
GPURT_DETAIL_OF_TWO(copysign)
GPURT_DETAIL_OF_TWO(hypot)
#undef GPURT_DETAIL_OF_ONE
#undef GPURT_DETAIL_OF_TWO

}  // namespace maths
}  // namespace detail
/// \endcond

/// A complex number of `float` or `double`, laid out like `std::complex<T>` and like C's and Fortran's.
/// Arithmetic takes a real number of any type on either side, and converts it to `T`.
template <class T>
struct Complex {
  T re;  ///< The real part.
  T im;  ///< The imaginary part.

  // In a run-time kernel it is an aggregate, so that C's initializers keep their meaning.
#ifndef GPURT_DETAIL_AT_RUN_TIME
  /// Leaves the parts unset, as for a `double`. `Complex<T>{}` is zero.
  Complex() = default;
  /// From its parts.
  GPURT_HOST_DEVICE constexpr Complex(T realPart, T imaginaryPart = 0) : re(realPart), im(imaginaryPart) {}

  /// From a `std::complex<T>`. It calls none of that class's functions, so it works in a loop too.
  template <class Other, detail::IfForeignComplex<Other, T> = 0>
  GPURT_HOST_DEVICE Complex(const Other& other) {
    static_assert(sizeof(Other) == sizeof(Complex), "gpurt: this type is not laid out like std::complex");
    GPURT_DETAIL_COPY_BYTES(static_cast<void*>(this), &other, sizeof other);
  }

  /// To a `std::complex<T>`, likewise.
  template <class Other, detail::IfForeignComplex<Other, T> = 0>
  GPURT_HOST_DEVICE operator Other() const {
    static_assert(sizeof(Other) == sizeof(Complex), "gpurt: this type is not laid out like std::complex");
    const union {
      Complex own;
      Other other;
    } both{*this};
    return both.other;
  }
#endif

  /// To the other precision.
  template <class U>
  GPURT_HOST_DEVICE constexpr explicit operator Complex<U>() const {
    return {static_cast<U>(re), static_cast<U>(im)};
  }

  /// `re`.
  GPURT_HOST_DEVICE constexpr T real() const { return re; }
  /// `im`.
  GPURT_HOST_DEVICE constexpr T imag() const { return im; }

  /// \cond
  GPURT_HOST_DEVICE constexpr Complex operator-() const { return {-re, -im}; }
  GPURT_HOST_DEVICE constexpr Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  GPURT_HOST_DEVICE constexpr Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  GPURT_HOST_DEVICE constexpr Complex operator*(Complex b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
  GPURT_HOST_DEVICE constexpr Complex operator*(T scale) const { return {re * scale, im * scale}; }
  GPURT_HOST_DEVICE constexpr Complex operator/(T scale) const { return {re / scale, im / scale}; }
  // The divisor is scaled first, so that its square cannot overflow.
  GPURT_HOST_DEVICE constexpr Complex operator/(Complex b) const {
    const T size = (b.re < 0 ? -b.re : b.re) + (b.im < 0 ? -b.im : b.im);
    const Complex unit = b / size;
    return *this / size * Complex{unit.re, -unit.im} / (unit.re * unit.re + unit.im * unit.im);
  }
  GPURT_HOST_DEVICE constexpr Complex& operator=(T x) {
    re = x;
    im = 0;
    return *this;
  }
  GPURT_HOST_DEVICE constexpr Complex& operator+=(Complex b) { return *this = *this + b; }
  GPURT_HOST_DEVICE constexpr Complex& operator-=(Complex b) { return *this = *this - b; }
  GPURT_HOST_DEVICE constexpr Complex& operator*=(Complex b) { return *this = *this * b; }
  GPURT_HOST_DEVICE constexpr Complex& operator/=(Complex b) { return *this = *this / b; }
  GPURT_HOST_DEVICE constexpr Complex& operator*=(T scale) { return *this = *this * scale; }
  GPURT_HOST_DEVICE constexpr Complex& operator/=(T scale) { return *this = *this / scale; }
  friend GPURT_HOST_DEVICE constexpr Complex operator*(T scale, Complex a) { return a * scale; }

  template <class Z, detail::IfComplexOf<Z, T> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex operator+(const Z& z) {
    return z;
  }
  template <class Z, class Real, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex operator+(const Z& z, const Real& x) {
    return {z.re + static_cast<T>(x), z.im};
  }
  template <class Real, class Z, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex operator+(const Real& x, const Z& z) {
    return {static_cast<T>(x) + z.re, z.im};
  }
  template <class Z, class Real, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex operator-(const Z& z, const Real& x) {
    return {z.re - static_cast<T>(x), z.im};
  }
  template <class Real, class Z, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex operator-(const Real& x, const Z& z) {
    return {static_cast<T>(x) - z.re, -z.im};
  }
  template <class Real, class Z, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex operator/(const Real& x, const Z& z) {
    return Complex{static_cast<T>(x), 0} / z;
  }
  template <class Z, class Real, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex& operator+=(Z& z, const Real& x) {
    return z = z + x;
  }
  template <class Z, class Real, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr Complex& operator-=(Z& z, const Real& x) {
    return z = z - x;
  }
  template <class Z, class W, detail::IfComplexOf<Z, T> = 0, detail::IfComplexOf<W, T> = 0>
  friend GPURT_HOST_DEVICE constexpr bool operator==(const Z& z, const W& w) {
    return z.re == w.re && z.im == w.im;
  }
  template <class Z, class Real, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr bool operator==(const Z& z, const Real& x) {
    return z.re == static_cast<T>(x) && z.im == 0;
  }
  template <class Real, class Z, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr bool operator==(const Real& x, const Z& z) {
    return z.re == static_cast<T>(x) && z.im == 0;
  }
  template <class Z, class W, detail::IfComplexOf<Z, T> = 0, detail::IfComplexOf<W, T> = 0>
  friend GPURT_HOST_DEVICE constexpr bool operator!=(const Z& z, const W& w) {
    return !(z == w);
  }
  template <class Z, class Real, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr bool operator!=(const Z& z, const Real& x) {
    return !(z == x);
  }
  template <class Real, class Z, detail::IfMixed<Z, T, Real> = 0>
  friend GPURT_HOST_DEVICE constexpr bool operator!=(const Real& x, const Z& z) {
    return !(z == x);
  }
  /// \endcond
};

/// The real part of a Complex.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE constexpr T real(const Z& z) {
  return z.re;
}

/// The imaginary part.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE constexpr T imag(const Z& z) {
  return z.im;
}

/// The conjugate.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE constexpr Z conj(const Z& z) {
  return {z.re, -z.im};
}

/// The square of the magnitude, as `std::norm` is.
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

/// The number with this magnitude and phase, in the type of their product.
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

/// The natural logarithm. Its cut is the negative real axis, where the sign of a zero `im` picks the side.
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

/// The square root whose real part is not negative. Its cut is that of log().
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

/// `base` to the power of `exponent`, where one is a Complex and the other is the same or a real number. An
/// exponent of an integer type is applied by multiplying. Any base to the power of zero is 1.
template <class A, class B, class Z = decltype(A() - B()), class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE Z pow(const A& base, const B& exponent) {
  Z factor = Z{} + base;
  if constexpr (detail::IsComplex<A>) factor = base;  // adding would lose the sign of a zero
  if constexpr (detail::IsInteger<B>) {
    Z product{1, 0};
    for (auto left = +exponent; left != 0; left /= 2) {
      if (left % 2 != 0) product *= factor;
      if (left / 2 != 0) factor *= factor;
    }
    return exponent >= 1 ? product : Z{1, 0} / product;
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
