// What a team's steps are made of on both the CPU and a GPU.
#pragma once

#include <gpurt/detail/portable/boxes.hpp>
#include <gpurt/detail/portable/operations.hpp>
#include <gpurt/detail/portable/reduce_tree.hpp>

// All of a team's code must become one function, in which its state is constants and registers. g++ would
// leave a local variable in memory if that were const.
#ifdef GPURT_DEVICE_PASS
#define GPURT_DETAIL_IN_TEAM GPURT_HOST_DEVICE __attribute__((always_inline)) inline
#else
#define GPURT_DETAIL_IN_TEAM GPURT_HOST_DEVICE GPURT_DETAIL_IN_ROWS
#endif

namespace gpurt::detail {

// A step's points are counted in 32 bits.
constexpr uint64_t MostPointsOfStep = uint64_t{1} << 31;

// Calls f(i, at[1], at[2] and so on). A functor is called from several places, and must be inlined to
// vectorize.
template <int Rank, class F, class... Indices>
__attribute__((flatten)) GPURT_DETAIL_IN_TEAM auto callAt(const F& f, const int64_t* at, Indices... indices) {
  if constexpr (sizeof...(Indices) == Rank) {
    return f(indices...);
  } else {
    return detail::callAt<Rank>(f, at, indices..., at[sizeof...(Indices)]);
  }
}

template <class F>
struct Some {
  GPURT_HOST_DEVICE static const F& functor();
};

template <class Void, class F, class... Indices>
inline constexpr bool Takes = false;
template <class F, class... Indices>
inline constexpr bool Takes<decltype(void(Some<F>::functor()(Indices()...))), F, Indices...> = true;

template <int Rank, class F, class... Indices>
GPURT_HOST_DEVICE constexpr bool takesPoint() {
  if constexpr (sizeof...(Indices) == Rank) {
    return Takes<void, F, Indices...>;
  } else {
    return takesPoint<Rank, F, Indices..., int64_t>();
  }
}

// A functor over a box of 0 to MostPointsOfStep points. `First` is the type of its first index.
template <int Rank, class First, class F>
struct Step {
  GPURT_DETAIL_IN_TEAM auto operator()(unsigned number) const {
    int64_t at[Rank];
    for (int axis = 0; axis + 1 < Rank; ++axis) {
      const auto size = static_cast<unsigned>(box.size[axis]);
      at[axis] = box.begin[axis] + number % size;
      number /= size;
    }
    at[Rank - 1] = box.begin[Rank - 1] + number;
    return detail::callAt<Rank>(f, at, static_cast<First>(at[0]));
  }

#ifndef GPURT_DEVICE_PASS
  // Calls the functor for every point, in plain loops whose bounds a compiler can know.
  template <int Axis = Rank - 1>
  GPURT_DETAIL_IN_ROWS void visit(int64_t* at) const {
    const int64_t begin = box.begin[Axis], count = static_cast<int64_t>(box.size[Axis]);
    if constexpr (Axis == 0) {
      forEachInRun(int64_t{0}, count,
                   [&](int64_t offset) { detail::callAt<Rank>(f, at, static_cast<First>(begin + offset)); });
    } else {
      for (at[Axis] = begin; at[Axis] < begin + count; ++at[Axis]) visit<Axis - 1>(at);
    }
  }

  // Gives use(call) a function for each of `count` points in their order, with no division for each.
  template <class Use>
  GPURT_DETAIL_IN_ROWS void walk(unsigned first, unsigned count, const Use& use) const {
    auto visit = [&](int64_t i, const int64_t* at) {
      use([&] { return detail::callAt<Rank>(f, at, static_cast<First>(i)); });
    };
    if constexpr (Rank == 1) {
      const int64_t begin = box.begin[0] + first;
      forEachInRun(int64_t{0}, int64_t{count}, [&](int64_t offset) { visit(begin + offset, nullptr); });
    } else {
      if (count != 0) forEachPoint<false>(RowCursor<Rank>(box, uint64_t{first}), count, visit);
    }
  }
#endif

  Bounds<Rank> box;
  unsigned points;
  const F& f;
};

// Room for values that need no default constructor.
template <class T, unsigned Count>
union Uninitialized {
  GPURT_HOST_DEVICE Uninitialized() {}  // NOLINT(modernize-use-equals-default): T may have none
  T each[Count];
};

// Builds the tree of reduce_tree.hpp from subtrees of one size, which come in their order. It holds one for
// each bit of their count.
template <class T>
class Subtrees {
 public:
  template <class Join>
  GPURT_HOST_DEVICE void add(unsigned number, T sum, const Join& join) {
    unsigned level = 0;
    for (; (number & 1) != 0; number >>= 1) sum = join(open_.each[level++], sum);
    open_.each[level] = sum;
  }

  // The whole tree. The last subtree may be smaller.
  template <class Join>
  GPURT_HOST_DEVICE T withLast(unsigned number, T sum, const Join& join) const {
    for (unsigned level = 0; number != 0; number >>= 1, ++level) {
      if ((number & 1) != 0) sum = join(open_.each[level], sum);
    }
    return sum;
  }

 private:
  Uninitialized<T, 30> open_;
};

// Whether combining holds no multiplication that a compiler could fuse.
template <class T, class Combine>
constexpr bool IsPlainRule = (IsBuiltInInteger<T> || IsReal<T>) &&
                             (IsSame<Combine, Plus> || IsSame<Combine, Min> || IsSame<Combine, Max>);

// A sum that no compiler regroups with another. Plus sees to that for all but g++.
template <class T>
GPURT_DETAIL_IN_TEAM T sumInOrder(const T& a, const T& b) {
  T sum = Plus{}(a, b);
#if (defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)) && !defined(GPURT_DEVICE_PASS)
  if constexpr (!IsBuiltInInteger<T>) hideFromOptimizer(sum);
#endif
  return sum;
}

// How a team sums a T. <gpurt/team.hpp> adds the types that are summed element by element.
template <class T, class = int>
struct Summing {
  using Operation = Plus;
};

template <class T, bool Largest>
GPURT_HOST_DEVICE T extremeOf() {
  static_assert(IsBuiltInInteger<T> || IsReal<T>, "gpurt: this type has no known extreme; use reduce()");
  if constexpr (IsReal<T>) {
    return signedInfinity<T>(!Largest);
  } else {
    constexpr uint64_t Most = ~uint64_t{0} >> (64 - 8 * sizeof(T) + (IsSigned<T> ? 1 : 0));
    return static_cast<T>(Largest ? Most : IsSigned<T> ? ~Most : 0);
  }
}

}  // namespace gpurt::detail
