/// \file
/// An array that owns its memory.
#pragma once

#include <cstddef>
#include <gpurt/detail/block.hpp>
#include <gpurt/pod_span.hpp>
#include <type_traits>
#include <vector>

namespace gpurt {

/// \cond
namespace detail {
struct OrderAccess;
// Compilers that show no reason for a deleted function do show its parameters.
struct ABufferCannotBeCopiedSoCaptureItsSpan {};

// A literal 0, as in std::vector's (count, value), must not pass for a null label.
template <class Text>
using IfText = std::enable_if_t<std::is_convertible_v<const Text&, const char*>, int>;

// For the elements of vectors.
template <class... Elements>
constexpr bool checkNotPacked() {
  constexpr bool HasBool = (std::is_same_v<Elements, bool> || ...);
  static_assert(!HasBool, "gpurt: std::vector<bool> packs its bits; use std::uint8_t elements");
  return !HasBool;
}
}  // namespace detail
/// \endcond

/// An owning, move-only, one-dimensional array in any kind of memory. Functors capture its span() or data().
/// Copies without a stream are synchronous. With a stream, the host array must stay valid until the copy has
/// run. Destroying a buffer synchronizes the device. Only the const members are thread-safe.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "gpurt: a Buffer's element type must be trivially copyable and not const; use plain values");

 public:
  /// An empty buffer.
  Buffer() : Buffer(0) {}
  /// Allocates `count` uninitialized elements. `resource` must outlive the buffer.
  explicit Buffer(std::size_t count, MemoryResource& resource = memoryResource(), detail::Caller caller = {})
      : block_(resource, detail::bytesOf(count, sizeof(T)), alignof(T), caller) {
    gpurt_abi_describe_array(block_.data(), sizeof(T), 0, nullptr, nullptr);
  }
  /// Allocates a buffer and uploads `values` to it.
  template <class Allocator>
  explicit Buffer(const std::vector<T, Allocator>& values, MemoryResource& resource = memoryResource(),
                  detail::Caller caller = {})
      : Buffer(values.size(), resource, caller) {
    upload(values, nullptr, caller);
  }
  /// Allocates `count` uninitialized elements. `name` is the buffer's label in messages.
  template <class Text, detail::IfText<Text> = 0>
  explicit Buffer(std::size_t count, const Text& name, MemoryResource& resource = memoryResource(),
                  detail::Caller caller = {})
      : Buffer(count, resource, caller) {
    setLabel(name);
  }
  /// Allocates a buffer and uploads `values` to it. `name` is the buffer's label in messages.
  template <class Allocator, class Text, detail::IfText<Text> = 0>
  explicit Buffer(const std::vector<T, Allocator>& values, const Text& name,
                  MemoryResource& resource = memoryResource(), detail::Caller caller = {})
      : Buffer(values, resource, caller) {
    setLabel(name);
  }
  /// Leaves the other buffer empty.
  Buffer(Buffer&&) noexcept = default;
  /// Frees this buffer's memory, and leaves the other empty.
  Buffer& operator=(Buffer&&) noexcept = default;
  /// \cond
  Buffer(const Buffer&, detail::ABufferCannotBeCopiedSoCaptureItsSpan = {}) =
      GPURT_DETAIL_DELETE("gpurt: a Buffer cannot be copied; capture its span() or data(), or move it");
  /// \endcond

  /// Overwrites the buffer from an array of the same size.
  void upload(const T* source, std::size_t count, gpurt_stream* stream = nullptr,
              detail::Caller caller = {}) {
    copy(data(), source, count, stream, "Buffer::upload", caller);
  }
  /// Overwrites the buffer from a vector of the same size.
  template <class Allocator>
  void upload(const std::vector<T, Allocator>& source, gpurt_stream* stream = nullptr,
              detail::Caller caller = {}) {
    if constexpr (detail::checkNotPacked<T>()) upload(source.data(), source.size(), stream, caller);
  }
  /// Copies the buffer to an array of the same size.
  void download(T* target, std::size_t count, gpurt_stream* stream = nullptr,
                detail::Caller caller = {}) const {
    copy(target, data(), count, stream, "Buffer::download", caller);
  }
  /// Copies the buffer to a vector of the same size.
  template <class Allocator>
  void download(std::vector<T, Allocator>& target, gpurt_stream* stream = nullptr,
                detail::Caller caller = {}) const {
    if constexpr (detail::checkNotPacked<T>()) download(target.data(), target.size(), stream, caller);
  }
  /// Copies the elements to a new vector. Blocks.
  std::vector<T> download(detail::Caller caller = {}) const {
    static_assert(std::is_default_constructible_v<T>,
                  "gpurt: download() needs a default constructor; pass it a vector of the right size");
    if constexpr (std::is_default_constructible_v<T>) {
      std::vector<T> values(size());
      download(values, nullptr, caller);
      return values;
    } else {
      return {};
    }
  }

  /// Copies `count` elements from `source` into the buffer, starting at index `first`.
  void uploadPart(std::size_t first, const T* source, std::size_t count, gpurt_stream* stream = nullptr,
                  detail::Caller caller = {}) {
    constexpr const char* Call = "Buffer::uploadPart";
    transfer(partAt(first, count, Call, caller), source, count, stream, Call, caller);
  }
  /// Copies `count` elements of the buffer, starting at index `first`, to `target`.
  void downloadPart(std::size_t first, T* target, std::size_t count, gpurt_stream* stream = nullptr,
                    detail::Caller caller = {}) const {
    constexpr const char* Call = "Buffer::downloadPart";
    transfer(target, partAt(first, count, Call, caller), count, stream, Call, caller);
  }
  /// Copies `count` elements of `source`, starting at index `sourceFirst`, into this buffer, starting at
  /// index `first`. `source` may be this buffer, if the two ranges do not overlap.
  void copyPart(std::size_t first, const Buffer& source, std::size_t sourceFirst, std::size_t count,
                gpurt_stream* stream = nullptr, detail::Caller caller = {}) {
    constexpr const char* Call = "Buffer::copyPart";
    transfer(partAt(first, count, Call, caller), source.partAt(sourceFirst, count, Call, caller), count,
             stream, Call, caller);
  }

  /// Sets every element to `value`. Blocks unless given a stream, and even then in the cases that
  /// gpurt::fill() lists.
  void fill(const T& value, gpurt_stream* stream = nullptr, detail::Caller caller = {}) {
    fillFrom(0, value, stream, "Buffer::fill", caller);
  }

  /// Reallocates the buffer with `count` elements, which invalidates its spans and pointers. The first
  /// elements keep their values, and new ones are uninitialized. On failure the buffer is unchanged.
  void resize(std::size_t count, detail::Caller caller = {}) {
    if (count != size()) *this = resized(count, caller);
  }
  /// Like resize() without a value, but sets the new elements to `value`.
  void resize(std::size_t count, const T& value, detail::Caller caller = {}) {
    if (count <= size()) return resize(count, caller);
    Buffer larger = resized(count, caller);
    larger.fillFrom(size(), value, nullptr, "Buffer::resize", caller);
    *this = std::move(larger);
  }

  /// Sets the buffer's name in messages. Up to 45 bytes are copied. The label is stored in gpurt's record of
  /// the allocation, so neither an empty buffer nor one from the application's own allocator can have one.
  void setLabel(const char* name) noexcept { gpurt_abi_set_array_label(data(), block_.bytes(), name); }
  /// The buffer's label, or "". The string is valid until the buffer is resized, relabelled or destroyed.
  const char* label() const noexcept { return gpurt_abi_array_label(data()); }

  /// The first element's address, in the resource's memory.
  T* data() noexcept { return static_cast<T*>(block_.data()); }
  /// The first element's address, read-only.
  const T* data() const noexcept { return static_cast<const T*>(block_.data()); }
  /// The number of elements.
  std::size_t size() const noexcept { return block_.bytes() / sizeof(T); }
  /// The resource that allocated the memory.
  MemoryResource& resource() const noexcept { return block_.resource(); }

  /// A non-owning span of the elements, valid until their memory is freed or reallocated. Calling it on a
  /// temporary does not compile.
  PODSpan<T> span() & noexcept { return {data(), size()}; }
  /// A read-only, non-owning span of the elements.
  PODSpan<const T> span() const& noexcept { return {data(), size()}; }
  /// Converts to span().
  operator PODSpan<T>() & noexcept { return span(); }
  /// Converts to the read-only span().
  operator PODSpan<const T>() const& noexcept { return span(); }
  /// \cond
  void span() const&& = delete;
  operator PODSpan<const T>() const&& = delete;
  /// \endcond

 private:
  friend struct detail::OrderAccess;

  void copy(T* to, const T* from, std::size_t count, gpurt_stream* stream, const char* call,
            detail::Caller caller) const {
    if (count != size()) {
      GPURT_DETAIL_REFUSE(call, caller,
                          "the buffer has %zu elements and the array %zu; give them the same size", size(),
                          count);
    }
    transfer(to, from, count, stream, call, caller);
  }

  static void transfer(T* to, const T* from, std::size_t count, gpurt_stream* stream, const char* call,
                       detail::Caller caller) {
    const std::size_t bytes = count * sizeof(T);
    detail::check(
        gpurt_abi_copy_rows(to, bytes, from, bytes, bytes, 1, stream, call, caller.file, caller.line), call,
        caller);
  }

  T* partAt(std::size_t first, std::size_t count, [[maybe_unused]] const char* call,
            detail::Caller caller) const {
    if (first > size() || count > size() - first) {
      GPURT_DETAIL_REFUSE(
          call, caller,
          "%zu elements from %zu run past the end of the buffer%s, which has %zu; copy fewer, or resize it",
          count, first, detail::quotedLabelAt(data()).text, size());
    }
    return static_cast<T*>(block_.data()) + first;
  }

  void fillFrom(std::size_t first, const T& value, gpurt_stream* stream, const char* call,
                detail::Caller caller) {
    const gpurt_view rest{
        data() + first, GPURT_TYPE_STRUCT, 1, sizeof(T), {}, {static_cast<int64_t>(size() - first)}, {1}};
    detail::check(
        gpurt_abi_fill_view(&rest, __builtin_addressof(value), stream, call, caller.file, caller.line), call,
        caller);
  }

  Buffer resized(std::size_t count, detail::Caller caller) const {
    Buffer other(count, label(), resource(), caller);
    transfer(other.data(), data(), count < size() ? count : size(), nullptr, "Buffer::resize", caller);
    return other;
  }

  detail::Block block_;
};

/// Copies the value at `address`, in any kind of memory, to the host and returns it. Blocks until earlier
/// work has finished; with a stream, it synchronizes that stream. Thread-safe.
template <class T>
T downloadValue(const T* address, gpurt_stream* stream = nullptr, detail::Caller caller = {}) {
  static_assert(
      std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>,
      "gpurt: downloadValue needs a trivially copyable type with a default constructor; use plain values");
  T value{};
  detail::check(gpurt_abi_copy_rows(__builtin_addressof(value), sizeof(T), address, sizeof(T), sizeof(T), 1,
                                    stream, "downloadValue", caller.file, caller.line),
                "downloadValue", caller);
  if (stream != nullptr) detail::check(gpurt_stream_synchronize(stream), "downloadValue", caller);
  return value;
}

/// \cond
namespace detail {

// Lets a function take spans and buffers alike.
template <class T>
PODSpan<T> loopSpan(PODSpan<T> span, const char* /*call*/, Caller /*caller*/) noexcept {
  return span;
}

template <class T>
PODSpan<const T> loopSpan(const Buffer<T>& buffer, [[maybe_unused]] const char* call, Caller caller) {
  if (!buffer.resource().isDeviceAccessible()) {
    GPURT_DETAIL_REFUSE(call, caller,
                        "the buffer is not device-accessible; allocate it from memoryResource()");
  }
  return buffer.span();
}

template <class T>
PODSpan<T> loopSpan(Buffer<T>& buffer, const char* call, Caller caller) {
  loopSpan(static_cast<const Buffer<T>&>(buffer), call, caller);
  return buffer.span();
}

template <class T, class Allocator>
PODSpan<T> loopSpan(const std::vector<T, Allocator>& /*vector*/, const char* /*call*/, Caller /*caller*/) {
  static_assert(sizeof(T) == 0, "gpurt: a GPU cannot reach a std::vector; copy it into a Buffer");
  return {};
}

// For an Array or a View.
template <class Shaped, class = decltype(std::declval<Shaped&>().extent(0)),
          class T = std::remove_pointer_t<decltype(std::declval<Shaped&>().data())>>
PODSpan<T> loopSpan(Shaped& /*shaped*/, const char* /*call*/, Caller /*caller*/) {
  static_assert(sizeof(T) == 0,
                "gpurt: this call takes flat arrays; for one without gaps, pass PODSpan{a.data(), a.size()}");
  return {};
}

template <class Array>
using ElementOf =
    std::remove_pointer_t<decltype(loopSpan(std::declval<Array&>(), "", std::declval<Caller>()).data())>;

}  // namespace detail
/// \endcond

}  // namespace gpurt
