// The type of <gpurt/complex.hpp>, and its arithmetic.
//
// The functions, and the operators that take a real number, are templates over whole argument types. A kernel
// that defines its own for Complex then has the more specialized one, which wins without an ambiguity.
#pragma once

#include <gpurt/detail/portable/bits.hpp>
#include <gpurt/detail/portable/traits.hpp>

namespace gpurt {

template <class T>
struct Complex;

/// \cond
namespace detail {

// clang-format off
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
// clang-format on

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

/// A complex number of `float` or `double`, layout-compatible with `std::complex<T>` and with the complex
/// types of C and Fortran. The arithmetic operators also take a real number of any type on either side, and
/// convert it to `T`.
template <class T>
struct Complex {
  T re;  ///< The real part.
  T im;  ///< The imaginary part.

  // In a run-time kernel it is an aggregate, so that C's initializers keep their meaning.
#ifndef GPURT_DETAIL_AT_RUN_TIME
  /// Leaves the parts uninitialized, as for a `double`. `Complex<T>{}` is zero.
  Complex() = default;
  /// Constructs a number from its real and imaginary parts.
  GPURT_HOST_DEVICE constexpr Complex(T realPart, T imaginaryPart = 0) : re(realPart), im(imaginaryPart) {}

  /// Converts from a `std::complex<T>`. It calls none of that class's functions, so it works in GPU code too.
  template <class Other, detail::IfForeignComplex<Other, T> = 0>
  GPURT_HOST_DEVICE Complex(const Other& other) {
    static_assert(sizeof(Other) == sizeof(Complex), "gpurt: this type is not laid out like std::complex");
    GPURT_DETAIL_COPY_BYTES(static_cast<void*>(this), &other, sizeof other);
  }

  /// Converts to a `std::complex<T>`. It works in GPU code too.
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

  /// Converts between `float` and `double` precision.
  template <class U>
  GPURT_HOST_DEVICE constexpr explicit operator Complex<U>() const {
    return {static_cast<U>(re), static_cast<U>(im)};
  }

  /// The real part.
  GPURT_HOST_DEVICE constexpr T real() const { return re; }
  /// The imaginary part.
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
    const T sum = (b.re < 0 ? -b.re : b.re) + (b.im < 0 ? -b.im : b.im);
    const T size = sum / 2 < sum ? sum : b.re;  // the sum may overflow too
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

/// The complex conjugate.
template <class Z, class T = detail::PartOf<Z>>
GPURT_HOST_DEVICE constexpr Z conj(const Z& z) {
  return {z.re, -z.im};
}

}  // namespace gpurt
