#include "timeline.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace fake {
namespace {

Point lastPointOf(const std::shared_ptr<Queue>& queue) {
  return {queue, queue->finished + queue->held.size()};
}
bool isAhead(const Point& point) { return point.queue != nullptr && point.queue->finished < point.count; }

}  // namespace

std::shared_ptr<Queue> Timeline::open(int device, bool blocking) {
  return queues_.emplace_back(std::make_shared<Queue>(Queue{device, blocking}));
}

void Timeline::close(const std::shared_ptr<Queue>& queue) {
  reach({lastPointOf(queue)});
  queue->closed = true;
  queues_.erase(std::find(queues_.begin(), queues_.end(), queue));
}

Point Timeline::add(const std::shared_ptr<Queue>& queue, std::function<void()> work,
                    std::vector<Point> after) {
  for (const Point& point : endOf(queue)) after.push_back(point);
  if (queue->blocking) after.push_back(lastPointOf(defaults_[queue->device]));
  queue->held.push_back({std::move(work), std::move(after)});
  return lastPointOf(queue);
}

std::vector<Point> Timeline::endOf(const std::shared_ptr<Queue>& queue) const {
  if (queue != defaults_[queue->device]) return {lastPointOf(queue)};
  std::vector<Point> ends = endOfDevice(queue->device);
  ends.erase(std::remove_if(ends.begin(), ends.end(), [](const Point& end) { return !end.queue->blocking; }),
             ends.end());
  return ends;
}

std::vector<Point> Timeline::endOfDevice(int device) const {
  std::vector<Point> ends;
  for (const std::shared_ptr<Queue>& queue : queues_) {
    if (queue->device == device && !queue->held.empty()) ends.push_back(lastPointOf(queue));
  }
  return ends;
}

void Timeline::reach(const std::vector<Point>& goals) {
  while (stepToward(goals)) {
  }
}

bool Timeline::poll(const std::vector<Point>& goals) {
  if (std::none_of(goals.begin(), goals.end(), isAhead)) return true;
  if (random_() % 2 == 0) stepToward(goals);
  return false;
}

std::size_t Timeline::heldWork() const {
  std::size_t count = 0;
  for (const std::shared_ptr<Queue>& queue : queues_) count += queue->held.size();
  return count;
}

bool Timeline::stepToward(const std::vector<Point>& goals) {
  std::vector<Point> ahead;
  std::copy_if(goals.begin(), goals.end(), std::back_inserter(ahead), isAhead);
  if (ahead.empty()) return false;
  Queue& queue = *ahead[random_() % ahead.size()].queue;
  if (stepToward(queue.held.front().after)) return true;
  queue.held.front().work();
  queue.held.pop_front();
  ++queue.finished;
  return true;
}

}  // namespace fake
