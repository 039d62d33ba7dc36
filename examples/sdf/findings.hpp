// Messages that point to a line of the mesh's file.
#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace sdf {

[[noreturn]] inline void refuse(std::size_t line, const std::string& problem) {
  throw std::runtime_error("line " + std::to_string(line) + ": " + problem);
}

// The faces that share one flaw, so that a thousand of them make one message.
class Findings {
 public:
  void add(std::size_t line) { lines_.insert(line); }
  bool has(std::size_t line) const { return lines_.count(line) != 0; }

  // `flaw` continues the sentence "the face ...".
  void report(const std::string& flaw, std::vector<std::string>& messages) const {
    if (lines_.empty()) return;
    const std::string others =
        lines_.size() > 1 ? " (the first of " + std::to_string(lines_.size()) + ")" : "";
    messages.push_back("line " + std::to_string(*lines_.begin()) + ": the face" + others + ' ' + flaw);
  }

 private:
  std::set<std::size_t> lines_;
};

}  // namespace sdf
