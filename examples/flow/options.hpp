// The command line.
#pragma once

#include <string>

#include "problems.hpp"

namespace flow {

struct Options {
  Problem problem;
  std::string picture;
};

// Ends the program after --help or a mistake.
Options parseOptions(int argc, char** argv);

}  // namespace flow
