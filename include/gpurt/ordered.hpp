/// \file
/// A transform() that visits the inputs in the order of a key, so that neighbouring threads diverge less.
///
/// The results are the same as transform()'s, in input order, and the same rules apply to the query and the
/// arrays. All of these functions block unless given a stream, and are thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/parallel_for.hpp>
#include <gpurt/sort.hpp>
#include <gpurt/transform.hpp>

namespace gpurt {

/// The order in which transformOrdered() visits its inputs, from makeOrder(). It is move-only, and owns 4
/// bytes of device memory per element.
class Order {
 public:
  /// An empty order.
  Order() = default;
  /// The number of elements that it orders.
  std::size_t size() const noexcept { return places_.size(); }

 private:
  friend struct detail::OrderAccess;
  Buffer<std::uint32_t> places_;
};

/// \cond
namespace detail {

struct OrderAccess {
  static const std::uint32_t* places(const Order& order) noexcept { return order.places_.data(); }

  static std::uint32_t* allocatePlaces(Order& order, std::size_t count, const char* call,
                                       const LoopOptions& options) {
    order.places_.block_ = Block(options.stream, bytesOf(count, sizeof(std::uint32_t)), call, options.caller);
    return order.places_.data();
  }
};

// Longer arrays are ordered in stretches of this size, so that a place fits in 32 bits.
constexpr std::size_t OrderStretch = std::size_t{1} << 30;

inline namespace GPURT_DETAIL_COMPILER {

template <class Key, class In>
struct MakeKeys {
  Key key;
  const In* in;
  std::uint32_t* keys;
  std::uint32_t* places;

  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    keys[i] = GPURT_DETAIL_CALL_HERE(key, in[i]);
    places[i] = static_cast<std::uint32_t>(i);
  }
};

template <class Query, class In, class Out>
struct QueryInOrder {
  Query query;
  const In* in;
  Out* out;
  const std::uint32_t* places;

  GPURT_HOST_DEVICE void operator()(std::size_t visit) const {
    const std::size_t i = visit / OrderStretch * OrderStretch + places[visit];
    out[i] = GPURT_DETAIL_CALL_HERE(query, in[i]);
  }
};

template <class Key, class In>
constexpr bool checkKey() {
  if constexpr (checkFunctor<Key>()) {
    constexpr bool Callable = IsCallable<Key, In>;
    static_assert(Callable, "gpurt: the key's functor must take one element, by value or const reference");
    constexpr bool Matches = std::is_same_v<ResultOf<Key, In>, std::uint32_t>;
    static_assert(Matches || !Callable,
                  "gpurt: the key must be a std::uint32_t; convert it in the key's functor");
    return Matches && checkNoLongDouble<In>();
  } else {
    return false;
  }
}

template <class Key, class In>
void computeOrder(const Key& key, PODSpan<In> in, std::uint32_t* places, const char* call,
                  const LoopOptions& options) {
  if constexpr (checkKey<Key, In>()) {
    examineFunctor(key, options);
    using Make = MakeKeys<Key, std::remove_const_t<In>>;
    for (std::size_t first = 0; first < in.size(); first += OrderStretch) {
      const std::size_t count = in.size() - first < OrderStretch ? in.size() - first : OrderStretch;
      const Scratch<std::uint32_t> keys(count, call, options);
      runIndices(count, Make{key, in.data() + first, keys.data(), places + first}, call, options);
      sortByKey(keys.span(), PODSpan<std::uint32_t>(places + first, count), options);
    }
  }
}

template <unsigned BlockSize, unsigned MinResidentThreads, class Query, class In, class Out>
void queryInOrder(const Query& query, const std::uint32_t* places, PODSpan<In> in, PODSpan<Out> out,
                  const LoopOptions& options) {
  if constexpr (checkQuery<Query, Out, In>()) {
    examineFunctor(query, options);
    runLoop<BlockSize, MinResidentThreads, IndexBody<QueryInOrder<Query, std::remove_const_t<In>, Out>>>(
        loopOverArrays(in, out), {query, in.data(), out.data(), places}, "transformOrdered", options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace detail
/// \endcond

inline namespace GPURT_DETAIL_COMPILER {

/// Computes the order that sorts `in` by `key(in[i])`, a `std::uint32_t`, for reuse in many calls of
/// transformOrdered(). If the inputs change later, those calls stay correct and only gain less. With a
/// stream, the order is stored on that stream's device.
template <class Key, class Input>
Order makeOrder(const Key& key, const Input& in, const LoopOptions& options = {}) {
  constexpr const char* Call = "makeOrder";
  const auto points = detail::loopSpan(in, Call, options.caller);
  detail::checkInput(points, Call, options);
  Order order;
  std::uint32_t* places = detail::OrderAccess::allocatePlaces(order, points.size(), Call, options);
  detail::computeOrder(key, points, places, Call, options);
  return order;
}

/// Sets `out[i] = query(in[i])` on PODSpans or Buffers, visiting the elements in `order`, which must have
/// been made for an array of the same size.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Query, class Input, class Output>
void transformOrdered(const Query& query, const Order& order, const Input& in, Output&& out,
                      const LoopOptions& options = {}) {
  constexpr const char* Call = "transformOrdered";
  if (order.size() != in.size()) {
    GPURT_DETAIL_REFUSE(Call, options.caller,
                        "the order is for %zu elements and the input has %zu; call makeOrder again",
                        order.size(), in.size());
  }
  detail::queryInOrder<BlockSize, MinResidentThreads>(query, detail::OrderAccess::places(order),
                                                      detail::loopSpan(in, Call, options.caller),
                                                      detail::loopSpan(out, Call, options.caller), options);
}

/// Sets `out[i] = query(in[i])` on PODSpans or Buffers, visiting the elements in the order of `key(in[i])`, a
/// `std::uint32_t`. Every call sorts, with temporary memory from the memory cache.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Query, class Key, class Input, class Output>
void transformOrdered(const Query& query, const Key& key, const Input& in, Output&& out,
                      const LoopOptions& options = {}) {
  constexpr const char* Call = "transformOrdered";
  const auto points = detail::loopSpan(in, Call, options.caller);
  const auto results = detail::loopSpan(out, Call, options.caller);
  detail::checkLoop<BlockSize>(detail::loopOverArrays(points, results), Call, options);
  const detail::Scratch<std::uint32_t> places(points.size(), Call, options);
  detail::computeOrder(key, points, places.data(), Call, options);
  detail::queryInOrder<BlockSize, MinResidentThreads>(query, places.data(), points, results, options);
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
