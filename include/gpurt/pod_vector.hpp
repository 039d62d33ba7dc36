/// \file
/// An array inside a Pool.
#pragma once

#include <cstddef>
#include <gpurt/pod_span.hpp>
#include <gpurt/pool.hpp>
#include <type_traits>

namespace gpurt {

/// A non-owning array in a Pool, stored as an offset, a size and a capacity. It holds no pointer, so it can
/// itself be stored in a pool, and is valid in every Pool::mirror(). The `base` argument of its members is
/// always the pool's Pool::base(). A failed check calls the failure handler, or on a GPU aborts the kernel.
/// Only the const members are thread-safe.
template <class T>
class PODVector {
 public:
  /// Reserves room for `capacity` elements in `pool`, and sets the size to 0. The pool's block may move.
  void reserveFrom(Pool& pool, std::size_t capacity, detail::Caller caller = {}) {
    static_assert(
        std::is_trivially_copyable_v<T>,
        "gpurt: a PODVector's element type must be trivially copyable; use plain values and PODVectors");
    // This vector may lie in the pool, and move with it.
    const std::size_t place = reinterpret_cast<uintptr_t>(this) - reinterpret_cast<uintptr_t>(pool.base());
    const bool inPool = place < pool.usedBytes();
    const std::size_t offset = pool.reserve(capacity, sizeof(T), alignof(T), caller);
    PODVector& self = inPool ? *reinterpret_cast<PODVector*>(static_cast<char*>(pool.base()) + place) : *this;
    self.offset_ = offset;
    self.size_ = 0;
    self.capacity_ = capacity;
  }

  /// Sets the size, which must not exceed the capacity. Does not initialize any element.
  GPURT_HOST_DEVICE void resize(std::size_t count, detail::Caller caller = {}) {
    requireRoom(count, "PODVector::resize", caller);
    size_ = count;
  }

  /// Replaces the contents with `count` elements from host memory. The pool may be in any kind of memory.
  /// Blocks until the copy has finished.
  void assign(void* base, const T* source, std::size_t count, detail::Caller caller = {}) {
    requireRoom(count, "PODVector::assign", caller);
    if (count != 0)
      detail::check(gpurt_abi_store(data(base), source, count * sizeof(T)), "PODVector::assign", caller);
    size_ = count;
  }

  /// Appends an element, which must fit in the capacity. The pool's memory must be accessible to the calling
  /// code.
  GPURT_HOST_DEVICE void push_back(void* base, const T& value, detail::Caller caller = {}) {
    requireRoom(size_ + 1, "PODVector::push_back", caller);
    data(base)[size_++] = value;
  }

  /// The number of elements.
  GPURT_HOST_DEVICE std::size_t size() const noexcept { return size_; }
  /// The number of elements that fit in the reserved room.
  GPURT_HOST_DEVICE std::size_t capacity() const noexcept { return capacity_; }
  /// The offset of the first element from the pool's base, in bytes.
  GPURT_HOST_DEVICE std::size_t offset() const noexcept { return offset_; }

  /// The first element's address.
  GPURT_HOST_DEVICE T* data(void* base) const noexcept {
    return reinterpret_cast<T*>(static_cast<char*>(base) + offset_);
  }
  /// The first element's address, read-only.
  GPURT_HOST_DEVICE const T* data(const void* base) const noexcept { return data(const_cast<void*>(base)); }

  /// Element `index`, which is checked against the size.
  GPURT_HOST_DEVICE T& at(void* base, std::size_t index, detail::Caller caller = {}) const {
    if (index >= size_)
      GPURT_DETAIL_REFUSE("PODVector::at", caller, "the index is %zu and the size %zu", index, size());
    return data(base)[index];
  }
  /// Element `index`, read-only, which is checked against the size.
  GPURT_HOST_DEVICE const T& at(const void* base, std::size_t index, detail::Caller caller = {}) const {
    return at(const_cast<void*>(base), index, caller);
  }

  /// The elements as a span, valid until the pool's block moves. rebasedView() is the checked form.
  GPURT_HOST_DEVICE PODSpan<T> bind(void* base) const noexcept { return {data(base), size_}; }
  /// The elements as a read-only span, valid until the pool's block moves.
  GPURT_HOST_DEVICE PODSpan<const T> bind(const void* base) const noexcept { return {data(base), size_}; }

 private:
  GPURT_HOST_DEVICE void requireRoom(std::size_t count, [[maybe_unused]] const char* call,
                                     detail::Caller caller) const {
    if (count > capacity_) {
      GPURT_DETAIL_REFUSE(call, caller,
                          "%zu elements exceed the capacity of %zu; reserve more with reserveFrom", count,
                          capacity());
    }
  }

  uint64_t offset_ = 0;
  uint64_t size_ = 0;
  uint64_t capacity_ = 0;
};

/// Returns a span of the elements of `vector` in `pool`. It checks that they lie inside the pool's used
/// bytes, and that a device-accessible pool is frozen, so that the span cannot dangle.
template <class T>
PODSpan<T> rebasedView(const Pool& pool, const PODVector<T>& vector, detail::Caller caller = {}) {
  if (pool.resource().isDeviceAccessible() && !pool.isFrozen()) {
    GPURT_DETAIL_REFUSE("rebasedView", caller,
                        "the pool is not frozen, so its block may still move; call freeze() first");
  }
  if (vector.offset() > pool.usedBytes() ||
      vector.size() > (pool.usedBytes() - vector.offset()) / sizeof(T)) {
    GPURT_DETAIL_REFUSE(
        "rebasedView", caller,
        "%zu elements from offset %zu end outside the pool's %zu used bytes; is the array of another pool?",
        vector.size(), vector.offset(), pool.usedBytes());
  }
  return vector.bind(pool.base());
}

/// \cond
template <class T>
void rebasedView(const Pool&& temporary, const PODVector<T>& vector) = delete;
/// \endcond

}  // namespace gpurt
