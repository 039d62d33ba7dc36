// Times a GPU's work with events, which are read long after, so that nothing waits for the profile.
#pragma once

#include <vector>

#include "backends/backend.hpp"
#include "profile/rows.hpp"

namespace gpurt::core {

struct Interval {
  // Needs Mutex::Profile.
  void addToRows(double seconds, bool countsAsShort) const noexcept;

  void* start = nullptr;
  void* stop = nullptr;
  double queuedAt = 0;
  // One for each node, if it is a graph's.
  std::vector<ProfileRow*> rows;
  bool couldBeBatched = false;
};

// The device must be current.
void lendEvents(Backend& backend, int device, Interval& interval);
void takeEventsBack(int device, const Interval& interval);
// Takes over an interval whose events have been recorded.
void timeLater(Backend& backend, int device, Interval interval);

// Reads the events that have happened, and destroys those that are then idle.
void releaseProfileEvents(Backend& backend);

}  // namespace gpurt::core
