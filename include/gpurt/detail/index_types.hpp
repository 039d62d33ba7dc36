// The types in which a functor takes its indices. C++ converts an index to its parameter in silence, so with
// bounds checks on, a box whose indices would not survive that is refused.
#pragma once

#include <cstdint>
#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/portable/box_points.hpp>
#include <type_traits>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class... Parameters>
struct ParameterList {};

template <class Result, class F, class... Parameters>
ParameterList<Parameters...> parametersOf(Result (F::*call)(Parameters...));
template <class Result, class F, class... Parameters>
ParameterList<Parameters...> parametersOf(Result (F::*call)(Parameters...) const);

// A template or an overloaded operator does not show its parameters, and gets an empty list.
template <class F, class = void>
struct ShownParameters {
  using Type = ParameterList<>;
};
template <class F>
struct ShownParameters<F, std::void_t<decltype(parametersOf(decltype(&F::operator()){}))>> {
  using Type = decltype(parametersOf(&F::operator()));
};

template <class F>
using ParametersOf = typename ShownParameters<F>::Type;

template <class Parameter>
constexpr bool IsIntParameter = std::is_same_v<Parameter, int> || std::is_same_v<Parameter, const int&>;

template <bool IsInt>
using IndexType = std::conditional_t<IsInt, int, std::int64_t>;

#ifdef GPURT_CHECK_BOUNDS

template <class Parameter>
bool holdsIndex([[maybe_unused]] std::int64_t index) noexcept {
  if constexpr (std::is_integral_v<Parameter>) {
    return (index >= 0 || std::is_signed_v<Parameter>) &&
           static_cast<std::int64_t>(static_cast<Parameter>(index)) == index;
  } else {
    return true;
  }
}

// The first axis whose parameter is too narrow, or the rank.
template <int Rank, class... Parameters>
int narrowAxis([[maybe_unused]] const Bounds<Rank>& box, ParameterList<Parameters...> /*list*/) noexcept {
  if constexpr (sizeof...(Parameters) == Rank) {
    bool (*const holds[])(std::int64_t) = {holdsIndex<std::decay_t<Parameters>>...};
    for (int axis = 0; axis < Rank; ++axis) {
      if (!holds[axis](box.begin[axis]) || !holds[axis](indexAt(box.begin[axis], box.size[axis] - 1)))
        return axis;
    }
  }
  return Rank;
}

template <class F, int Rank>
void checkIndexTypes(const Bounds<Rank>& box, [[maybe_unused]] const char* call, Caller caller) {
  const int axis = box.points() != 0 ? narrowAxis(box, ParametersOf<F>{}) : Rank;
  if (axis == Rank) return;
  GPURT_DETAIL_REFUSE(call, caller,
                      "the functor's parameter for axis %d has a type that cannot hold %llu values from "
                      "%lld; declare it int64_t",
                      axis, static_cast<unsigned long long>(box.size[axis]),
                      static_cast<long long>(box.begin[axis]));
}

#else

template <class F, int Rank>
void checkIndexTypes(const Bounds<Rank>& /*box*/, const char* /*call*/, Caller /*caller*/) noexcept {}

#endif

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
