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

  // Whether a block that has not been freed here may still be in use by the stream's earlier work.
  bool hasLentBusyBlock() const noexcept { return busyBlocks_ != 0; }
  void noteStreamFinished() noexcept;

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

  struct Live {
    const void* pointer;
    bool wasBusy;
  };

  void remember(void* pointer, bool wasBusy);

  std::vector<Live> live_;
  std::size_t busyBlocks_ = 0;
  std::vector<Retired> retired_;
  std::size_t retiredBytes_ = 0;
};

}  // namespace gpurt::core
