#include "checked/held_queue.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace gpurt::core {
namespace {

void merge(Point& into, const Point& other) {
  for (const auto& [stream, number] : other) into[stream] = std::max(into[stream], number);
}

// Moves those of the first `count` that come before the point to `order`: the latest as early as it can go.
void takeLatestFirst(HeldList& waiting, std::size_t count, const Point& point, HeldList& order) {
  while (count-- != 0) {
    if (waiting[count] == nullptr || !waiting[count]->isBefore(point)) continue;
    std::shared_ptr<HeldWork> latest = std::move(waiting[count]);
    takeLatestFirst(waiting, count, latest->end, order);
    order.push_back(std::move(latest));
  }
}

}  // namespace

bool HeldWork::isBefore(const Point& point) const {
  const auto last = point.find(stream);
  return last != point.end() && number <= last->second;
}

void HeldQueue::add(StreamId stream, std::shared_ptr<HeldWork> work) {
  work->stream = stream;
  work->end = endOf(stream);
  dropFinished(work->end);
  work->end[stream] = work->number = ++lastNumber_;
  ends_[stream] = work->end;
  unfinished_.push_back(std::move(work));
}

void HeldQueue::orderAfter(StreamId stream, const Point& point) { merge(ends_[stream], point); }

Point HeldQueue::endOf(StreamId stream) const {
  Point end;
  for (const auto& [other, itsEnd] : ends_) {
    if (other == stream || other == DefaultStream || stream == DefaultStream) merge(end, itsEnd);
  }
  return end;
}

bool HeldQueue::hasBefore(const Point& point) const {
  return std::any_of(unfinished_.begin(), unfinished_.end(),
                     [&](const auto& work) { return work->isBefore(point); });
}

HeldList HeldQueue::plan(const Point& point) const {
  HeldList waiting;
  std::vector<const HeldWork*> needed;
  Point extended = point;
  for (const auto& work : unfinished_) {
    if (work->ran) continue;
    waiting.push_back(work);
    const auto canOvertake = [&](const HeldWork* earlier) {
      return !earlier->isBefore(work->end) && anyMeet(earlier->uses, work->uses);
    };
    if (work->isBefore(point)) {
      needed.push_back(work.get());
    } else if (std::any_of(needed.begin(), needed.end(), canOvertake)) {
      merge(extended, work->end);
    }
  }
  HeldList order;
  takeLatestFirst(waiting, waiting.size(), extended, order);
  return order;
}

HeldList HeldQueue::finish(const Point& point) {
  const auto first = std::stable_partition(unfinished_.begin(), unfinished_.end(),
                                           [&](const auto& work) { return !work->isBefore(point); });
  HeldList finished(std::make_move_iterator(first), std::make_move_iterator(unfinished_.end()));
  unfinished_.erase(first, unfinished_.end());
  return finished;
}

// Otherwise a point would grow with every stream that was ever made.
void HeldQueue::dropFinished(Point& point) const {
  const std::uint64_t oldest = unfinished_.empty() ? lastNumber_ + 1 : unfinished_.front()->number;
  for (auto entry = point.begin(); entry != point.end();)
    entry = entry->second < oldest ? point.erase(entry) : std::next(entry);
}

}  // namespace gpurt::core
