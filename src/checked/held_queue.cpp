#include "checked/held_queue.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace gpurt::core {
namespace {

void merge(Point& into, const Point& other) {
  for (const auto& [stream, number] : other) into[stream] = std::max(into[stream], number);
}

// Puts work in the least convenient order: the latest goes as early as it can.
class Planner {
 public:
  explicit Planner(HeldList waiting) : waiting_(std::move(waiting)) {}

  HeldList orderUpTo(const Point& point) {
    takeThoseBefore(point, waiting_.size());
    return std::move(order_);
  }

 private:
  void takeThoseBefore(const Point& point, std::size_t count) {
    while (count-- != 0) {
      if (waiting_[count] != nullptr && waiting_[count]->isBefore(point)) take(count);
    }
  }

  void take(std::size_t index) {
    std::shared_ptr<HeldWork> work = std::move(waiting_[index]);
    unplaced_.push_back(work.get());
    takeThoseBefore(work->end, index);
    for (std::size_t later = waiting_.size() - 1; later > index; --later) {
      if (waiting_[later] != nullptr && canOvertake(*waiting_[later], *work)) take(later);
    }
    unplaced_.pop_back();
    order_.push_back(std::move(work));
  }

  bool canOvertake(const HeldWork& later, const HeldWork& earlier) const {
    const auto holdsItBack = [&](const HeldWork* work) { return work->isBefore(later.end); };
    return anyMeet(earlier.uses, later.uses) &&
           std::none_of(unplaced_.rbegin(), unplaced_.rend(), holdsItBack);
  }

  HeldList waiting_;                       // null where it has been taken
  std::vector<const HeldWork*> unplaced_;  // taken, and not yet in the order
  HeldList order_;
};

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
  std::copy_if(unfinished_.begin(), unfinished_.end(), std::back_inserter(waiting),
               [](const auto& work) { return !work->ran; });
  return Planner(std::move(waiting)).orderUpTo(point);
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
