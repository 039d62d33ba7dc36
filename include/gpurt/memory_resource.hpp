/// \file
/// Allocators for Array, Buffer and Pool.
#pragma once

#include <cstddef>
#include <gpurt/detail/failure.hpp>

namespace gpurt {

class MemoryResource;

/// \cond
namespace detail {
inline gpurt_error release(const MemoryResource& resource, void* pointer, std::size_t bytes,
                           std::size_t alignment);
}
/// \endcond

/// An allocator of one kind of memory. gpurt's own resources are thread-safe and live as long as the process.
class MemoryResource {
 public:
  /// The alignment of every block that gpurt's own resources allocate.
  static constexpr std::size_t DefaultAlignment = 256;

  /// Adapts the application's allocator, without owning it. It must have `allocate`, `deallocate`,
  /// `isHostAccessible` and `isDeviceAccessible`, as this class does. Its `allocate` may throw or return
  /// null; its `deallocate` must not throw. The allocator must outlive the resource, and the resource must
  /// outlive everything allocated from it.
  template <class Allocator>
  explicit MemoryResource(Allocator& allocator)
      : abi_{sizeof abi_, allocator.isHostAccessible(), allocator.isDeviceAccessible(),
             &allocator,  allocateFrom<Allocator>,      deallocateTo<Allocator>,
             {}} {}
  MemoryResource(MemoryResource&) = delete;
  MemoryResource(const MemoryResource&) = delete;
  MemoryResource& operator=(const MemoryResource&) = delete;

  /// Allocates uninitialized memory, or returns null for zero bytes. `alignment` is any power of two. The
  /// caller frees the block with deallocate().
  void* allocate(std::size_t bytes, std::size_t alignment = DefaultAlignment,
                 detail::Caller caller = {}) const {
    void* pointer = nullptr;
    detail::check(abi_.allocate(abi_.context, &pointer, bytes, alignment), "MemoryResource::allocate",
                  caller);
    return pointer;
  }
  /// Frees a block. `bytes` and `alignment` must be those passed to allocate(). gpurt's own resources first
  /// synchronize the device if it may be using the block.
  void deallocate(void* pointer, std::size_t bytes, std::size_t alignment = DefaultAlignment,
                  detail::Caller caller = {}) const {
    detail::check(detail::release(*this, pointer, bytes, alignment), "MemoryResource::deallocate", caller);
  }
  /// Whether host code may read and write the memory.
  bool isHostAccessible() const noexcept { return abi_.host_accessible != 0; }
  /// Whether loops and kernels may read and write the memory.
  bool isDeviceAccessible() const noexcept { return abi_.device_accessible != 0; }

 private:
  friend gpurt_error detail::release(const MemoryResource&, void*, std::size_t, std::size_t);

  template <class Allocator>
  static gpurt_error allocateFrom(void* allocator, void** pointer, std::size_t bytes, std::size_t alignment) {
    if (bytes == 0) return GPURT_SUCCESS;
    *pointer = static_cast<Allocator*>(allocator)->allocate(bytes, alignment);
    if (*pointer != nullptr) return GPURT_SUCCESS;
    return gpurt_abi_set_error(GPURT_ERROR_OUT_OF_MEMORY,
                               "the application's resource gave null for %zu bytes", bytes);
  }

  template <class Allocator>
  static gpurt_error deallocateTo(void* allocator, void* pointer, std::size_t bytes, std::size_t alignment) {
    if (pointer == nullptr) return GPURT_SUCCESS;
    gpurt_abi_settle_batch();
    static_cast<Allocator*>(allocator)->deallocate(pointer, bytes, alignment);
    return GPURT_SUCCESS;
  }

  gpurt_abi_resource abi_;
};

/// \cond
namespace detail {

// Never calls the failure handler, so destructors can use it.
inline gpurt_error release(const MemoryResource& resource, void* pointer, std::size_t bytes,
                           std::size_t alignment) {
  // Only the application's resources have a context. Either they or their user may be from the headers
  // of 1.0, which know no batches, so both settle.
  if (resource.abi_.context != nullptr && pointer != nullptr) gpurt_abi_settle_batch();
  return resource.abi_.deallocate(resource.abi_.context, pointer, bytes, alignment);
}

// The C struct is the class's only member, so the two addresses are interchangeable.
inline MemoryResource& libraryResource(gpurt_abi_memory memory) noexcept {
  return *reinterpret_cast<MemoryResource*>(gpurt_abi_get_resource(memory));
}

}  // namespace detail
/// \endcond

/// Ordinary, pageable host memory. Using it does not select a back end.
inline MemoryResource& hostMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_HOST);
}
/// Memory on the allocating thread's device. Host code must not access it, even on the host back end.
inline MemoryResource& deviceMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_DEVICE);
}
/// Managed (unified) memory, which migrates between host and device.
inline MemoryResource& managedMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_MANAGED);
}
/// Pinned (page-locked) host memory, for fast copies that can overlap with other work.
inline MemoryResource& pinnedMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_PINNED);
}
/// Mapped (zero-copy) memory: pinned host memory that loops can access across the bus.
inline MemoryResource& mappedMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_MAPPED);
}
/// The default resource for a loop's data: device memory, which is emulated on the host back end.
inline MemoryResource& memoryResource() noexcept { return deviceMemoryResource(); }

}  // namespace gpurt
