/// \file
/// Multidimensional arrays with arbitrary bounds, and their views, boxes, loops and reductions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpurt/box_geometry.hpp>
#include <gpurt/box_list.hpp>
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>
#include <gpurt/region.hpp>
#include <gpurt/view.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpurt {

template <class T, int Rank>
class Array;

/// \cond
namespace detail {

// Compilers that show no reason for a deleted function do show its parameters.
struct AnArrayCannotBeCopiedSoCaptureItsView {};
struct AnArrayTakesALabelSoFillItAfterwards {};
struct AnArrayTakesABoxAndNotItsExtents {};
struct ATemporaryArrayGivesNoViewSoNameIt {};

// 0 for what has no shape.
template <class T>
constexpr int ShapedRank = 0;
template <class T, int Rank>
constexpr int ShapedRank<View<T, Rank>> = Rank;
template <class T, int Rank>
constexpr int ShapedRank<Array<T, Rank>> = Rank;

template <class Holder>
using HeldElement = std::remove_pointer_t<decltype(std::declval<Holder&>().data())>;

template <class Holder>
constexpr int ShapedRankOf = ShapedRank<std::remove_cv_t<std::remove_reference_t<Holder>>>;

// One side of a copy. A side without a shape takes that of the other.
template <class Holder, class Other>
gpurt_view sideOfCopy(Holder& holder, [[maybe_unused]] const Other& other, [[maybe_unused]] const char* call,
                      [[maybe_unused]] Caller caller) {
  if constexpr (ShapedRankOf<Holder> != 0) {
    return static_cast<gpurt_view>(
        static_cast<View<const HeldElement<Holder>, ShapedRankOf<Holder>>>(holder));
  } else {
    if (holder.size() != other.size()) {
      GPURT_DETAIL_REFUSE(
          call, caller, "the box %s has %zu points and the flat array %zu elements; give them the same size",
          textOf(other.box()).text, other.size(), holder.size());
    }
    return static_cast<gpurt_view>(
        View<const HeldElement<Holder>, ShapedRankOf<Other>>(holder.data(), other.box()));
  }
}

template <class To, class From>
void copyAs(const char* call, To& to, const From& from, gpurt_stream* stream, Caller caller) {
  constexpr bool OneRank =
      ShapedRankOf<To> == ShapedRankOf<From> || ShapedRankOf<To> == 0 || ShapedRankOf<From> == 0;
  static_assert(OneRank, "gpurt: a copy needs views of one rank; slice() lowers a rank");
  static_assert(!std::is_const_v<HeldElement<To>>,
                "gpurt: the target of a copy is read-only; it is the first argument");
  static_assert(std::is_same_v<const HeldElement<To>, const HeldElement<const From>>,
                "gpurt: a copy needs elements of one type; convert them in a loop");
  static_assert(std::is_trivially_copyable_v<HeldElement<To>>,
                "gpurt: a copy's elements must be trivially copyable; use plain values");
  const gpurt_view target = sideOfCopy(to, from, call, caller);
  const gpurt_view source = sideOfCopy(from, to, call, caller);
  check(gpurt_abi_copy_view(&target, &source, stream, call, caller.file, caller.line), call, caller);
}

}  // namespace detail
/// \endcond

/// Copies between views or arrays of the same shape. Their bounds, strides and kinds of memory may differ,
/// and they must share no element. One side may instead be a Buffer, a PODSpan or a vector of the same size,
/// which holds the elements with the first index fastest.
///
/// Blocks unless given a stream. With a stream, both sides must stay valid until the copy has run, and the
/// call may still block unless it copies within device memory or between that and pinned, contiguous host
/// memory. Thread-safe. A failure calls the failure handler and changes nothing.
template <class To, class From,
          std::enable_if_t<detail::ShapedRankOf<To> != 0 || detail::ShapedRankOf<From> != 0, int> = 0>
void copy(To&& to, const From& from, gpurt_stream* stream = nullptr, detail::Caller caller = {}) {
  detail::copyAs("copy", to, from, stream, caller);
}

/// Sets every element of a view to `value`. Blocks unless given a stream. With a stream it may still block if
/// the stream's device cannot access the memory or does not own it, or if the GPU's run-time compiler is
/// missing. Thread-safe.
template <class T, int Rank>
void fill(const View<T, Rank>& view, const std::common_type_t<T>& value, gpurt_stream* stream = nullptr,
          detail::Caller caller = {}) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "gpurt: only a view of plain, writable values can be filled");
  const auto target = static_cast<gpurt_view>(view);
  detail::check(
      gpurt_abi_fill_view(&target, __builtin_addressof(value), stream, "fill", caller.file, caller.line),
      "fill", caller);
}

/// Sets every element of an array to `value`, as fill() of its view() does.
template <class T, int Rank>
void fill(Array<T, Rank>& array, const std::common_type_t<T>& value, gpurt_stream* stream = nullptr,
          detail::Caller caller = {}) {
  fill(array.view(), value, stream, caller);
}

/// An owning, move-only, multidimensional array with an element for each point of a box. It is contiguous,
/// with the first index fastest. Functors capture its view(), which is valid until the array is resized or
/// destroyed. Calls without a stream are synchronous, and destroying an array synchronizes the device. Only
/// the const members are thread-safe.
template <class T, int Rank>
class Array {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "gpurt: an Array's element type must be trivially copyable and not const; use plain values");

 public:
  /// An empty array.
  Array() : Array(View<T, Rank>().box()) {}
  /// Allocates uninitialized elements. `label` names the array in messages. `resource` must outlive the
  /// array.
  explicit Array(const BoxOfRank<Rank>& box, std::string label = "",
                 MemoryResource& resource = memoryResource(), detail::Caller caller = {})
      : label_(std::move(label)),
        block_(resource, View<T, Rank>(nullptr, box, Layout::FirstFastest, caller).size() * sizeof(T),
               alignof(T), caller),
        view_(static_cast<T*>(block_.data()), box) {
    auto described = static_cast<gpurt_view>(view_);
    for (std::int64_t& end : described.end) end = detail::indexAt(end, UINT64_MAX);
    gpurt_abi_describe_array(data(), sizeof(T), Rank, described.begin, described.end);
    gpurt_abi_set_array_label(data(), block_.bytes(), label_.c_str());
  }
  /// Allocates uninitialized elements, without a label. `resource` must outlive the array.
  Array(const BoxOfRank<Rank>& box, MemoryResource& resource, detail::Caller caller = {})
      : Array(box, "", resource, caller) {}
  /// Leaves the other array empty.
  Array(Array&& other) noexcept
      : label_(std::move(other.label_)),
        block_(std::move(other.block_)),
        view_(std::exchange(other.view_, {})) {}
  /// Frees this array's memory, and leaves the other empty.
  Array& operator=(Array&& other) noexcept {
    label_ = std::exchange(other.label_, {});
    block_ = std::move(other.block_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }
  /// \cond
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Array(const BoxOfRank<Rank>&, Number, detail::AnArrayTakesALabelSoFillItAfterwards = {}) =
      GPURT_DETAIL_DELETE("gpurt: an Array takes a label, and no first value; fill() it");
  template <class... Extents,
            std::enable_if_t<sizeof...(Extents) != 0 && (std::is_integral_v<Extents> && ...),
                             detail::AnArrayTakesABoxAndNotItsExtents*> = nullptr>
  explicit Array(Extents...) =
      GPURT_DETAIL_DELETE("gpurt: an Array takes a box, as in Box2{{0, nx}, {0, ny}}");
  Array(const Array&, detail::AnArrayCannotBeCopiedSoCaptureItsView = {}) =
      GPURT_DETAIL_DELETE("gpurt: an Array cannot be copied; capture its view(), or move it");
  /// \endcond

  /// The array's index bounds.
  BoxOfRank<Rank> box() const noexcept { return view_.box(); }
  /// The number of elements.
  std::size_t size() const noexcept { return view_.size(); }
  /// The number of indices on one axis.
  __attribute__((always_inline)) std::int64_t extent(int axis) const { return view_.extent(axis); }
  /// The first element's address, in the resource's memory.
  T* data() noexcept { return view_.data(); }
  /// The first element's address, read-only.
  const T* data() const noexcept { return view_.data(); }
  /// The array's name in messages, or "".
  const std::string& label() const noexcept { return label_; }
  /// The resource that allocated the memory.
  MemoryResource& resource() const noexcept { return block_.resource(); }

  /// A non-owning view of the array, for functors to capture. Calling it on a temporary does not compile.
  View<T, Rank> view() & noexcept { return view_; }
  /// A read-only, non-owning view of the array.
  View<const T, Rank> view() const& noexcept { return view_; }
  /// Converts to view().
  operator View<T, Rank>() & noexcept { return view_; }
  /// Converts to the read-only view().
  operator View<const T, Rank>() const& noexcept { return view_; }
  /// A subview over `inner`. See View::part().
  View<T, Rank> part(const BoxOfRank<Rank>& inner, detail::Caller caller = {}) & {
    return view().part(inner, caller);
  }
  /// A read-only subview over `inner`. See View::part().
  View<const T, Rank> part(const BoxOfRank<Rank>& inner, detail::Caller caller = {}) const& {
    return view().part(inner, caller);
  }
  /// A view with `axis` fixed at `index`. See View::slice().
  auto slice(int axis, std::int64_t index, detail::Caller caller = {}) & {
    return view().slice(axis, index, caller);
  }
  /// A read-only view with `axis` fixed at `index`. See View::slice().
  auto slice(int axis, std::int64_t index, detail::Caller caller = {}) const& {
    return view().slice(axis, index, caller);
  }
  /// \cond
  void view(detail::ATemporaryArrayGivesNoViewSoNameIt = {}) const&& =
      GPURT_DETAIL_DELETE("gpurt: a view would outlive a temporary Array; keep the array in a variable");
  operator View<const T, Rank>() const&& =
      GPURT_DETAIL_DELETE("gpurt: a view would outlive a temporary Array; keep the array in a variable");
  void part(const BoxOfRank<Rank>&, detail::ATemporaryArrayGivesNoViewSoNameIt = {}) const&& =
      GPURT_DETAIL_DELETE("gpurt: a view would outlive a temporary Array; keep the array in a variable");
  void slice(int, std::int64_t, detail::ATemporaryArrayGivesNoViewSoNameIt = {}) const&& =
      GPURT_DETAIL_DELETE("gpurt: a view would outlive a temporary Array; keep the array in a variable");
  /// \endcond

  /// Accesses an element from host code. Calls the failure handler unless the array is in host-accessible
  /// memory, as a mirror() is by default.
  template <class... Indices>
  __attribute__((always_inline)) T& operator()(Indices... indices) {
    if (!resource().isHostAccessible()) refuseHostAccess();
    return view_(indices...);
  }
  /// Reads an element from host code. The array must be in host-accessible memory.
  template <class... Indices>
  __attribute__((always_inline)) const T& operator()(Indices... indices) const {
    if (!resource().isHostAccessible()) refuseHostAccess();
    return view_(indices...);
  }

  /// Sets every element, as gpurt::fill() does.
  void fill(const T& value, gpurt_stream* stream = nullptr, detail::Caller caller = {}) {
    gpurt::fill(view_, value, stream, caller);
  }

  /// Overwrites the array from a vector of the same size, as copy() does.
  template <class Allocator>
  void upload(const std::vector<T, Allocator>& source, gpurt_stream* stream = nullptr,
              detail::Caller caller = {}) {
    if constexpr (detail::checkNotPacked<T>()) detail::copyAs("Array::upload", *this, source, stream, caller);
  }
  /// Copies the array to a vector of the same size, as copy() does.
  template <class Allocator>
  void download(std::vector<T, Allocator>& target, gpurt_stream* stream = nullptr,
                detail::Caller caller = {}) const {
    if constexpr (detail::checkNotPacked<T>())
      detail::copyAs("Array::download", target, *this, stream, caller);
  }
  /// Copies the elements to a new vector. Blocks.
  std::vector<T> download(detail::Caller caller = {}) const {
    std::vector<T> values(size());
    download(values, nullptr, caller);
    return values;
  }

  /// Returns a deep copy with the same box and label, by default in pageable host memory. The two are not
  /// kept in sync: update either from the other with copy().
  Array mirror(MemoryResource& where = hostMemoryResource(), detail::Caller caller = {}) const {
    Array other(box(), label_, where, caller);
    detail::copyAs("Array::mirror", other, *this, nullptr, caller);
    return other;
  }

  /// Reallocates the array over `newBox`, which invalidates its views. Points in both boxes keep their
  /// values, and new ones are uninitialized. On failure the array is unchanged.
  void resize(const BoxOfRank<Rank>& newBox, detail::Caller caller = {}) {
    replaceBy(Array(newBox, label_, resource(), caller), caller);
  }
  /// Like resize() without a value, but sets the new points to `value`.
  void resize(const BoxOfRank<Rank>& newBox, const T& value, detail::Caller caller = {}) {
    Array resized(newBox, label_, resource(), caller);
    resized.fill(value, nullptr, caller);
    replaceBy(std::move(resized), caller);
  }

 private:
  void replaceBy(Array resized, detail::Caller caller) {
    const BoxOfRank<Rank> both = intersect(box(), resized.box());
    const View<T, Rank> kept = resized.part(both);
    detail::copyAs("Array::resize", kept, part(both), nullptr, caller);
    *this = std::move(resized);
  }

  [[noreturn]] __attribute__((cold)) void refuseHostAccess() const {
    gpurt_abi_fail(
        gpurt_abi_set_error(
            GPURT_ERROR_INVALID_VALUE,
            "the array \"%s\" is in device memory; index its mirror() on the host, and its view() in a loop",
            label_.c_str()),
        "indexing an Array", nullptr, 0);
  }

  std::string label_;
  detail::Block block_;
  View<T, Rank> view_;
};

}  // namespace gpurt
