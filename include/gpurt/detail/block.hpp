#pragma once

#include <cstddef>
#include <gpurt/memory_resource.hpp>
#include <utility>

namespace gpurt::detail {

// Owns one allocation of a resource. After a move it is empty, and keeps the resource.
class Block {
 public:
  Block(MemoryResource& resource, std::size_t bytes, std::size_t alignment, Caller caller)
      : resource_(&resource),
        alignment_(alignment > MemoryResource::DefaultAlignment ? alignment
                                                                : MemoryResource::DefaultAlignment),
        data_(resource.allocate(bytes, alignment_, caller)),
        bytes_(bytes) {}
  // Device memory on the stream's device, for the stream's later work.
  Block(gpurt_stream* stream, std::size_t bytes, const char* call, Caller caller)
      : resource_(&deviceMemoryResource()),
        alignment_(MemoryResource::DefaultAlignment),
        data_(nullptr),
        bytes_(bytes) {
    check(gpurt_mem_alloc_async(&data_, bytes, stream), call, caller);
  }
  Block(Block&& other) noexcept
      : resource_(other.resource_),
        alignment_(other.alignment_),
        data_(std::exchange(other.data_, nullptr)),
        bytes_(std::exchange(other.bytes_, 0)) {}
  Block& operator=(Block other) noexcept {
    std::swap(resource_, other.resource_);
    std::swap(alignment_, other.alignment_);
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Block() { release(*resource_, data_, bytes_, alignment_); }

  MemoryResource& resource() const noexcept { return *resource_; }
  std::size_t alignment() const noexcept { return alignment_; }
  void* data() const noexcept { return data_; }
  std::size_t bytes() const noexcept { return bytes_; }

 private:
  MemoryResource* resource_;
  std::size_t alignment_;
  void* data_;
  std::size_t bytes_;
};

}  // namespace gpurt::detail
