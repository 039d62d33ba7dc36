// What the library is told about an array's elements.
#pragma once

#include <gpurt/abi.h>

#include <type_traits>

// X11 has a macro of this name.
#pragma push_macro("Complex")
#undef Complex

namespace gpurt {

template <class T>
struct Complex;

namespace detail {

// As a run-time kernel's signature would give it.
template <class T>
constexpr gpurt_type typeCodeOf() noexcept {
  if constexpr (std::is_enum_v<T>) {
    return typeCodeOf<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return GPURT_TYPE_BOOL;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr bool IsSigned = std::is_signed_v<T> || std::is_same_v<T, char>;
    return (IsSigned ? GPURT_TYPE_I8 : GPURT_TYPE_U8) + __builtin_ctz(sizeof(T));
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? GPURT_TYPE_F32 : GPURT_TYPE_F64;
  } else if constexpr (std::is_same_v<T, Complex<float>> || std::is_same_v<T, Complex<double>>) {
    return sizeof(T) == 8 ? GPURT_TYPE_C32 : GPURT_TYPE_C64;
  } else {
    return GPURT_TYPE_STRUCT;
  }
}

}  // namespace detail
}  // namespace gpurt

#pragma pop_macro("Complex")
