#include "options.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

namespace flow {
namespace {

constexpr const char* Usage =
    "Usage: flow [kelvin-helmholtz | sod] [--cells N] [--time T] [--output FILE.png]\n"
    "Simulates a Kelvin-Helmholtz instability, or Sod's shock tube, and draws the density.\n"
    "  -n, --cells N      cells along x, 8 to 16384 (default 256)\n"
    "  -t, --time T       when to stop (default 1.2, and 0.2 for sod)\n"
    "  -o, --output FILE  where the picture goes (default flow.png)\n"
    "GPURT_BACKEND=cuda, hip or host chooses the back end.\n";

[[noreturn]] void refuse(const std::string& problem) {
  if (!problem.empty()) std::fprintf(stderr, "flow: %s\n", problem.c_str());
  std::fputs(Usage, stderr);
  std::exit(2);
}

Index parseCells(const std::string& text) {
  char* end = nullptr;
  const long cells = std::strtol(text.c_str(), &end, 10);
  if (*end != '\0' || cells < 8 || cells > 16384)
    refuse("the number of cells is \"" + text + "\"; it must be a whole number from 8 to 16384");
  return cells;
}

double parseTime(const std::string& text) {
  char* end = nullptr;
  const double time = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !std::isfinite(time) || time <= 0)
    refuse("the time is \"" + text + "\"; it must be a number above 0");
  return time;
}

Problem problemNamed(const std::string& name, Index cells) {
  if (name == "kelvin-helmholtz") return kelvinHelmholtz(cells);
  if (name == "sod") return sodAlongX(cells, std::max(cells / 8, Index{2}));
  refuse("there is no problem \"" + name + "\"; choose kelvin-helmholtz or sod");
}

}  // namespace

Options parseOptions(int argc, char** argv) {
  const option known[] = {{"cells", required_argument, nullptr, 'n'},
                          {"time", required_argument, nullptr, 't'},
                          {"output", required_argument, nullptr, 'o'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  Index cells = 256;
  std::optional<double> endTime;
  std::string picture = "flow.png";
  for (int found = 0; (found = getopt_long(argc, argv, "n:t:o:h", known, nullptr)) != -1;) {
    if (found == 'n') {
      cells = parseCells(optarg);
    } else if (found == 't') {
      endTime = parseTime(optarg);
    } else if (found == 'o') {
      picture = optarg;
    } else if (found == 'h') {
      std::fputs(Usage, stdout);
      std::exit(0);
    } else {
      refuse("");  // getopt_long has said what is wrong
    }
  }
  if (argc - optind > 1) refuse("name one problem at most");
  if (picture.empty()) refuse("the picture's name is empty");
  Problem problem = problemNamed(optind < argc ? argv[optind] : "kelvin-helmholtz", cells);
  problem.endTime = endTime.value_or(problem.endTime);
  return {problem, picture};
}

}  // namespace flow
