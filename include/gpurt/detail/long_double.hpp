// Finds `long double` in a type. A GPU would read its bytes as a double, and no GPU compiler says so.
#pragma once

#include <cstddef>
#include <gpurt/config.hpp>
#include <type_traits>
#include <utility>

namespace gpurt {
template <class T, int Rank>
class View;
template <class First, class... Rest>
class Values;
}  // namespace gpurt

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

#ifdef GPURT_GPU_COMPILE

template <class T>
constexpr bool holdsLongDouble();

// Pointers to it count, and so do std::complex, PODSpan and other templates of it.
template <class T>
struct NamesLongDouble : std::is_same<T, long double> {};
template <class T>
struct NamesLongDouble<const T> : NamesLongDouble<T> {};
template <class T>
struct NamesLongDouble<T*> : NamesLongDouble<T> {};
template <template <class> class Template, class T>
struct NamesLongDouble<Template<T>> : NamesLongDouble<T> {};
template <class T, int Rank>
struct NamesLongDouble<View<T, Rank>> : NamesLongDouble<T> {};
template <class First, class Second, class... Rest>
struct NamesLongDouble<Values<First, Second, Rest...>>
    : std::disjunction<NamesLongDouble<First>, NamesLongDouble<Second>, NamesLongDouble<Rest>...> {};

// The host compiler sees nvcc's wrapper in place of a lambda, and its last arguments are the captures.
template <class T>
struct CapturesLongDouble : std::false_type {};
template <template <bool, bool, bool, class, class, class...> class Wrapper, bool A, bool B, bool C,
          class Tag, class Signature, class... Captures>
struct CapturesLongDouble<Wrapper<A, B, C, Tag, Signature, Captures...>>
    : std::bool_constant<(holdsLongDouble<std::remove_all_extents_t<Captures>>() || ...)> {};

// An aggregate shows the types of its members by the initializers that it accepts.
struct AnyMember {
  template <class T>
  operator T() &&;
};
struct LongDoubleMember {
  template <class T, std::enable_if_t<holdsLongDouble<T>(), int> = 0>
  operator T() &&;
};
struct NoMember {};

template <std::size_t>
using EarlierMember = AnyMember;

template <class Aggregate, class Member, class Earlier, class = void>
constexpr bool AcceptsNext = false;
template <class Aggregate, class Member, std::size_t... Index>
constexpr bool AcceptsNext<Aggregate, Member, std::index_sequence<Index...>,
                           std::void_t<decltype(Aggregate{EarlierMember<Index>{}..., Member{}})>> = true;

template <class Aggregate, std::size_t Index = 0>
constexpr bool hasLongDoubleMember() {
  // Each element of an array counts as a member, so a long one would take long to compile.
  constexpr std::size_t MostMembers = 32;
  using Earlier = std::make_index_sequence<Index>;
  if constexpr (Index == MostMembers || !AcceptsNext<Aggregate, AnyMember, Earlier>) {
    return false;
  } else if constexpr (AcceptsNext<Aggregate, LongDoubleMember, Earlier>) {
    return !AcceptsNext<Aggregate, NoMember, Earlier>;
  } else {
    return hasLongDoubleMember<Aggregate, Index + 1>();
  }
}

template <class T>
constexpr bool holdsLongDouble() {
  if constexpr (NamesLongDouble<T>::value || CapturesLongDouble<std::remove_const_t<T>>::value) {
    return !std::is_empty_v<T>;
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T>) {
    return hasLongDoubleMember<T>();
  } else {
    return false;
  }
}

#else

template <class T>
constexpr bool holdsLongDouble() {
  return false;
}

#endif

template <class... Types>
constexpr bool checkNoLongDouble() {
  constexpr bool Found = (holdsLongDouble<Types>() || ...);
  static_assert(!Found,
                "gpurt: a GPU has no long double; use double, or compile this file for the host alone");
  return !Found;
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
