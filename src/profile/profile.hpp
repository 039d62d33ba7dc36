// GPURT_PROFILE=1: counts and times the work, and prints a table at exit.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "profile/device_clock.hpp"
#include "profile/rows.hpp"

namespace gpurt::core {

bool readProfileSwitch() noexcept;

inline bool isProfiled() noexcept {
  static const bool on = readProfileSwitch();
  return on;
}

// The rest is only for when it is on.

void enterRegion(const char* name);
void leaveRegion();
// Counts a call in this thread's region, and gives its row.
ProfileRow& countCall(const std::string& name, std::uint64_t bytes);

void addTo(std::uint64_t BatchCounts::* count, std::uint64_t amount = 1);

// Times one piece of work: the CPU's while this exists, and a GPU's between two events that the caller
// records. The device must be current.
class Stopwatch {
 public:
  Stopwatch(Backend& backend, int device, void* stream);
  ~Stopwatch();
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  // Null on the CPU, and in a capture of the application's, whose work runs later.
  void* startEvent() const noexcept { return interval_.start; }
  void* stopEvent() const noexcept { return interval_.stop; }

  // Once the work has been queued.
  void credit(ProfileRow& row, bool couldBeBatched) noexcept;
  void creditGraph(std::vector<ProfileRow*> rows) noexcept;

 private:
  Backend& backend_;
  int device_;
  Interval interval_;
  bool isOutermost_;
};

}  // namespace gpurt::core
