// The table of the dialect. The test compiles each expression itself, with the real <cmath>, to learn its
// type and value, and hands the same text to the run-time compilers.
#pragma once

// clang-format off
#define VARIABLES \
  float f = 0.75F * float(one); double d = 0.625 * one; int n = one; int64_t l = 3 * one; unsigned u = 2U * unsigned(one); \
  size_t z = size_t(one); short s = short(-one); bool b = one != 0; enum { Two = 2 }; \
  int whole = 0; float fPart = 0; double dPart = 0, cosine = 0; const int64_t big = (int64_t{1} << 60) + one;

#define OF_ONE(X, name) X(name(f)) X(name(d)) X(name(n)) X(name(z)) X(name##f(f))
#define OF_TWO(X, name) \
  X(name(f, f)) X(name(f, d)) X(name(d, f)) X(name(d, d)) X(name(f, n)) X(name(n, f)) X(name(d, l)) X(name(u, d)) \
  X(name(l, u)) X(name(2, n)) X(name(f, 0.5)) X(name##f(f, f))
#define EXTREME(X, name) \
  X(name(n, n)) X(name(l - 4, 0)) X(name(0, l)) X(name(z, 0U)) X(name(u, l)) X(name(s, s)) X(name(s, n)) X(name(f, f)) \
  X(name(f, 0)) X(name(d, 0)) X(name(f, d)) X(name(1.0, f)) X(name(l, d)) X(name(big, 0) % 16) X(name(big, big + 1) % 16) \
  X(name(d, NAN)) X(name(NAN, d)) X(name(n, Two)) X(std::name(d, 1.0))
#define TEST_OF(X, name) X(name(f)) X(name(-d)) X(name(n)) X(name(f * NAN)) X(name(d * INFINITY)) X(name(d - d))
#define COMPARISON(X, name) X(name(f, d)) X(name(d, f)) X(name(f, f)) X(name(d, NAN))

#define EXPRESSIONS(X) \
  OF_ONE(X, acos) OF_ONE(X, asin) OF_ONE(X, atan) OF_ONE(X, asinh) OF_ONE(X, acosh) OF_ONE(X, atanh) \
  OF_ONE(X, cos) OF_ONE(X, sin) OF_ONE(X, tan) OF_ONE(X, cosh) OF_ONE(X, sinh) OF_ONE(X, tanh) \
  OF_ONE(X, exp) OF_ONE(X, exp2) OF_ONE(X, expm1) OF_ONE(X, log) OF_ONE(X, log10) OF_ONE(X, log1p) OF_ONE(X, log2) \
  OF_ONE(X, logb) OF_ONE(X, ilogb) OF_ONE(X, sqrt) OF_ONE(X, cbrt) OF_ONE(X, fabs) \
  OF_ONE(X, erf) OF_ONE(X, erfc) OF_ONE(X, lgamma) OF_ONE(X, tgamma) \
  OF_ONE(X, ceil) OF_ONE(X, floor) OF_ONE(X, trunc) OF_ONE(X, round) OF_ONE(X, rint) OF_ONE(X, nearbyint) \
  OF_ONE(X, lrint) OF_ONE(X, llrint) OF_ONE(X, lround) OF_ONE(X, llround) \
  OF_TWO(X, pow) OF_TWO(X, atan2) OF_TWO(X, hypot) OF_TWO(X, fmod) OF_TWO(X, remainder) \
  OF_TWO(X, fmin) OF_TWO(X, fmax) OF_TWO(X, fdim) OF_TWO(X, copysign) OF_TWO(X, nextafter) \
  EXTREME(X, min) EXTREME(X, max) \
  TEST_OF(X, isnan) TEST_OF(X, isinf) TEST_OF(X, isfinite) TEST_OF(X, isnormal) TEST_OF(X, fpclassify) \
  X(signbit(-f)) X(signbit(d)) X(signbit(s)) X(fpclassify(f * FLT_MIN) == FP_SUBNORMAL) X(fpclassify(d * FLT_MIN)) \
  COMPARISON(X, isgreater) COMPARISON(X, isgreaterequal) COMPARISON(X, isless) COMPARISON(X, islessequal) \
  COMPARISON(X, islessgreater) COMPARISON(X, isunordered) \
  X(exp(1)) X(sqrt(l)) X(sqrt(u)) X(sqrt(b)) X(fabs(s)) X(pow(d, 2)) X(pow(f, -3)) X(pow(10, n)) X(pow(s, l)) \
  X(abs(s)) X(abs(-n)) X(abs(-big) % 16) X(abs(-1LL * n)) X(abs(-f)) X(abs(-d)) X(labs(s)) X(llabs(-l)) \
  X(fma(f, f, f)) X(fma(d, d, d)) X(fma(f, d, n)) X(fma(f, f, 1)) X(fmaf(f, f, f)) \
  X(ldexp(f, n)) X(ldexp(d, 3)) X(ldexp(1, n)) X(scalbn(f, n)) X(scalbn(l, n)) X(scalbln(d, l)) \
  X(frexp(f, &whole)) X(frexp(l, &whole)) X((frexp(d * 8, &whole), whole)) \
  X(remquo(l, d, &whole)) X(remquo(f, f, &whole)) X((remquo(d * 3, d, &whole), whole)) \
  X(modf(f * 3, &fPart)) X((modf(f * 3, &fPart), fPart)) X(modf(d * 5, &dPart)) X((modf(d * 5, &dPart), dPart)) X(nan("")) X(nanf("")) \
  X(j0(d)) X(j1(n)) X(jn(2, d)) X(y0(f)) X(yn(2, d)) X(j0f(f)) X(exp10(d)) \
  X((sincos(d, &dPart, &cosine), dPart / cosine)) \
  X(std::sqrt(f)) X(std::sqrt(n)) X(std::pow(f, 2)) X(std::abs(-d)) X(std::fmax(f, 0.0)) X(std::isnan(d)) X(::sqrt(d)) \
  X(std::size_t(n)) X(std::int64_t(n)) X(std::uint8_t(n)) \
  X(int8_t(s)) X(int16_t(s)) X(int32_t(s)) X(int64_t(s)) X(uint8_t(s)) X(uint16_t(s)) X(uint32_t(s)) X(uint64_t(s)) \
  X(ptrdiff_t(s)) X(intptr_t(s)) X(uintptr_t(n)) X(ssize_t(s)) X(uint(n)) X(ulong(n)) X(ushort(n)) X(sizeof(d)) \
  X(INFINITY) X(NAN) X(HUGE_VAL) X(HUGE_VALF) X(M_E) X(M_LOG2E) X(M_LOG10E) X(M_LN2) X(M_LN10) X(M_PI) X(M_PI_2) \
  X(M_PI_4) X(M_1_PI) X(M_2_PI) X(M_2_SQRTPI) X(M_SQRT2) X(M_SQRT1_2) X(FLT_RADIX) \
  X(FLT_EPSILON) X(FLT_MIN) X(FLT_MAX) X(FLT_TRUE_MIN) X(FLT_MANT_DIG) X(FLT_DIG) X(FLT_MIN_EXP) X(FLT_MAX_EXP) \
  X(DBL_EPSILON) X(DBL_MIN) X(DBL_MAX) X(DBL_TRUE_MIN) X(DBL_MANT_DIG) X(DBL_DIG) X(DBL_MIN_EXP) X(DBL_MAX_EXP) \
  X(FLT_MIN_10_EXP) X(FLT_MAX_10_EXP) X(DBL_MIN_10_EXP) X(DBL_MAX_10_EXP) \
  X(CHAR_BIT) X(SCHAR_MIN) X(SCHAR_MAX) X(UCHAR_MAX) X(SHRT_MIN) X(SHRT_MAX) X(USHRT_MAX) X(INT_MIN) X(INT_MAX) \
  X(UINT_MAX) X(LONG_MIN) X(LONG_MAX) X(ULONG_MAX) X(LLONG_MIN) X(LLONG_MAX) X(ULLONG_MAX) \
  X(INT8_MIN) X(INT8_MAX) X(UINT8_MAX) X(INT16_MIN) X(INT16_MAX) X(UINT16_MAX) X(INT32_MIN) X(INT32_MAX) X(UINT32_MAX) \
  X(INT64_MIN) X(INT64_MAX) X(UINT64_MAX) X(SIZE_MAX) X(PTRDIFF_MIN) X(PTRDIFF_MAX) \
  X(INT32_C(1)) X(UINT32_C(1)) X(INT64_C(1)) X(UINT64_C(1)) X(sizeof(PRId64 PRIu64 PRIx64 PRId32 PRIu32 PRIx32)) \
  X(abs(exp(gpurt::Complex<double>{d, 1}) + n)) X(arg(sqrt(gpurt::Complex<float>{f, 1}) / 2)) \
  X(pow(gpurt::Complex<double>{d, 1}, 3).im) X(norm(tanh(gpurt::polar(2, d))))
// clang-format on
