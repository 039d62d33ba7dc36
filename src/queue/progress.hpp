// Waiting for streams, and what a wait shows about how far they have come.
#pragma once

#include <cstdint>

#include "backends/backend.hpp"
#include "queue/stream.hpp"

namespace gpurt::core {

// Points in the streams' work are numbered, so that a wait vouches only for those that came before it.
using Ticket = std::uint64_t;
// For one thread at a time.
Ticket nextTicket() noexcept;
Ticket lastTicket() noexcept;

constexpr StreamId EveryStream = ~StreamId{0};

// Told that `stream` has passed every point up to `ticket`. The default stream also vouches for the streams
// that precede it.
using ProgressListener = void (*)(int device, StreamId stream, Ticket ticket);
// Null for none.
void listenToProgress(ProgressListener listener) noexcept;
void notePassed(int device, StreamId stream, Ticket ticket);

// A wait first finishes what this thread's batch owes.
void waitForStream(Backend& backend, const Stream& stream);
bool isStreamDone(Backend& backend, const Stream& stream);
void waitForDevice(Backend& backend, int device);
void waitForAllDevices(Backend& backend);

// After Progress::Signalled, the stream counts as done until more work is queued.
void noteSignalled(const Stream& stream) noexcept;
void noteQueued(const Stream& stream) noexcept;
// Part of that. Alone, it is for work that the application may queue.
void noteUsed(const Stream& stream) noexcept;
// Whether this thread has queued work on another stream. The caller orders `stream` after that work.
bool takeOtherQueuings(const Stream& stream) noexcept;

}  // namespace gpurt::core
