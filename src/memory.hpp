// Allocation of every kind of memory, through the table and the cache.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <vector>

#include "allocation_table.hpp"
#include "block_cache.hpp"
#include "streams.hpp"

namespace gpurt::core {

void* allocate(MemoryKind kind, std::size_t bytes, std::size_t alignment = BaseAlignment);
// Waits for whatever may still use the memory. Refuses a pointer of any other kind than those accepted.
void release(void* pointer, std::initializer_list<MemoryKind> accepted);
// For gpurt's own use, inside a DeviceScope for `device`. It leaves the thread's choice of device alone.
void* allocateMapped(int device, std::size_t bytes);
// For page-locked memory that the caller knows no device is using.
void releaseIdle(void* pointer);

// Mapped memory for one call, whose device work must have finished by the end of the scope.
class MappedScratch {
 public:
  MappedScratch(int device, std::size_t bytes) : data_(static_cast<char*>(allocateMapped(device, bytes))) {}
  ~MappedScratch() {
    attempt([&] { releaseIdle(data_); });
  }
  MappedScratch(const MappedScratch&) = delete;
  MappedScratch& operator=(const MappedScratch&) = delete;

  char* data() const noexcept { return data_; }

 private:
  char* data_;
};

void* allocateInOrder(const Stream& stream, std::size_t bytes);
void releaseInOrder(const Stream& stream, void* pointer);

// Makes a plain free of that memory wait for every device, and not only for its own.
void noteUseByOtherDevice(const void* address);

void pinInPlace(void* pointer, std::size_t bytes);

// The allocation that holds `address`, also if it is freed and cached.
std::optional<Allocation> findAllocation(const void* address);

std::vector<Allocation> liveAllocations();
void labelAllocation(const void* address, const char* label);

// What `address` is, if a loop is known not to reach it; otherwise "".
std::string whyLoopsCannotReach(Backend& backend, const void* address);

FreeTicket lastFreeTicket() noexcept;
// Call after waiting for `stream`, or for EveryStream of the device, with the ticket from before the wait.
void settleFrees(int device, std::uintptr_t stream, FreeTicket ticket);

gpurt_mem_cache_stats cacheStats();
std::size_t pinnedCacheLimit();
bool cacheExceedsLimit(int device);
void setCacheLimit(std::size_t bytes);
void trimCache();

}  // namespace gpurt::core
