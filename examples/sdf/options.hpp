#pragma once

#include <cstddef>
#include <string>

namespace sdf {

struct Options {
  std::string mesh;  // empty for the generated shape
  std::string output = "demo-output";
  std::size_t resolution = 128;
};

// Exits after --help, or with a message and status 2 for a mistake.
Options parseOptions(int argc, char** argv);

}  // namespace sdf
