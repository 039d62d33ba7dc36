/// \file
/// An arena whose contents refer to each other by offset, so that they move to a GPU in one copy.
#pragma once

#include <cstddef>
#include <gpurt/detail/block.hpp>
#include <utility>

namespace gpurt {

/// \cond
namespace detail {
// Compilers that show no reason for a deleted function do show its parameters.
struct APoolCannotBeCopiedSoCaptureItsBase {};
}  // namespace detail
/// \endcond

/// A move-only arena allocator that owns one block of memory. Only its const members are thread-safe.
/// Growing, mirroring and destroying it synchronize the device, unless only pageable host memory is involved.
class Pool {
 public:
  /// An empty pool with room for `initialBytes`. `resource` must outlive it.
  explicit Pool(MemoryResource& resource, std::size_t initialBytes = 0, detail::Caller caller = {})
      : block_(resource, initialBytes, 1, caller) {}
  /// Leaves `other` empty and not frozen.
  Pool(Pool&& other) noexcept
      : block_(std::move(other.block_)),
        used_(std::exchange(other.used_, 0)),
        frozen_(std::exchange(other.frozen_, false)) {}
  /// Frees this pool's block, and leaves `other` empty and not frozen.
  Pool& operator=(Pool&& other) noexcept {
    block_ = std::move(other.block_);
    used_ = std::exchange(other.used_, 0);
    frozen_ = std::exchange(other.frozen_, false);
    return *this;
  }
  /// \cond
  Pool(const Pool&, detail::APoolCannotBeCopiedSoCaptureItsBase = {}) = GPURT_DETAIL_DELETE(
      "gpurt: a Pool cannot be copied; capture its base() or a rebasedView(), or mirror it");
  /// \endcond

  /// Reserves `count` uninitialized elements and returns their offset in bytes. The block may be reallocated,
  /// with its contents, so call base() again afterwards.
  std::size_t reserve(std::size_t count, std::size_t elementSize, std::size_t alignment,
                      detail::Caller caller = {}) {
    if (frozen_)
      GPURT_DETAIL_REFUSE("Pool::reserve", caller, "the pool is frozen; reserve everything before freeze()");
    if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
      GPURT_DETAIL_REFUSE("Pool::reserve", caller, "the alignment is %zu; it must be a power of two",
                          alignment);
    }
    const std::size_t offset = (used_ + alignment - 1) & ~(alignment - 1);
    const std::size_t bytes = detail::bytesOf(count, elementSize);
    if (bytes >= SIZE_MAX - offset) {
      GPURT_DETAIL_REFUSE("Pool::reserve", caller, "%zu elements of %zu bytes overflow the pool's size",
                          count, elementSize);
    }
    const std::size_t end = offset + bytes;
    if (end > block_.bytes() || alignment > block_.alignment()) {
      const std::size_t grown = end > block_.bytes() ? 2 * block_.bytes() : block_.bytes();
      block_ = copyTo(resource(), end > grown ? end : grown, alignment, "Pool::reserve", caller);
    }
    used_ = end;
    return offset;
  }

  /// Forbids further reservations, so that the block stays where it is. Writes are still allowed.
  void freeze() noexcept { frozen_ = true; }

  /// Returns a frozen copy of a frozen pool, allocated from `resource`. Offsets into the original are valid
  /// in the copy.
  static Pool mirror(const Pool& frozenPool, MemoryResource& resource, detail::Caller caller = {}) {
    if (!frozenPool.frozen_)
      GPURT_DETAIL_REFUSE("Pool::mirror", caller, "the pool is not frozen; call freeze() first");
    Pool copy(resource);
    copy.block_ = frozenPool.copyTo(resource, frozenPool.used_, 1, "Pool::mirror", caller);
    copy.used_ = frozenPool.used_;
    copy.frozen_ = true;
    return copy;
  }

  /// The start of the block, or null if the pool has none yet.
  void* base() const noexcept { return block_.data(); }
  /// The offset at which the last reservation ends.
  std::size_t usedBytes() const noexcept { return used_; }
  /// The size of the block.
  std::size_t capacityBytes() const noexcept { return block_.bytes(); }
  /// Whether freeze() was called.
  bool isFrozen() const noexcept { return frozen_; }
  /// The resource that allocates the block.
  MemoryResource& resource() const noexcept { return block_.resource(); }

 private:
  detail::Block copyTo(MemoryResource& target, std::size_t capacity, std::size_t alignment, const char* call,
                       detail::Caller caller) const {
    detail::Block copy(target, capacity, alignment > block_.alignment() ? alignment : block_.alignment(),
                       caller);
    if (used_ == 0) return copy;
    if (!resource().isDeviceAccessible() && !target.isDeviceAccessible()) {
      detail::check(gpurt_abi_store(copy.data(), base(), used_), call, caller);
    } else {
      detail::check(gpurt_memcpy(copy.data(), base(), used_, GPURT_MEMCPY_DEFAULT), call, caller);
    }
    return copy;
  }

  detail::Block block_;
  std::size_t used_ = 0;
  bool frozen_ = false;
};

}  // namespace gpurt
