// The stream on which each of gpurt's events was last recorded. HIP 6 and 7 look at that stream whenever the
// host asks about the event, even if it has been destroyed, and end the capture that it is in.
#pragma once

#include <map>
#include <optional>

namespace gpurt::core {

class Recordings {
 public:
  void note(void* event, void* stream);
  void forget(void* event);
  // Null for the default stream and for none.
  void* streamOf(void* event) const;

  bool hasAnyOn(void* stream) const;
  // The stream has finished, and is about to be destroyed.
  void noteEndOf(void* stream);
  bool hasOutlivedStream(void* event) const;

 private:
  // Under Mutex::Recordings. Nothing stands for a stream that has ended.
  std::map<void*, std::optional<void*>> streams_;
};

}  // namespace gpurt::core
