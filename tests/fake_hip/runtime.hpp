// What the parts of the stand-in share. Only `call` and `locked` lock; all else needs the lock.
#pragma once

#include <hip/hip_runtime_api.h>

#include <map>
#include <mutex>

#include "fake_hip.hpp"
#include "timeline.hpp"

namespace fake {

using Work = std::function<void()>;

constexpr int DeviceCount = 2;

enum class Kind { Pageable, Device, Managed, Pinned, Registered, Handle };

struct Object {
  int device;
  Kind kind;
  std::size_t bytes;
  unsigned flags = 0;              // of pinned memory
  std::shared_ptr<Queue> queue{};  // of a stream
  Point recorded{};                // of an event
};

struct State {
  std::mutex mutex;
  std::map<const void*, Object> objects;
  Timeline timeline;
  hipError_t fault = hipSuccess;
  int waits[DeviceCount] = {};
};

// Never destroyed, since gpurt calls in at exit.
extern State& state;
int& currentDevice();

template <class Body>
auto locked(const Body& body) {
  const std::lock_guard<std::mutex> lock(state.mutex);
  return body();
}

// Runs an entry point, unless it is to fail. The body throws the status with which it refuses.
hipError_t call(const char* name, const std::function<void()>& body);
inline void require(bool condition, hipError_t otherwise = hipErrorInvalidValue) {
  if (!condition) throw otherwise;
}
// For what the real runtime does not survive.
[[noreturn]] void crash(const char* reason);

// Objects.
void* create(Kind kind, std::size_t bytes = 1);
Object& use(const void* address);
void destroy(void* address);

// Memory, in memory.cpp.
std::size_t deviceBytesInUse();
int ownerOf(const void* address);
Work copying(void* dst, const void* src, std::size_t bytes);
Work filling(void* dst, int value, std::size_t bytes);

// Streams and captures, in streams.cpp.
std::shared_ptr<Queue> queueOf(void* stream);
// Queues the work, or adds it to the stream's capture.
Point add(void* stream, Work work);
void waitFor(const std::vector<Point>& goals);
// These end a capture and refuse. The first does not on a thread whose mode is relaxed.
void refuseInStrictCapture();
void refuseInAnyCapture();

// The work of a graph's kernel node, in kernels.cpp.
Work running(const hipKernelNodeParams& node);

}  // namespace fake
