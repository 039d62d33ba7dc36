// Several values as one, for a reduction that finds them all in one pass.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt {

/// Values of any types, which a reduction's functor returns together, as in `return Values{mass, speed};`.
/// Unlike a `std::tuple` it is trivially copyable, and works on a GPU. It allows structured bindings.
template <class First, class... Rest>
class Values {
 public:
  /// Uninitialized values, or with `{}` zeros.
  Values() = default;
  /// Copies of the values.
  GPURT_HOST_DEVICE constexpr Values(First first, Rest... rest) : first_(first), rest_(rest...) {}

  /// Value number `Place`, counted from 0.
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
