#include "options.hpp"

#include <getopt.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace plasma {
namespace {

constexpr const char* Usage =
    "Usage: plasma [--per-cell N] [--steps N] [--seed N] [--output FILE.png]\n"
    "Simulates the two-stream instability, checks its growth rate, and draws its phase space.\n"
    "  -n, --per-cell N   particles in each of the 256 cells, an even number up to 32768 (default 512)\n"
    "  -t, --steps N      time steps, up to 10000000 (default 3000)\n"
    "  -s, --seed N       of the random numbers (default 1)\n"
    "  -o, --output FILE  where the picture goes (default plasma.png)\n"
    "GPURT_BACKEND=cuda, hip or host chooses the back end.\n";

[[noreturn]] void refuse(const std::string& problem) {
  if (!problem.empty()) std::fprintf(stderr, "plasma: %s\n", problem.c_str());
  std::fputs(Usage, stderr);
  std::exit(2);
}

std::uint64_t parseWhole(const std::string& what, const std::string& text, std::uint64_t least,
                         std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || number < least || number > most) {
    refuse(what + " is \"" + text + "\"; it must be a whole number from " + std::to_string(least) + " to " +
           std::to_string(most));
  }
  return number;
}

}  // namespace

Options parseOptions(int argc, char** argv) {
  const option known[] = {
      {"per-cell", required_argument, nullptr, 'n'}, {"steps", required_argument, nullptr, 't'},
      {"seed", required_argument, nullptr, 's'},     {"output", required_argument, nullptr, 'o'},
      {"help", no_argument, nullptr, 'h'},           {}};
  Options options;
  for (int found = 0; (found = getopt_long(argc, argv, "n:t:s:o:h", known, nullptr)) != -1;) {
    if (found == 'n') {
      options.perCell = parseWhole("the number of particles in a cell", optarg, 2, 32768);
    } else if (found == 't') {
      options.steps = parseWhole("the number of steps", optarg, 1, 10000000);
    } else if (found == 's') {
      options.seed = parseWhole("the seed", optarg, 0, UINT64_MAX);
    } else if (found == 'o') {
      options.picture = optarg;
    } else if (found == 'h') {
      std::fputs(Usage, stdout);
      std::exit(0);
    } else {
      refuse("");  // getopt_long has said what is wrong
    }
  }
  if (optind < argc) refuse(std::string("\"") + argv[optind] + "\" is no option");
  if (options.perCell % 2 != 0)
    refuse("the number of particles in a cell is odd; each of the two beams needs half");
  if (options.picture.empty()) refuse("the picture's name is empty");
  return options;
}

}  // namespace plasma
