// Lets a functor of several indices stand in for one of a single index: that of the point's number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/box.hpp>
#include <type_traits>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// Of a box or a list of boxes. It has Points, which can count() and locate() them, has a rowsFrom() and,
// if it is InPieces, a pieceOf(); Order, the Spread that makes a located point into a functor's arguments;
// and pointsIn(domain, caller).
template <class Domain, class = void>
struct DomainTraits {};

template <class Box>
struct DomainTraits<Box, std::void_t<IfBox<Box>>> {
  using Points = BoxPoints<RankOf<Box>>;
  using Order = InOrder<RankOf<Box>>;

  static Points pointsIn(const Box& box, Caller caller) {
    examineBox(box, caller);
    return pointsOf(boundsOf(box));
  }
};

template <class Domain>
using IfPoints = std::enable_if_t<sizeof(typename DomainTraits<Domain>::Points) != 0, int>;

template <class Points, class PointOrder, class F>
struct AtPoints {
  using Order = PointOrder;
  using Result = typename Order::template Result<F>;

  std::size_t count() const { return points.count(); }
  auto cursorAt(std::size_t number) const { return rowsFrom(points, number); }

  Result operator()(std::size_t number) const {
    std::int64_t at[Order::Count];
    points.template locate<false>(number, at);
    return Order::onHost(f, at[0], at);
  }

#ifdef GPURT_GPU_COMPILE
  template <bool Few>
  __device__ __forceinline__ Result onDevice(std::size_t number) const {
    std::int64_t at[Order::Count];
    points.template locate<Few>(number, at);
    return Order::onDevice(f, at);
  }

  template <class Piece>
  __device__ __forceinline__ Result onDeviceIn(const Piece& piece, std::size_t number) const {
    std::int64_t at[Order::Count];
    piece.locate(number, at);
    return Order::onDevice(f, at);
  }
#endif

  // Decayed, so that a plain function gets as far as the message that refuses it.
  std::decay_t<F> f;
  Points points;
};

template <class Domain, class F>
using AtPointsOf = AtPoints<typename DomainTraits<Domain>::Points, typename DomainTraits<Domain>::Order, F>;

template <class Domain, class F>
AtPointsOf<Domain, F> atPointsOf(const Domain& domain, const F& f, const LoopOptions& options) {
  if constexpr (RankOf<Domain> != 0) checkIndexTypes<F>(boundsOf(domain), "parallelReduce", options.caller);
  return {f, DomainTraits<Domain>::pointsIn(domain, options.caller)};
}

template <class F>
constexpr bool IsAtPoints = false;
template <class Points, class Order, class F>
constexpr bool IsAtPoints<AtPoints<Points, Order, F>> = true;

template <class F>
constexpr bool IsInPieces = false;
template <class Points, class Order, class F>
constexpr bool IsInPieces<AtPoints<Points, Order, F>> = Points::InPieces;

template <class F>
constexpr bool TakesIntInRows = false;
template <class Points, class Order, class F>
constexpr bool TakesIntInRows<AtPoints<Points, Order, F>> = Order::template takesInt<F>();

template <class F>
const auto& usersFunctor(const F& f) noexcept {
  if constexpr (IsAtPoints<F>) {
    return f.f;
  } else {
    return f;
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
