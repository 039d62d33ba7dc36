#include "backends/hip/recordings.hpp"

#include <algorithm>

#include "base/process.hpp"

namespace gpurt::core {

void Recordings::note(void* event, void* stream) {
  const Lock lock(Mutex::Recordings);
  streams_[event] = stream;
}

void Recordings::forget(void* event) {
  const Lock lock(Mutex::Recordings);
  streams_.erase(event);
}

void* Recordings::streamOf(void* event) const {
  const Lock lock(Mutex::Recordings);
  const auto found = streams_.find(event);
  return found != streams_.end() ? found->second.value_or(nullptr) : nullptr;
}

bool Recordings::hasAnyOn(void* stream) const {
  const Lock lock(Mutex::Recordings);
  return std::any_of(streams_.begin(), streams_.end(),
                     [&](const auto& entry) { return entry.second == stream; });
}

void Recordings::noteEndOf(void* stream) {
  const Lock lock(Mutex::Recordings);
  for (auto& [event, recordedOn] : streams_) {
    if (recordedOn == stream) recordedOn.reset();
  }
}

bool Recordings::hasOutlivedStream(void* event) const {
  const Lock lock(Mutex::Recordings);
  const auto found = streams_.find(event);
  return found != streams_.end() && !found->second;
}

}  // namespace gpurt::core
