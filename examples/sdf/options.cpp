#include "options.hpp"

#include <getopt.h>

#include <cstdio>
#include <cstdlib>

namespace sdf {
namespace {

constexpr const char* Usage =
    "Usage: demo [MESH.obj] [--resolution N] [--output FOLDER]\n"
    "Computes the signed distance field of a closed mesh, or of a trefoil knot.\n"
    "  -r, --resolution N   grid points along the longest axis, 16 to 2048 (default 128)\n"
    "  -o, --output FOLDER  where sdf.png and sdf.vtk go (default demo-output)\n"
    "GPURT_BACKEND=cuda, hip or host chooses the back end.\n";

[[noreturn]] void refuse(const std::string& problem) {
  if (!problem.empty()) std::fprintf(stderr, "demo: %s\n", problem.c_str());
  std::fputs(Usage, stderr);
  std::exit(2);
}

std::size_t parseResolution(const char* text) {
  char* end = nullptr;
  const long points = std::strtol(text, &end, 10);
  if (*end != '\0' || points < 16 || points > 2048) {
    refuse(std::string("the resolution is \"") + text + "\"; it must be a whole number from 16 to 2048");
  }
  return static_cast<std::size_t>(points);
}

}  // namespace

Options parseOptions(int argc, char** argv) {
  const option known[] = {{"resolution", required_argument, nullptr, 'r'},
                          {"output", required_argument, nullptr, 'o'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  Options options;
  for (int found = 0; (found = getopt_long(argc, argv, "r:o:h", known, nullptr)) != -1;) {
    if (found == 'r') {
      options.resolution = parseResolution(optarg);
    } else if (found == 'o') {
      options.output = optarg;
    } else if (found == 'h') {
      std::fputs(Usage, stdout);
      std::exit(0);
    } else {
      refuse("");  // getopt_long has said what is wrong
    }
  }
  if (argc - optind > 1) refuse("name one mesh at most");
  if (optind < argc) options.mesh = argv[optind];
  if (optind < argc && options.mesh.empty()) refuse("the mesh's name is empty");
  return options;
}

}  // namespace sdf
