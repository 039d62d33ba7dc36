// What a user asks to have compiled.
#pragma once

#include <string>

#include "kernels/outline.hpp"

namespace gpurt::core {

struct Request {
  static Request of(const char* source, const char* name, const char* options, bool checkBounds = false);
  static Request ofFile(const char* path, const char* name, const char* options, bool checkBounds);

  // Whether the code depends on something that a key cannot hold: unknown files, or this machine's processor.
  bool hasHiddenInputs() const { return source.includesUnknownFiles || options.haveHiddenInputs(); }

  std::string name;
  Options options;
  Source source;
  Outline outline;
  // Only ever for a source that has views or scratch, so that no other needs a second compilation.
  bool checksBounds;
  bool namesTeamOrRandom;
};

}  // namespace gpurt::core
