// The stand-in's streams. Work is held until something waits for it, and then runs in a seeded order that
// obeys only what the vendors promise. The caller locks.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <vector>

namespace fake {

struct Queue;

// The end of a queue's first `count` pieces of work.
struct Point {
  std::shared_ptr<Queue> queue;
  std::uint64_t count = 0;
};

struct Queue {
  struct Held {
    std::function<void()> work;
    std::vector<Point> after;
  };

  int device;
  // Ordered both ways with the device's default queue.
  bool blocking;
  std::deque<Held> held{};
  std::uint64_t finished = 0;
  bool closed = false;
};

class Timeline {
 public:
  void seed(unsigned number) { random_.seed(number); }
  std::shared_ptr<Queue> open(int device, bool blocking);
  // It runs what the queue still holds.
  void close(const std::shared_ptr<Queue>& queue);
  const std::shared_ptr<Queue>& defaultQueue(int device) const { return defaults_[device]; }

  // Returns the point after the work.
  Point add(const std::shared_ptr<Queue>& queue, std::function<void()> work, std::vector<Point> after = {});
  // What a wait for the queue, or for the device, must reach.
  std::vector<Point> endOf(const std::shared_ptr<Queue>& queue) const;
  std::vector<Point> endOfDevice(int device) const;

  void reach(const std::vector<Point>& goals);
  // Tells whether they are reached. If not, it may come a step closer, so that polling ends.
  bool poll(const std::vector<Point>& goals);
  std::size_t heldWork() const;

 private:
  // Runs one piece of work that some goal needs. False if none is left.
  bool stepToward(const std::vector<Point>& goals);

  std::mt19937 random_;
  std::vector<std::shared_ptr<Queue>> queues_;
  std::shared_ptr<Queue> defaults_[2] = {open(0, true), open(1, true)};
};

}  // namespace fake
