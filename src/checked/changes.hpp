// Finds what a loop wrote, by comparing memory before and after.
#pragma once

#include <string>

#include "checked/spans.hpp"

namespace gpurt::core {

class Snapshot {
 public:
  // `elementBytes` is 0 if it is not known.
  Snapshot(const Span& memory, std::size_t elementBytes);

  // The bytes that differ now, or the first of them if they are very scattered. A round number differs only
  // in its last bytes, and counts whole.
  Spans changes() const;

 private:
  std::size_t startOfNumber(std::size_t changed) const;

  Span memory_;
  std::size_t elementBytes_;
  std::string before_;
};

}  // namespace gpurt::core
