// A stand-in for libamdhip64 with two devices, which the real HIP back end opens like the real one. It holds
// queued work for as long as the rules allow, and refuses what AMD's runtime refuses. Where CUDA or another
// version of HIP is stricter in a way that gpurt must heed anyway, so is it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace fake {

constexpr std::size_t DeviceBytes = std::size_t{256} << 20;

// The version of HIP that it acts, as 604 for 6.4. That is FAKE_HIP_VERSION, or else the one of its headers.
int version();
// For devices whose properties have not been read yet. They are gfx90a:sramecc+:xnack- otherwise.
void setArchitecture(const std::string& name);
// Whether the device knows a registered array by the host's address. At first it does not.
void registerInPlace(bool inPlace);

// What hipLaunchKernel and a graph's node take as a function. It has one argument.
struct Kernel {
  std::size_t argumentBytes;
  // Gives 0, or the status of a fault.
  int (*run)(const void* argument, unsigned blocks);
};

// The kernel as a module's function, on the current device.
void* functionOf(const Kernel* stub);

// Chooses the order in which independent streams' work runs.
void seedOrder(unsigned seed);
// Stands for a kernel. `work` must not call HIP.
void launch(void* stream, std::function<void()> work);
// Stands for a kernel that faults: once it has run, every call gives `status`. Before HIP 7 the real
// runtime aborts instead.
void launchFault(void* stream, int status);
// Pieces of work that have not run yet.
std::size_t heldWork();

// In between, the stream's work is recorded instead of queued. A capture that a call has spoiled is empty.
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
// Calls in which HIP would have read a stream that it had freed.
int destroyedStreamReads();
// Loaded modules whose image has been freed.
std::size_t modulesWithoutImage();
// Whether the host sees a kernel's stores to this pinned memory while the kernel runs.
bool isCoherent(const void* address);
int waitsFor(int device);
int deviceOf(const void* block);
// The ROCTX ranges so far, as "(name)".
std::string ranges();
void addToRanges(const std::string& text);

}  // namespace fake
