// Allocation of every kind of memory, through the table and the cache.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "backends/backend.hpp"

namespace gpurt::core {

void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment = BaseAlignment);
// Waits for whatever may still use the memory, unless it is a batch's temporary. Refuses a pointer of any
// other kind than those accepted.
void release(void* pointer, std::initializer_list<MemoryKind> accepted);
// For gpurt's own use. It leaves the thread's choice of device alone.
void* allocateMapped(int device, std::size_t bytes);
// For memory of gpurt's own that the caller knows no device is using.
void releaseUnused(void* pointer);

void pinInPlace(void* pointer, std::size_t bytes);

// Mapped memory for one call, whose device work must have finished by the end of the scope.
class MappedScratch {
 public:
  MappedScratch(int device, std::size_t bytes) : data_(static_cast<char*>(allocateMapped(device, bytes))) {}
  ~MappedScratch() {
    attempt([&] { releaseUnused(data_); });
  }
  MappedScratch(const MappedScratch&) = delete;
  MappedScratch& operator=(const MappedScratch&) = delete;

  char* data() const noexcept { return data_; }

 private:
  char* data_;
};

}  // namespace gpurt::core
