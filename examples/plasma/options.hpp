// The command line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace plasma {

struct Options {
  std::size_t perCell = 512;
  std::size_t steps = 3000;
  std::uint64_t seed = 1;
  std::string picture = "plasma.png";
};

// Ends the program after --help or a mistake.
Options parseOptions(int argc, char** argv);

}  // namespace plasma
