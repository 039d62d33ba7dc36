#include "batches/replay.hpp"

#include <utility>
#include <vector>

#include "profile/profile.hpp"

namespace gpurt::core {
namespace {

// A graph is timed as a whole. Now and then a stretch runs without one, to learn how to share that time out.
bool isTurnToSample(const Stretch& stretch) noexcept {
  constexpr unsigned StretchesBetweenSamples = 61;  // a prime, which few cycles of stretches divide
  constexpr unsigned FirstSamples = 4;
  for (std::size_t index = 0; index < stretch.size(); ++index) {
    if (stretch.sourceAt(index).row->samplesTaken < FirstSamples) return true;
  }
  thread_local unsigned stretches = 0;
  return ++stretches % StretchesBetweenSamples == 0;
}

template <class Queue, class Credit>
void queueTimed(Backend& backend, const Stream& stream, const Queue& queue, const Credit& credit) {
  if (!isProfiled()) return queue();
  Stopwatch stopwatch(backend, stream.device, stream.native);
  if (stopwatch.startEvent() != nullptr) backend.streams.recordEvent(stopwatch.startEvent(), stream.native);
  queue();
  // The work is queued, so nothing may fail now.
  attempt([&] {
    if (stopwatch.stopEvent() != nullptr) backend.streams.recordEvent(stopwatch.stopEvent(), stream.native);
    credit(stopwatch);
  });
}

bool replay(Backend& backend, const Stream& stream, const Stretch& stretch, GraphCache& graphs) {
  Graph* graph =
      isProfiled() && isTurnToSample(stretch) ? nullptr : graphs.graphFor(backend, stream.device, stretch);
  if (graph == nullptr) return false;
  const auto credit = [&](Stopwatch& stopwatch) {
    std::vector<ProfileRow*> rows(stretch.size());
    for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = stretch.sourceAt(index).row;
    stopwatch.creditGraph(std::move(rows));
  };
  if (attempt([&] { queueTimed(backend, stream, [&] { graph->launch(stream.native); }, credit); }))
    return true;
  graphs.dropMostRecent();
  return false;
}

void queueNode(Backend& backend, const Stream& stream, const GraphNode& node) {
  if (const auto* launch = std::get_if<KernelLaunch>(&node))
    return backend.graphs->launchAlone(*launch, stream.native);
  if (const auto* rows = std::get_if<Rows>(&node)) return backend.work.copy(*rows, stream.native);
  backend.work.fill(std::get<Fill>(node), stream.native);
}

}  // namespace

void queueStretch(Backend& backend, const Stream& stream, const Stretch& stretch, GraphCache& graphs) {
  backend.devices.requireUsable();
  const DeviceScope scope(backend.devices, stream.device);
  const bool replayed = replay(backend, stream, stretch, graphs);
  if (isProfiled())
    addTo(replayed ? &BatchCounts::replayedLaunches : &BatchCounts::plainLaunches, stretch.size());
  if (replayed) return;
  Stretch::Addresses addresses;
  for (std::size_t index = 0; index < stretch.size(); ++index) {
    const Stretch::Source& source = stretch.sourceAt(index);
    try {
      queueTimed(
          backend, stream, [&] { queueNode(backend, stream, stretch.nodeAt(index, addresses)); },
          [&](Stopwatch& stopwatch) { stopwatch.credit(*source.row, false); });
    } catch (const Failure& failure) {
      // That is the fault of earlier work.
      if (failure.code() == GPURT_ERROR_CONTEXT_LOST) throw;
      fail(failure.code(), "%s, which a batch had held back, failed: %s%s", describeCall(source.call).c_str(),
           failure.what(), index + 1 < stretch.size() ? "; the calls held after it were dropped" : "");
    }
  }
}

}  // namespace gpurt::core
