/// \file
/// Reducing several values in one pass, each with its own operation. These types are plain values: nothing
/// here owns memory, blocks or shares state.
#pragma once

#include <array>
#include <cstddef>
#include <gpurt/detail/portable/values.hpp>
#include <gpurt/detail/reduce_plan.hpp>
#include <gpurt/operations.hpp>
#include <type_traits>
#include <utility>

/// \cond
// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these
template <class... T>
struct std::tuple_size<gpurt::Values<T...>> : std::integral_constant<std::size_t, sizeof...(T)> {};

template <std::size_t Place, class... T>
struct std::tuple_element<Place, gpurt::Values<T...>> {
  using type = std::remove_reference_t<decltype(std::declval<gpurt::Values<T...>>().template get<Place>())>;
};
// NOLINTEND(bugprone-std-namespace-modification)
/// \endcond

namespace gpurt {

/// An element-wise operation on Values or a `std::array`, with one operation for each element, as in
/// `Each{Plus{}, Max{}}`. A single operation is applied to every element.
template <class... Operations>
class Each {
 public:
  /// Default-constructs stateless operations, as in `Each<Plus, Max>{}`.
  Each() = default;
  /// Copies the operations.
  GPURT_HOST_DEVICE constexpr explicit Each(Operations... operations) : operations_(operations...) {}

  /// Combines two Values element by element.
  template <class... T>
  GPURT_HOST_DEVICE Values<T...> operator()(const Values<T...>& a, const Values<T...>& b) const {
    return combineValues(a, b, std::index_sequence_for<T...>{});
  }
  /// Combines two arrays element by element.
  template <class T, std::size_t Count>
  GPURT_HOST_DEVICE std::array<T, Count> operator()(const std::array<T, Count>& a,
                                                    const std::array<T, Count>& b) const {
    // Not through std::array's own functions, which plain nvcc does not compile for a GPU.
    return combineArrays(reinterpret_cast<const T*>(&a), reinterpret_cast<const T*>(&b),
                         std::make_index_sequence<Count>{});
  }

  /// \cond
  template <std::size_t Place, std::size_t Count>
  GPURT_HOST_DEVICE const auto& operationAt() const {
    constexpr bool OneForEach = sizeof...(Operations) == Count;
    static_assert(OneForEach || sizeof...(Operations) == 1,
                  "gpurt: give Each an operation for each value, or one for all");
    return operations_.template get<(OneForEach ? Place : 0)>();
  }
  /// \endcond

 private:
  template <class... T, std::size_t... Place>
  GPURT_HOST_DEVICE Values<T...> combineValues(const Values<T...>& a, const Values<T...>& b,
                                               std::index_sequence<Place...> /*places*/) const {
    return {static_cast<T>(
        operationAt<Place, sizeof...(T)>()(a.template get<Place>(), b.template get<Place>()))...};
  }

  template <class T, std::size_t... Place>
  GPURT_HOST_DEVICE std::array<T, sizeof...(Place)> combineArrays(
      const T* a, const T* b, std::index_sequence<Place...> /*places*/) const {
    return {{static_cast<T>(operationAt<Place, sizeof...(Place)>()(a[Place], b[Place]))...}};
  }

  Values<Operations...> operations_{};
};

/// \cond
namespace detail {

template <class T>
constexpr bool IsValues = false;
template <class... T>
constexpr bool IsValues<Values<T...>> = true;

template <class T>
constexpr bool IsEach = false;
template <class... Operations>
constexpr bool IsEach<Each<Operations...>> = true;

template <class T>
struct Several : std::false_type {};
template <class... T>
struct Several<Values<T...>> : std::true_type {
  static constexpr bool AreNumbers = (std::is_arithmetic_v<T> && ...);
};
template <class T, std::size_t Count>
struct Several<std::array<T, Count>> : std::true_type {
  static constexpr bool AreNumbers = std::is_arithmetic_v<T>;
};

// An application's own `+` for its arrays keeps its meaning.
template <class T, class = void>
constexpr bool NeedsPlusOfEach = Several<T>::value;
template <class T>
constexpr bool
    NeedsPlusOfEach<T, std::void_t<decltype(std::declval<const T&>() + std::declval<const T&>())>> = false;

template <class Operation>
constexpr bool IsBuiltIn =
    std::is_same_v<Operation, Plus> || std::is_same_v<Operation, Min> || std::is_same_v<Operation, Max>;
template <class... Operations>
constexpr bool IsBuiltIn<Each<Operations...>> = (IsBuiltIn<Operations> && ...);

// Whether combining is known to hold no multiplication, and is short enough to unroll.
template <class T, class Combine>
constexpr bool isPlainCombination() {
  if constexpr (Several<T>::value && IsEach<Combine>) {
    return Several<T>::AreNumbers && IsBuiltIn<Combine> && sizeof(T) <= 64;
  } else {
    return std::is_arithmetic_v<T> && IsBuiltIn<Combine>;
  }
}

template <class T, class Operation>
T identityOfOne(const Operation& operation) {
  static_assert(IsBuiltIn<Operation>,
                "gpurt: only Plus, Min and Max have a known identity; pass one before the operations");
  if constexpr (std::is_same_v<Operation, Min> || std::is_same_v<Operation, Max>) {
    return worstFor<T>(operation);
  } else {
    static_assert(!std::is_integral_v<T> || sizeof(T) >= 4,
                  "gpurt: a sum of bool or of small integers would wrap; return a 32- or 64-bit integer");
    return T{};
  }
}

template <class T, class Operations, std::size_t... Place>
T identityOf(const Operations& operations, std::index_sequence<Place...> /*places*/) {
  return T{identityOfOne<std::remove_const_t<std::tuple_element_t<Place, T>>>(
      operations.template operationAt<Place, sizeof...(Place)>())...};
}

template <class T, class Operations>
T identityOf([[maybe_unused]] const Operations& operations) {
  static_assert(Several<T>::value,
                "gpurt: with Each, the functor's result and any target must be Values or a std::array");
  if constexpr (Several<T>::value) {
    return identityOf<T>(operations, std::make_index_sequence<std::tuple_size_v<T>>{});
  } else {
    return T{};
  }
}

// What a sum starts from.
template <class T>
T zeroOf() {
  if constexpr (NeedsPlusOfEach<T>) {
    return identityOf<T>(Each<Plus>{});
  } else {
    return T{};
  }
}

}  // namespace detail
/// \endcond

}  // namespace gpurt
