// Work that streams hold back, and the order in which it runs. It knows nothing of threads or of memory
// protection: the caller locks, and runs the work.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "backends/interface/streams.hpp"
#include "checked/spans.hpp"

namespace gpurt::core {

// A point in the streams' work. For each stream, the number of the last piece that comes before it.
using Point = std::map<StreamId, std::uint64_t>;

class HeldWork {
 public:
  virtual ~HeldWork() = default;
  // Called once it is in the queue.
  virtual void watch() {}
  // Unless `awaited`, the host will not learn yet that it has run.
  virtual void run(bool awaited) = 0;

  bool isBefore(const Point& point) const;

  // The memory that it is known to use, and what of that it may write on the host's side.
  Spans uses;
  Spans hostTargets;
  // What the queue takes to hold it, and what running it gives back.
  std::size_t bytesHeld = 0;

  // The queue sets these.
  StreamId stream = 0;
  std::uint64_t number = 0;
  Point end;
  bool ran = false;
};

using HeldList = std::vector<std::shared_ptr<HeldWork>>;

// Work stays here, also after it has run, until the host has waited for it.
class HeldQueue {
 public:
  // Work on DefaultStream comes after all earlier work, and before all later work.
  void add(StreamId stream, std::shared_ptr<HeldWork> work);
  void orderAfter(StreamId stream, const Point& point);
  void forgetStream(StreamId stream) { ends_.erase(stream); }

  Point endOf(StreamId stream) const;
  bool hasBefore(const Point& point) const;
  // What must run to reach the point, in the least convenient order. That includes later work on other
  // streams which uses the same memory and is free to come first.
  HeldList plan(const Point& point) const;
  // Takes out what comes before the point.
  HeldList finish(const Point& point);

  const std::deque<std::shared_ptr<HeldWork>>& unfinished() const noexcept { return unfinished_; }

 private:
  void dropFinished(Point& point) const;

  std::deque<std::shared_ptr<HeldWork>> unfinished_;
  std::map<StreamId, Point> ends_;
  std::uint64_t lastNumber_ = 0;
};

}  // namespace gpurt::core
