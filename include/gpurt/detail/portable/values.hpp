// Several values as one, for a reduction that finds them all in one pass.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt {

/// A tuple in which a reduction's functor returns several values, as in `return Values{mass, speed};`. Unlike
/// a `std::tuple` it is trivially copyable, and works on a GPU. It supports structured bindings.
template <class First, class... Rest>
class Values {
 public:
  /// Leaves the values uninitialized. Value-initialization with `{}` zeroes them.
  Values() = default;
  /// Copies the values.
  GPURT_HOST_DEVICE constexpr Values(First first, Rest... rest) : first_(first), rest_(rest...) {}

  /// The value at position `Place`, counted from 0.
  template <size_t Place>
  GPURT_HOST_DEVICE constexpr const auto& get() const {
    if constexpr (Place == 0) {
      return first_;
    } else {
      return rest_.template get<Place - 1>();
    }
  }

 private:
  First first_;
  Values<Rest...> rest_;
};

/// \cond
template <class Last>
class Values<Last> {
 public:
  Values() = default;
  GPURT_HOST_DEVICE constexpr Values(Last last) : last_(last) {}

  template <size_t Place>
  GPURT_HOST_DEVICE constexpr const Last& get() const {
    static_assert(Place == 0, "gpurt: there is no value at this place; they count from 0");
    return last_;
  }

 private:
  Last last_;
};
/// \endcond

}  // namespace gpurt
