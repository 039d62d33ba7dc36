// What Flang leaves to its runtime or to the C library, and the GPUs' libraries lack. Like the
// Fortran, it is compiled as for the CPU and then inlined. A name that starts with gpurt_vendor_ becomes that
// of the vendor's function, and keeps LLVM from putting a rougher instruction in its place.
#include <gpurt/complex.hpp>

extern "C" {
double gpurt_vendor_fmod(double, double), gpurt_vendor_ldexp(double, int), gpurt_vendor_erfcx(double);
int gpurt_vendor_ilogb(double);
double gpurt_vendor_j0(double), gpurt_vendor_j1(double), gpurt_vendor_y0(double), gpurt_vendor_y1(double);
}

namespace gpurt_runtime {

template <class T>
T power(T base, long exponent) {
  unsigned long rest = exponent < 0 ? 0UL - exponent : exponent;
  T result = rest % 2 != 0 ? base : T(1);
  while ((rest /= 2) != 0) {
    base = base * base;
    if (rest % 2 != 0) result = result * base;
  }
  return exponent < 0 ? T(1) / result : result;
}

template <class T>
T modulo(T x, T p) {
  const T rest = T(gpurt_vendor_fmod(x, p));
  if (rest == 0) return __builtin_copysign(0, p);
  return (x < 0) != (p < 0) ? rest + p : rest;
}

inline double scaled(double x, long by) {
  return gpurt_vendor_ldexp(x, by > 9999 ? 9999 : by < -9999 ? -9999 : int(by));
}
inline int exponentOf(double x) {
  return x == 0 ? 0 : __builtin_isfinite(x) ? gpurt_vendor_ilogb(x) + 1 : __INT_MAX__;
}
inline double fractionOf(double x) { return __builtin_isfinite(x) ? scaled(x, -exponentOf(x)) : x - x; }

inline double spacingOf(double x, int digits, double least) {
  if (!__builtin_isfinite(x)) return x - x;
  return x == 0 ? least : __builtin_fmax(scaled(1, exponentOf(x) - digits), least);
}

// Flang's form of an array.
struct Descriptor {
  const char* first;
  unsigned long elementBytes;
  int version;
  unsigned char rank, type, attribute, extra;
  struct {
    long lower, extent, strideBytes;
  } axes[15];
};

// In units of the largest element so far, so that no square overflows.
template <class T>
T norm(const Descriptor& array) {
  long count = 1;
  for (int axis = 0; axis < array.rank; ++axis) count *= array.axes[axis].extent;
  double unit = 0;
  double sum = 0;
  for (long number = 0; number < count; ++number) {
    const char* element = array.first;
    for (long axis = 0, rest = number; axis < array.rank; rest /= array.axes[axis++].extent)
      element +=
          (axis + 1 < array.rank ? rest % array.axes[axis].extent : rest) * array.axes[axis].strideBytes;
    const double size = __builtin_fabs(*reinterpret_cast<const T*>(element));
    if (size == 0) continue;
    const double ratio = size > unit ? unit / size : size / unit;
    sum = size > unit ? 1 + sum * ratio * ratio : sum + ratio * ratio;
    unit = size > unit ? size : unit;
  }
  return T(unit * __builtin_sqrt(sum));
}

inline double besselUpwards(int order, double x, double zeroth, double first) {
  for (int k = 1; k <= order && __builtin_isfinite(zeroth); ++k) {
    const double next = 2 * k / x * first - zeroth;
    zeroth = first;
    first = next;
  }
  return zeroth;
}

// Beyond x the recurrence is stable only downwards, where it gives the ratios of neighbouring orders.
inline double besselJ(int order, double x) {
  const int stable = __builtin_fabs(x) < order ? int(__builtin_fabs(x)) : order;
  double result = besselUpwards(stable, x, gpurt_vendor_j0(x), gpurt_vendor_j1(x));
  double ratio = 0;
  for (int k = order + 20 + int(__builtin_sqrt(60.0 * order)); k > stable && stable < order; --k) {
    ratio = x / (2 * k - x * ratio);
    if (k <= order) result *= ratio;
  }
  return result;
}

inline double besselY(int order, double x) {
  return besselUpwards(order, x, gpurt_vendor_y0(x), gpurt_vendor_y1(x));
}

template <class T>
using Complex = gpurt::Complex<T>;
inline Complex<float> taken(__complex__ float z) { return {__real__ z, __imag__ z}; }
inline Complex<double> taken(__complex__ double z) { return {__real__ z, __imag__ z}; }
inline __complex__ float given(Complex<float> z) { return {z.real(), z.imag()}; }
inline __complex__ double given(Complex<double> z) { return {z.real(), z.imag()}; }

// clang-format off
#define GPURT_NAMED(name, Result, function, parameters) \
  Result function parameters __asm__(name); \
  Result function parameters
#define GPURT_OF_COMPLEX(T, name, f) \
  GPURT_NAMED("c" #name f, __complex__ T, name##Of, (__complex__ T z)) { return given(name(taken(z))); }

// `bytes` and `bits` are T's size, `f` ends the C library's names, and the rest begin those of the runtimes.
#define GPURT_RUNTIME_FOR(T, bytes, bits, f, flang, gcc, digits, least) \
  GPURT_NAMED("gpurt.powi.f" bits ".i32", T, toThe, (T x, int n)) { return power(x, n); } \
  GPURT_NAMED("gpurt.lround.i32.f" bits, int, toInt, (T x)) { return int(__builtin_round(x)); } \
  GPURT_NAMED("gpurt.lround.i64.f" bits, long, toLong, (T x)) { return long(__builtin_round(x)); } \
  GPURT_NAMED("gpurt.llround.i64.f" bits, long, toLongLong, (T x)) { return toLong(x); } \
  GPURT_NAMED("_FortranAModReal" bytes, T, modOf, (T x, T p, const char*, int)) { return T(gpurt_vendor_fmod(x, p)); } \
  GPURT_NAMED("_FortranAModuloReal" bytes, T, moduloOf, (T x, T p, const char*, int)) { return modulo(x, p); } \
  GPURT_NAMED("_FortranAExponent" bytes "_4", int, exponent4, (T x)) { return exponentOf(x); } \
  GPURT_NAMED("_FortranAExponent" bytes "_8", long, exponent8, (T x)) { return exponentOf(x); } \
  GPURT_NAMED("_FortranAFraction" bytes, T, fraction, (T x)) { return T(fractionOf(x)); } \
  GPURT_NAMED("_FortranAScale" bytes, T, scale, (T x, long by)) { return T(scaled(x, by)); } \
  GPURT_NAMED("_FortranASetExponent" bytes, T, setExponent, (T x, long to)) { return T(scaled(fractionOf(x), to)); } \
  GPURT_NAMED("_FortranASpacing" bytes, T, spacing, (T x)) { return T(spacingOf(x, digits, least)); } \
  GPURT_NAMED("_FortranARRSpacing" bytes, T, rrSpacing, (T x)) { return T(scaled(__builtin_fabs(fractionOf(x)), digits)); } \
  GPURT_NAMED("_FortranAErfcScaled" bytes, T, erfcScaled, (T x)) { return T(gpurt_vendor_erfcx(x)); } \
  GPURT_NAMED("_FortranANorm2_" bytes, T, normOf##T, (const Descriptor& array, const char*, int, int)) { return norm<T>(array); } \
  GPURT_NAMED("jn" f, T, jnOf, (int order, T x)) { return T(besselJ(order, x)); } \
  GPURT_NAMED("yn" f, T, ynOf, (int order, T x)) { return T(besselY(order, x)); } \
  GPURT_NAMED("cabs" f, T, absOf, (__complex__ T z)) { return abs(taken(z)); } \
  GPURT_NAMED("cpow" f, __complex__ T, powOf, (__complex__ T z, __complex__ T w)) { return given(pow(taken(z), taken(w))); } \
  GPURT_NAMED("_FortranA" flang "powi", __complex__ T, toThe, (__complex__ T z, int n)) { return given(power(taken(z), n)); } \
  GPURT_NAMED("_FortranA" flang "powk", __complex__ T, toThe, (__complex__ T z, long n)) { return given(power(taken(z), n)); } \
  GPURT_NAMED("__div" gcc "c3", __complex__ T, quotient, (T a, T b, T c, T d)) { return given(Complex<T>(a, b) / Complex<T>(c, d)); } \
  GPURT_OF_COMPLEX(T, exp, f) GPURT_OF_COMPLEX(T, log, f) GPURT_OF_COMPLEX(T, sqrt, f) \
  GPURT_OF_COMPLEX(T, sin, f) GPURT_OF_COMPLEX(T, cos, f) GPURT_OF_COMPLEX(T, tan, f) \
  GPURT_OF_COMPLEX(T, sinh, f) GPURT_OF_COMPLEX(T, cosh, f) GPURT_OF_COMPLEX(T, tanh, f)

GPURT_RUNTIME_FOR(float, "4", "32", "f", "c", "s", __FLT_MANT_DIG__, __FLT_MIN__)
GPURT_RUNTIME_FOR(double, "8", "64", "", "z", "d", __DBL_MANT_DIG__, __DBL_MIN__)

// Flang copies a scalar's initial values in line. It asks for them only before a structure constructor, which
// then sets every component. An array is left to a function that does not exist, and so is refused.
void initializeArray() __asm__("_FortranAInitializeArray");
GPURT_NAMED("_FortranAInitialize", void, initialize, (const Descriptor& object, const char*, int)) {
  if (object.rank != 0) initializeArray();
}

// Sections with the same strides need no temporary, if they are copied in the right direction. Unless LLVM can
// tell that they have, this is left to a function that does not exist.
void assignThroughTemporary() __asm__("_FortranAAssignThroughTemporary");
GPURT_NAMED("_FortranAAssign", void, assign, (const Descriptor& to, const Descriptor& from, const char*, int)) {
  bool alike = to.rank == from.rank && to.elementBytes == from.elementBytes;
  long count = 1;
#pragma unroll
  for (int axis = 0; axis < 7; ++axis) {
    alike = alike && (axis >= to.rank || to.axes[axis].strideBytes == from.axes[axis].strideBytes);
    count *= axis < to.rank ? to.axes[axis].extent : 1;
  }
  if (!alike || to.rank > 7) return assignThroughTemporary();
  for (long number = 0; number < count; ++number) {
    long offset = 0, rest = number;
#pragma unroll
    for (int axis = 0; axis < 7; ++axis) {
      if (axis >= to.rank) continue;
      const long extent = to.axes[axis].extent, stride = to.axes[axis].strideBytes;
      const long step = axis + 1 < to.rank ? rest % extent : rest;
      offset += ((stride > 0) == (to.first < from.first) ? step : extent - 1 - step) * stride;
      rest /= extent;
    }
    __builtin_memmove(const_cast<char*>(to.first) + offset, from.first + offset, to.elementBytes);
  }
}

// LLVM removes the allocation together with Flang's call of free.
void transferToArray() __asm__("_FortranATransferSize");
GPURT_NAMED("_FortranATransfer", void, transfer,
            (Descriptor& result, const Descriptor& source, const Descriptor& mold, const char*, int)) {
  if (mold.rank != 0 || source.rank != 0 || source.elementBytes != mold.elementBytes) return transferToArray();
  result.first = static_cast<char*>(__builtin_memcpy(__builtin_malloc(mold.elementBytes), source.first, mold.elementBytes));
  result.elementBytes = mold.elementBytes;
}

// A GPU keeps no record of exceptions, which nearest() and others would raise.
GPURT_NAMED("_FortranAMapException", unsigned, mapException, (unsigned)) { return 0; }
GPURT_NAMED("_FortranAferaiseexcept", void, raiseException, (unsigned)) {}
// clang-format on

}  // namespace gpurt_runtime
