// A stand-in for libamdhip64 with two devices, which the real HIP back end opens like the real one. It holds
// queued work for as long as the rules allow.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace fake {

constexpr std::size_t DeviceBytes = std::size_t{256} << 20;

// What hipLaunchKernel and a graph's node take as a function. It has one argument.
struct Kernel {
  std::size_t argumentBytes;
  // Gives 0, or the status of a fault.
  int (*run)(const void* argument, unsigned blocks);
};

// Chooses the order in which independent streams' work runs.
void seedOrder(unsigned seed);
// Stands for a kernel. `work` must not call HIP.
void launch(void* stream, std::function<void()> work);
// Stands for a kernel that faults: once it has run, every call gives `status`.
void launchFault(void* stream, int status);
// Pieces of work that have not run yet.
std::size_t heldWork();

// In between, the stream's work is recorded instead of queued.
void beginCapture(void* stream);
std::vector<std::function<void()>> endCapture(void* stream);

// Makes the call with this number, counted from 1 from now, give `status`. 0 makes none fail.
void failCall(long number, int status);
long callsLeftUntilFailure();
// Makes every call of this function give `status`. An empty name makes none fail.
void failEvery(const std::string& name, int status);
// The name of the call that was made to fail, or "".
std::string failedCall();
// How often this function has been called.
int callsOf(const std::string& name);
// Blocks, streams, events and pinned arrays that exist.
std::size_t liveObjects();
// Nodes of the graphs that can be launched.
std::size_t liveGraphNodes();
// Calls that used an object while another device was current.
int wrongDeviceCalls();
int waitsFor(int device);
int deviceOf(const void* block);
// The ROCTX ranges so far, as "(name)".
std::string ranges();
void addToRanges(const std::string& text);

}  // namespace fake
