#include "checked/held_streams.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>
#include <utility>

#include "backends/backend.hpp"
#include "base/environment.hpp"
#include "base/process.hpp"
#include "checked/host_watch.hpp"
#include "checked/work_names.hpp"
#include "queue/open_batch.hpp"

namespace gpurt::core {
namespace {

// A GPU's queue is bounded too.
constexpr std::size_t MostHeld = 1024;
constexpr std::size_t MostBytesHeld = 256 * Mebibyte;

using Clock = std::chrono::steady_clock;

// Under Mutex::Held. Work runs under Mutex::Running alone.
HeldQueue& queue() { return immortal<HeldQueue>(); }

// A native stream is just its id.
StreamId idOf(void* stream) noexcept {
  return stream != nullptr ? reinterpret_cast<std::uintptr_t>(stream) : DefaultStream;
}

Point endOf(void* stream) {
  const Lock lock(Mutex::Held);
  return queue().endOf(idOf(stream));
}

bool hasWorkBefore(const Point& point) {
  const Lock lock(Mutex::Held);
  return queue().hasBefore(point);
}

enum class Awaited { No, Yes };

void reach(const Point& point, Awaited awaited) {
  if (runningWork() != nullptr || !hasWorkBefore(point)) return;
  const BatchPause outsideBatch;
  const WatchPause pause(WatchPause::OfEverything);
  const Lock running(Mutex::Running);
  HeldList list;
  {
    const Lock lock(Mutex::Held);
    list = queue().plan(point);
  }
  for (const auto& work : list) {
    {
      const Lock lock(Mutex::Held);
      work->ran = true;
    }
    work->run(awaited == Awaited::Yes && work->isBefore(point));
  }
  if (awaited == Awaited::No) return;
  {
    const Lock lock(Mutex::Held);
    list = queue().finish(point);
  }
  for (const auto& work : list) stopWatching(work->number);
}

void keepQueueBounded() {
  Point point;
  Awaited awaited = Awaited::No;
  {
    const Lock lock(Mutex::Held);
    const auto& unfinished = queue().unfinished();
    std::size_t bytes = 0;
    for (const auto& work : unfinished) bytes += work->ran ? 0 : work->bytesHeld;
    if (unfinished.size() > MostHeld) {
      for (std::size_t index = 0; index < MostHeld / 2; ++index)
        point[unfinished[index]->stream] = unfinished[index]->number;
      awaited = Awaited::Yes;
    } else if (bytes > MostBytesHeld) {
      point = queue().endOf(DefaultStream);
    }
  }
  reach(point, awaited);
}

// The first question about a point is answered with no, and the second reaches it.
bool poll(const Point& point, Point& lastAsked) {
  if (runningWork() != nullptr) return false;
  {
    const Lock lock(Mutex::Held);
    if (!queue().hasBefore(point)) return true;
    if (std::exchange(lastAsked, point) != point) return false;
  }
  reach(point, Awaited::Yes);
  return true;
}

struct Recording final : HeldWork {
  void run(bool /*awaited*/) override { time = Clock::now(); }
  std::atomic<Clock::time_point> time{Clock::now()};
};

// Under Mutex::Held.
struct Event {
  std::shared_ptr<Recording> last = std::make_shared<Recording>();
  Point lastAsked;
};

class HeldStreams final : public Streams {
 public:
  void* create(StreamOrder /*order*/) override { return reinterpret_cast<void*>(++lastId_); }

  void destroy(void* stream) override {
    const Lock lock(Mutex::Held);
    queue().forgetStream(idOf(stream));
    lastAsked_.erase(idOf(stream));
  }

  StreamIdentity identify(void* stream) override {
    if (idOf(stream) > lastId_) return hostBackend().streams.identify(stream);
    return {idOf(stream), true, false};
  }

  void synchronize(void* stream) override { reach(endOf(stream), Awaited::Yes); }

  bool isDone(void* stream) override {
    Point* lastAsked = nullptr;
    {
      const Lock lock(Mutex::Held);
      lastAsked = &lastAsked_[idOf(stream)];
    }
    return poll(endOf(stream), *lastAsked);
  }

  void* createEvent() override { return new Event(); }
  void destroyEvent(void* event) override { delete static_cast<Event*>(event); }

  // The caller holds a lock that running work may need, so nothing runs here.
  void recordEvent(void* event, void* stream) override {
    const auto recording = std::make_shared<Recording>();
    const Lock lock(Mutex::Held);
    if (queue().hasBefore(queue().endOf(idOf(stream)))) queue().add(idOf(stream), recording);
    static_cast<Event*>(event)->last = recording;
  }

  void waitForEvent(void* stream, void* event) override {
    const auto recording = lastOf(event);
    const Lock lock(Mutex::Held);
    queue().orderAfter(idOf(stream), recording->end);
  }

  void synchronizeEvent(void* event) override { reach(lastOf(event)->end, Awaited::Yes); }

  bool isEventDone(void* event) override {
    return poll(lastOf(event)->end, static_cast<Event*>(event)->lastAsked);
  }

  double secondsBetween(void* start, void* stop) override {
    return std::chrono::duration<double>(lastOf(stop)->time.load() - lastOf(start)->time.load()).count();
  }

 private:
  static std::shared_ptr<Recording> lastOf(void* event) {
    const Lock lock(Mutex::Held);
    return static_cast<Event*>(event)->last;
  }

  std::atomic<std::uintptr_t> lastId_{DefaultStream};
  std::map<StreamId, Point> lastAsked_;
};

}  // namespace

Streams& heldStreams() { return immortal<HeldStreams>(); }

bool holdsWork(void* stream) {
  static const bool wanted = environmentNumber("GPURT_CHECKED_WAITS", 1).value_or(1) != 0;
  return wanted && stream != nullptr && runningWork() == nullptr;
}

void hold(void* stream, const std::shared_ptr<HeldWork>& work) {
  const WatchPause pause(WatchPause::OfSharedPages);
  {
    // Nobody may run it before its watch is set.
    const Lock lock(Mutex::Held);
    queue().add(idOf(stream), work);
    work->watch();
  }
  keepQueueBounded();
}

void runEarlierWork(void* stream) { reach(endOf(stream), Awaited::No); }

void runUpTo(const Point& point) { reach(point, Awaited::No); }

bool isHostTarget(const Spans& rows) {
  const auto meetsRow = [&](const Span& target) {
    const auto row = std::partition_point(rows.begin(), rows.end(),
                                          [&](const Span& earlier) { return earlier.end <= target.begin; });
    return row != rows.end() && row->meets(target);
  };
  const Lock lock(Mutex::Held);
  const auto& unfinished = queue().unfinished();
  return std::any_of(unfinished.begin(), unfinished.end(), [&](const auto& work) {
    return std::any_of(work->hostTargets.begin(), work->hostTargets.end(), meetsRow);
  });
}

bool hasUnfinishedWork() {
  const Lock lock(Mutex::Held);
  return !queue().unfinished().empty();
}

}  // namespace gpurt::core
