// What a kernel's source can use on every back end. The source goes into gpurt_dialect::source, so these
// names hide whatever its compiler declares. What stands in that inner namespace, the source can overload.
// What stands in the outer one, or in the compiler's headers, it can take for a name of its own.

#undef int8_t
#undef int16_t
#undef int32_t
#undef int64_t
#undef uint8_t
#undef uint16_t
#undef uint32_t
#undef uint64_t

#define GPURT_DETAIL_SOURCE_SCOPE ::gpurt_dialect::source
#ifdef GPURT_GPU_COMPILE
#define GPURT_DETAIL_CONST constexpr
#else
#define GPURT_DETAIL_CONST const
#endif
#ifdef __HIP__
// Like the source's own functions, so that it may declare one of these again.
#define GPURT_DETAIL_FUNCTION __attribute__((host, device)) inline
#else
#define GPURT_DETAIL_FUNCTION GPURT_HOST_DEVICE inline
#endif

// clang-format off
#define GPURT_DETAIL_UNARY(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp) X(exp2) \
  X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) X(nearbyint) X(rint) X(round) \
  X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc) X(ilogb) X(lrint) X(llrint) X(lround) X(llround)
#define GPURT_DETAIL_BINARY(X) \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(remainder)
#define GPURT_DETAIL_TESTS(X) X(isfinite) X(isinf) X(isnan) X(signbit)

// These give a function the overloads that <cmath> gives it, and its name for floats.
#define GPURT_DETAIL_OF_ONE(name) \
  GPURT_DETAIL_FUNCTION auto name##f(float x) -> decltype(GPURT_DETAIL_MATHS(name##f)(x)) { \
    return GPURT_DETAIL_MATHS(name##f)(x); \
  } \
  GPURT_DETAIL_FUNCTION auto name(float x) -> decltype(name##f(x)) { return name##f(x); } \
  GPURT_DETAIL_FUNCTION auto name(double x) -> decltype(GPURT_DETAIL_MATHS(name)(x)) { \
    return GPURT_DETAIL_MATHS(name)(x); \
  } \
  template <class A, gpurt_if_numbers<A> = 0> \
  GPURT_DETAIL_FUNCTION auto name(A x) { return name(double(x)); }
#define GPURT_DETAIL_OF_EQUALS(name) \
  GPURT_DETAIL_FUNCTION float name##f(float x, float y) { return GPURT_DETAIL_MATHS(name##f)(x, y); } \
  GPURT_DETAIL_FUNCTION float name(float x, float y) { return GPURT_DETAIL_MATHS(name##f)(x, y); } \
  GPURT_DETAIL_FUNCTION double name(double x, double y) { return GPURT_DETAIL_MATHS(name)(x, y); }
#define GPURT_DETAIL_OF_TWO(name) \
  GPURT_DETAIL_OF_EQUALS(name) \
  template <class A, class B, gpurt_if_numbers<A, B> = 0> \
  GPURT_DETAIL_FUNCTION double name(A x, B y) { return name(double(x), double(y)); }
#define GPURT_DETAIL_WITH(name, Second) \
  GPURT_DETAIL_FUNCTION float name##f(float x, Second y) { return GPURT_DETAIL_MATHS(name##f)(x, y); } \
  GPURT_DETAIL_FUNCTION float name(float x, Second y) { return GPURT_DETAIL_MATHS(name##f)(x, y); } \
  GPURT_DETAIL_FUNCTION double name(double x, Second y) { return GPURT_DETAIL_MATHS(name)(x, y); } \
  template <class A, gpurt_if_numbers<A> = 0> \
  GPURT_DETAIL_FUNCTION double name(A x, Second y) { return name(double(x), y); }

#define GPURT_DETAIL_TEST(name) \
  GPURT_DETAIL_FUNCTION bool name(float x) { return GPURT_DETAIL_MATHS(name)(x); } \
  GPURT_DETAIL_FUNCTION bool name(double x) { return GPURT_DETAIL_MATHS(name)(x); } \
  template <class A, gpurt_if_numbers<A> = 0> \
  GPURT_DETAIL_FUNCTION bool name(A x) { return name(double(x)); }
#define GPURT_DETAIL_COMPARISON(name, condition) \
  template <class A, class B, gpurt_if_numbers<A, B> = 0> \
  GPURT_DETAIL_FUNCTION bool name(A a, B b) { const double x = a, y = b; return condition; }
#define GPURT_DETAIL_PLAIN(name) \
  GPURT_DETAIL_FUNCTION float name##f(float x) { return GPURT_DETAIL_MATHS(name##f)(x); } \
  GPURT_DETAIL_FUNCTION double name(double x) { return GPURT_DETAIL_MATHS(name)(x); }
#define GPURT_DETAIL_USING(name) using source::name;
#define GPURT_DETAIL_USING_BOTH(name) using source::name; using source::name##f;

namespace gpurt_dialect {

namespace gpurt_types {
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using size_t = unsigned long;
using ptrdiff_t = long;
using intptr_t = long;
using uintptr_t = unsigned long;
}  // namespace gpurt_types
using gpurt_types::int8_t, gpurt_types::int16_t, gpurt_types::int32_t, gpurt_types::int64_t, gpurt_types::uint8_t,
    gpurt_types::uint16_t, gpurt_types::uint32_t, gpurt_types::uint64_t, gpurt_types::size_t,
    gpurt_types::ptrdiff_t, gpurt_types::intptr_t, gpurt_types::uintptr_t;
using ssize_t = long;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
using _Bool = bool;

// A product with a double is a double for every number but a long double, which GPUs lack.
template <class... Number>
using gpurt_if_numbers = ::gpurt::detail::IfSame<decltype((1.0 * ... * Number())), double>;

template <class T> constexpr bool gpurt_is_int = false;
template <> constexpr bool gpurt_is_int<int> = true;

#ifdef GPURT_GPU_COMPILE
using ::memcpy, ::memset, ::printf;
#else
extern "C" {
int printf(const char* format, ...);
void* memcpy(void* to, const void* from, size_t bytes) noexcept;
void* memset(void* to, int byte, size_t bytes) noexcept;
}
#endif

#ifdef __CUDACC_RTC__
__device__ inline void gpurt_fail(const char* condition, const char* file, unsigned line, const char* function) {
  __assertfail(condition, file, line, function, sizeof(char));
}
#elif defined(__HIP__)
__device__ inline void gpurt_fail(const char* condition, const char* file, unsigned line, const char* function) {
  __assert_fail(condition, file, line, function);
}
#else
[[noreturn]] void gpurt_abort(const char* condition, const char* file, unsigned line, const char* function) noexcept
    __asm__("__assert_fail") __attribute__((visibility("default")));
int gpurt_flush(void* file) __asm__("fflush") __attribute__((visibility("default")));
[[noreturn]] inline void gpurt_fail(const char* condition, const char* file, unsigned line, const char* function) {
  gpurt_flush(nullptr);
  gpurt_abort(condition, file, line, function);
}
#endif

// Beyond standard C, but in every back end's library. clang has no built-in form of these.
#ifndef GPURT_GPU_COMPILE
extern "C" {
double j0(double) noexcept, j1(double) noexcept, jn(int, double) noexcept;
double y0(double) noexcept, y1(double) noexcept, yn(int, double) noexcept;
float j0f(float) noexcept, j1f(float) noexcept, jnf(int, float) noexcept;
float y0f(float) noexcept, y1f(float) noexcept, ynf(int, float) noexcept;
double exp10(double) noexcept;
float exp10f(float) noexcept;
void sincos(double, double*, double*) noexcept, sincosf(float, float*, float*) noexcept;
}
#else
GPURT_DETAIL_PLAIN(j0) GPURT_DETAIL_PLAIN(j1) GPURT_DETAIL_PLAIN(y0) GPURT_DETAIL_PLAIN(y1)
GPURT_DETAIL_PLAIN(exp10)
GPURT_DETAIL_FUNCTION double jn(int order, double x) { return ::jn(order, x); }
GPURT_DETAIL_FUNCTION double yn(int order, double x) { return ::yn(order, x); }
#endif

namespace source {

GPURT_DETAIL_UNARY(GPURT_DETAIL_OF_ONE)
GPURT_DETAIL_BINARY(GPURT_DETAIL_OF_TWO)
GPURT_DETAIL_TESTS(GPURT_DETAIL_TEST)
GPURT_DETAIL_WITH(frexp, int*)
GPURT_DETAIL_WITH(ldexp, int)
GPURT_DETAIL_WITH(scalbn, int)
GPURT_DETAIL_WITH(scalbln, long)
GPURT_DETAIL_COMPARISON(isgreater, x > y)
GPURT_DETAIL_COMPARISON(isgreaterequal, x >= y)
GPURT_DETAIL_COMPARISON(isless, x < y)
GPURT_DETAIL_COMPARISON(islessequal, x <= y)
GPURT_DETAIL_COMPARISON(islessgreater, x < y || x > y)
GPURT_DETAIL_COMPARISON(isunordered, isnan(x) || isnan(y))

GPURT_DETAIL_OF_EQUALS(pow)
template <class A, class B, gpurt_if_numbers<A, B> = 0>
GPURT_DETAIL_FUNCTION double pow(A x, B y) {
#ifdef GPURT_GPU_COMPILE
  // The vendors' versions for an int exponent are much quicker than the general one.
  if constexpr (gpurt_is_int<B>) return ::pow(double(x), y);
#endif
  return pow(double(x), double(y));
}

GPURT_DETAIL_FUNCTION float fmaf(float x, float y, float z) { return GPURT_DETAIL_MATHS(fmaf)(x, y, z); }
GPURT_DETAIL_FUNCTION float fma(float x, float y, float z) { return fmaf(x, y, z); }
GPURT_DETAIL_FUNCTION double fma(double x, double y, double z) { return GPURT_DETAIL_MATHS(fma)(x, y, z); }
template <class A, class B, class C, gpurt_if_numbers<A, B, C> = 0>
GPURT_DETAIL_FUNCTION double fma(A x, B y, C z) { return fma(double(x), double(y), double(z)); }

GPURT_DETAIL_FUNCTION float remquof(float x, float y, int* quotient) { return GPURT_DETAIL_MATHS(remquof)(x, y, quotient); }
GPURT_DETAIL_FUNCTION float remquo(float x, float y, int* quotient) { return remquof(x, y, quotient); }
GPURT_DETAIL_FUNCTION double remquo(double x, double y, int* quotient) { return GPURT_DETAIL_MATHS(remquo)(x, y, quotient); }
template <class A, class B, gpurt_if_numbers<A, B> = 0>
GPURT_DETAIL_FUNCTION double remquo(A x, B y, int* quotient) { return remquo(double(x), double(y), quotient); }

GPURT_DETAIL_FUNCTION float modff(float x, float* whole) { return GPURT_DETAIL_MATHS(modff)(x, whole); }
GPURT_DETAIL_FUNCTION float modf(float x, float* whole) { return modff(x, whole); }
GPURT_DETAIL_FUNCTION double modf(double x, double* whole) { return GPURT_DETAIL_MATHS(modf)(x, whole); }

GPURT_DETAIL_FUNCTION float nanf(const char*) { return NAN; }
GPURT_DETAIL_FUNCTION double nan(const char*) { return NAN; }

template <class A, gpurt_if_numbers<A> = 0>
GPURT_DETAIL_FUNCTION int fpclassify(A x) {
  const auto size = fabs(x);
  if (!isfinite(size)) return isnan(size) ? FP_NAN : FP_INFINITE;
  if (size == 0) return FP_ZERO;
  return size < (sizeof size == sizeof(float) ? FLT_MIN : DBL_MIN) ? FP_SUBNORMAL : FP_NORMAL;
}
template <class A, gpurt_if_numbers<A> = 0>
GPURT_DETAIL_FUNCTION bool isnormal(A x) { return fpclassify(x) == FP_NORMAL; }

GPURT_DETAIL_FUNCTION long labs(long x) { return x < 0 ? -x : x; }
GPURT_DETAIL_FUNCTION long long llabs(long long x) { return x < 0 ? -x : x; }
GPURT_DETAIL_FUNCTION int abs(int x) { return x < 0 ? -x : x; }
GPURT_DETAIL_FUNCTION long abs(long x) { return labs(x); }
GPURT_DETAIL_FUNCTION long long abs(long long x) { return llabs(x); }
GPURT_DETAIL_FUNCTION float abs(float x) { return fabs(x); }
GPURT_DETAIL_FUNCTION double abs(double x) { return fabs(x); }

// As with fmin and fmax, a NaN loses to a number.
template <class A, class B>
GPURT_HOST_DEVICE constexpr auto min(A a, B b) { return b < a || a != a ? b : a; }
template <class A, class B>
GPURT_HOST_DEVICE constexpr auto max(A a, B b) { return a < b || a != a ? b : a; }

}  // namespace source

namespace std {
using namespace gpurt_types;
using gpurt_dialect::memcpy, gpurt_dialect::memset, gpurt_dialect::printf;
GPURT_DETAIL_UNARY(GPURT_DETAIL_USING_BOTH)
GPURT_DETAIL_BINARY(GPURT_DETAIL_USING_BOTH)
GPURT_DETAIL_USING_BOTH(pow)
GPURT_DETAIL_TESTS(GPURT_DETAIL_USING)
using source::abs, source::fma, source::fpclassify, source::frexp, source::isgreater, source::isgreaterequal,
    source::isless, source::islessequal, source::islessgreater, source::isnormal, source::isunordered, source::labs,
    source::ldexp, source::llabs, source::modf, source::nan, source::remquo, source::scalbln, source::scalbn;
template <class T>
GPURT_HOST_DEVICE constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T>
GPURT_HOST_DEVICE constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
}  // namespace std
// clang-format on

}  // namespace gpurt_dialect

// So that the source can call its own functions as ::name.
using namespace gpurt_dialect::source;
#ifdef __CUDACC_RTC__
using gpurt_dialect::int8_t, gpurt_dialect::int16_t, gpurt_dialect::int32_t, gpurt_dialect::int64_t,
    gpurt_dialect::uint8_t, gpurt_dialect::uint16_t, gpurt_dialect::uint32_t, gpurt_dialect::uint64_t;
#endif

#define register
#define _Static_assert static_assert

// One verdict where the compilers disagree, and on the host a warning for what a GPU's compiler refuses.
#ifdef __CUDACC_RTC__
#pragma nv_diag_error implicit_return_from_non_void_function
#elif defined(__clang__)
#pragma clang diagnostic error "-Wreturn-type"
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#endif

#ifdef __HIP__
// NVRTC puts variables on the device unasked.
#pragma clang diagnostic ignored "-Wpragma-clang-attribute"
#undef GPURT_DETAIL_BEGIN_SOURCE
#undef GPURT_DETAIL_END_SOURCE
#define GPURT_DETAIL_BEGIN_SOURCE               \
  _Pragma("clang force_cuda_host_device begin") \
      _Pragma("clang attribute push(__attribute__((device)), apply_to = variable(is_global))")
#define GPURT_DETAIL_END_SOURCE _Pragma("clang attribute pop") _Pragma("clang force_cuda_host_device end")
#elif !defined(GPURT_GPU_COMPILE)
#pragma GCC diagnostic warning "-Wpedantic"
#pragma GCC diagnostic warning "-Wvla"
#ifdef __clang__
#pragma clang diagnostic warning "-Wglobal-constructors"
#endif
#endif
