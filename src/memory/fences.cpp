#include "memory/fences.hpp"

#include <deque>
#include <iterator>
#include <map>

#include "memory/heap.hpp"

namespace gpurt::core {
namespace {

struct Fence {
  void* event;
  Ticket before;
};

// By device and stream, oldest first. Under Mutex::Fences.
struct Fences {
  std::map<int, std::map<StreamId, std::deque<Fence>>> unpassed;
};

void collect(Backend& backend, int device, StreamId stream, std::deque<Fence>& fences) {
  if (fences.empty() || !backend.streams.mayAskAbout(fences.front().event)) return;
  for (; !fences.empty() && backend.streams.isEventDone(fences.front().event); fences.pop_front()) {
    {
      const Lock lock(Mutex::Memory);
      heap().arenas[device].cache.settle(stream, fences.front().before);
    }
    backend.streams.destroyEvent(fences.front().event);
  }
}

}  // namespace

void placeFence(Backend& backend, const Stream& stream) {
  const RelaxedCaptureScope relaxed(backend.streams);
  const Lock lock(Mutex::Fences);
  std::deque<Fence>& fences = immortal<Fences>().unpassed[stream.device][stream.identity.id];
  collect(backend, stream.device, stream.identity.id, fences);
  const Fence fence{backend.streams.createEvent(), lastTicket()};
  try {
    backend.streams.recordEvent(fence.event, stream.native);
    fences.push_back(fence);
  } catch (...) {
    backend.streams.destroyEvent(fence.event);
    throw;
  }
}

void collectFences(Backend& backend, int device) {
  const DeviceScope scope(backend.devices, device);
  const Lock lock(Mutex::Fences);
  auto& streams = immortal<Fences>().unpassed[device];
  for (auto stream = streams.begin(); stream != streams.end();) {
    collect(backend, device, stream->first, stream->second);
    stream = stream->second.empty() ? streams.erase(stream) : std::next(stream);
  }
}

}  // namespace gpurt::core
