// The little of <type_traits> that run-time kernels need.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

// clang-format off
template <class A, class B> struct SameTypes {};
template <class A> struct SameTypes<A, A> { using Yes = int; };
template <class A, class B> inline constexpr bool IsSame = false;
template <class A> inline constexpr bool IsSame<A, A> = true;
template <bool Condition> struct Holds {};
template <> struct Holds<true> { using Yes = int; };
template <bool Condition, class A, class B> struct Either { using Type = A; };
template <class A, class B> struct Either<false, A, B> { using Type = B; };
// Whatever has a remainder, which a plain enum does too.
template <class T, class = void> inline constexpr bool IsInteger = false;
template <class T> inline constexpr bool IsInteger<T, decltype(void(T() % 2))> = true;
// clang-format on

template <class A, class B>
using IfSame = typename SameTypes<A, B>::Yes;
template <bool Condition>
using If = typename Holds<Condition>::Yes;

template <class T>
constexpr bool IsBuiltInInteger = IsInteger<T> && !__is_class(T) && !__is_union(T) && !__is_enum(T);
template <class T>
constexpr bool IsReal = IsSame<T, float> || IsSame<T, double>;
template <class T>
constexpr bool IsSigned = static_cast<T>(-1) < static_cast<T>(1);

// The type in which a scan adds up values: 64 bits for any integer, so that offsets do not wrap.
template <class T, bool = IsBuiltInInteger<T>>
struct Widened {
  using Type = T;
};
template <class T>
struct Widened<T, true> : Either<IsSigned<T> || sizeof(T) < sizeof(int), int64_t, uint64_t> {};

}  // namespace gpurt::detail
