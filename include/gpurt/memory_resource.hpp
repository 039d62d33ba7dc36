/// \file
/// Sources of memory for Pool and Buffer.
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

/// A kind of memory. gpurt's own are thread-safe and last as long as the process.
class MemoryResource {
 public:
  /// The alignment of every block that gpurt's own resources give.
  static constexpr std::size_t DefaultAlignment = 256;

  /// Makes a resource of an object that has `allocate`, `deallocate`, `isHostAccessible` and
  /// `isDeviceAccessible` as this class does. Its `allocate` may throw or give null; its `deallocate` must
  /// not throw. The object must outlive the resource, and the resource everything allocated from it.
  template <class Allocator>
  explicit MemoryResource(Allocator& allocator)
      : abi_{sizeof abi_, allocator.isHostAccessible(), allocator.isDeviceAccessible(),
             &allocator,  allocateFrom<Allocator>,      deallocateTo<Allocator>,
             {}} {}
  MemoryResource(MemoryResource&) = delete;
  MemoryResource(const MemoryResource&) = delete;
  MemoryResource& operator=(const MemoryResource&) = delete;

  /// Gives uninitialized memory, or null for zero bytes. `alignment` is any power of two.
  void* allocate(std::size_t bytes, std::size_t alignment = DefaultAlignment,
                 detail::Caller caller = {}) const {
    void* pointer = nullptr;
    detail::check(abi_.allocate(abi_.context, &pointer, bytes, alignment), "MemoryResource::allocate",
                  caller);
    return pointer;
  }
  /// Frees a block, given the arguments that allocated it. Waits for the device if that may be using it.
  void deallocate(void* pointer, std::size_t bytes, std::size_t alignment = DefaultAlignment,
                  detail::Caller caller = {}) const {
    detail::check(detail::release(*this, pointer, bytes, alignment), "MemoryResource::deallocate", caller);
  }
  /// Whether host code may read and write the memory.
  bool isHostAccessible() const noexcept { return abi_.host_accessible != 0; }
  /// Whether loops may.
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

/// Ordinary host memory. Using it does not choose a back end.
inline MemoryResource& hostMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_HOST);
}
/// Memory on the allocating thread's device. Host code must not touch it, on any back end.
inline MemoryResource& deviceMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_DEVICE);
}
/// Memory that migrates between host and device.
inline MemoryResource& managedMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_MANAGED);
}
/// Page-locked host memory, for fast and overlapping copies.
inline MemoryResource& pinnedMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_PINNED);
}
/// Page-locked host memory that loops reach across the bus.
inline MemoryResource& mappedMemoryResource() noexcept {
  return detail::libraryResource(GPURT_ABI_MEMORY_MAPPED);
}
/// Where a loop's data belongs: device memory, emulated on the host back end.
inline MemoryResource& memoryResource() noexcept { return deviceMemoryResource(); }

}  // namespace gpurt
