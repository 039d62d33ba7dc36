// C++ converts an index to a functor's parameter in silence. With bounds checks on, a box whose indices would
// not survive that is refused.
#pragma once

#include <cstdint>
#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/portable/box_points.hpp>
#include <type_traits>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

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
template <int Rank, class Result, class F, class... Parameters,
          std::enable_if_t<sizeof...(Parameters) == Rank, int> = 0>
int narrowAxis(const Bounds<Rank>& box, Result (F::* /*call*/)(Parameters...) const) noexcept {
  bool (*const holds[])(std::int64_t) = {holdsIndex<std::decay_t<Parameters>>...};
  int axis = 0;
  while (axis < Rank && holds[axis](box.begin[axis]) &&
         holds[axis](indexAt(box.begin[axis], box.size[axis] - 1)))
    ++axis;
  return axis;
}

template <class F, int Rank>
auto narrowAxisOf(const Bounds<Rank>& box, int /*preferred*/) noexcept
    -> decltype(narrowAxis(box, &F::operator())) {
  return narrowAxis(box, &F::operator());
}

// A template or an overloaded operator does not show its parameters.
template <class F, int Rank>
int narrowAxisOf(const Bounds<Rank>& /*box*/, long /*otherwise*/) noexcept {
  return Rank;
}

template <class F, int Rank>
void checkIndexTypes(const Bounds<Rank>& box, [[maybe_unused]] const char* call, Caller caller) {
  const int axis = box.points() != 0 ? narrowAxisOf<F>(box, 0) : Rank;
  if (axis == Rank) return;
  GPURT_DETAIL_REFUSE(
      call, caller,
      "the functor's index %d has a type that cannot hold %llu values from %lld; declare it int64_t",
      axis + 1, static_cast<unsigned long long>(box.size[axis]), static_cast<long long>(box.begin[axis]));
}

#else

template <class F, int Rank>
void checkIndexTypes(const Bounds<Rank>& /*box*/, const char* /*call*/, Caller /*caller*/) noexcept {}

#endif

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
