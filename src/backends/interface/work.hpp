#pragma once

#include <gpurt/abi.h>

#include <cstddef>
#include <cstdint>

#include "backends/interface/memory.hpp"

namespace gpurt::core {

// A valid loop that is not empty, and what the runtime has prepared for it.
struct Loop {
  const gpurt_abi_loop* described;
  // Where its result goes, in memory that the device reaches.
  void* result = nullptr;
  // A zero that host and device both reach, for a back end that can signal the loop's end through it.
  std::uint32_t* flag = nullptr;
  // Events to record just before and after the loop, if it is being timed.
  void* startEvent = nullptr;
  void* stopEvent = nullptr;
  std::uint32_t variant = 0;
};

class LaunchHolder;

// Where one run of a loop takes place.
struct LoopTarget {
  void* stream;
  int device;
  // Whether the back end should wait for the loop, in the quickest way that it has.
  bool waits;
  // What gpurt_abi_launch::scratch_owner must be.
  void* scratchOwner;
  // It would wait, but for a batch.
  bool skipsWait = false;
  // On a GPU, these take the kernels if they are set.
  LaunchHolder* holder = nullptr;
  std::uint64_t trail = 0;
  // On a GPU, the profile's events to record just before and after the kernels.
  void* startEvent = nullptr;
  void* stopEvent = nullptr;
};

enum class Progress {
  Queued,
  // All that the work and its predecessors wrote has arrived, but the vendor may not yet count it as done.
  Signalled,
  Finished
};

struct Rows {
  static Rows flat(void* dst, const void* src, std::size_t bytes) noexcept {
    return {dst, bytes, src, bytes, bytes, 1};
  }

  void* dst;
  std::size_t dstPitch;
  const void* src;
  std::size_t srcPitch;
  std::size_t width;
  std::size_t count;
};

struct Fill {
  void* dst;
  std::size_t bytes;
  unsigned char value;
  MemoryKind kind;
};

struct Prefetch {
  const void* pointer;
  std::size_t bytes;
  int device;
};

// What a back end can queue on a native stream of the current device.
class Work {
 public:
  virtual Progress runLoop(const Loop& loop, const LoopTarget& target) = 0;
  virtual void copy(const Rows& rows, void* stream) = 0;
  virtual void fill(const Fill& fill, void* stream) = 0;
  virtual void prefetch(const Prefetch& prefetch, void* stream) = 0;

  // Whether it can run a loop that was compiled for another back end.
  virtual bool runsAnyCompilersLoops() const noexcept = 0;
  // Whether a loop's variants run differently, and so are worth timing.
  virtual bool usesLaunchSettings() const noexcept = 0;

 protected:
  ~Work() = default;
};

}  // namespace gpurt::core
