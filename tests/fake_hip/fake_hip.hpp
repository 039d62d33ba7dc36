// A stand-in for libamdhip64 with two devices, which the real HIP back end opens like the real one.
#pragma once

#include <cstddef>
#include <string>

namespace fake {

constexpr std::size_t DeviceBytes = std::size_t{256} << 20;

// Makes the call with this number, counted from 1 from now, give `status`. 0 makes none fail.
void failCall(long number, int status);
long callsLeftUntilFailure();
// The name of the call that was made to fail, or "".
std::string failedCall();
// Blocks, streams, events and pinned arrays that exist.
std::size_t liveObjects();
// Calls that used an object while another device was current.
int wrongDeviceCalls();
int waitsFor(int device);
int deviceOf(const void* block);
// The ROCTX ranges so far, as "(name)".
std::string& ranges();

}  // namespace fake
