// Device memory that is allocated and freed inside a batch. Only the batch's own work can have used it, so
// neither needs a wait.
#pragma once

#include <cstddef>
#include <vector>

#include "queue/stream.hpp"

namespace gpurt::core {

class Temporaries {
 public:
  // A block that the held work has finished with, or null.
  void* reuse(std::size_t bytes);
  void* allocate(const Stream& stream, std::size_t bytes);
  // Ends the block's life as a temporary, and tells whether it was one.
  bool forget(const void* pointer) noexcept;
  // Work outside the batch may use them from now on.
  void forgetAll() noexcept { live_.clear(); }

  // Frees a block that held work still uses.
  void retire(void* pointer);
  std::size_t retiredBytes() const noexcept { return retiredBytes_; }
  // Once that work has been queued.
  void releaseRetired(const Stream& stream) noexcept;

 private:
  struct Retired {
    void* pointer;
    std::size_t capacity;
  };

  void remember(void* pointer);

  std::vector<const void*> live_;
  std::vector<Retired> retired_;
  std::size_t retiredBytes_ = 0;
};

}  // namespace gpurt::core
