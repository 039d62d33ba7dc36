// A mesh's signed distance field. This one source serves CUDA, HIP and the CPU.
#include <chrono>
#include <cstdio>
#include <gpurt/gpurt.hpp>
#include <gpurt/morton.hpp>
#include <gpurt/ordered.hpp>
#include <gpurt/reduce.hpp>
#include <stdexcept>

#include "options.hpp"
#include "output.hpp"
#include "survey.hpp"

namespace sdf {

struct PlacePoints {
  Grid grid;
  std::size_t first;
  Vec3* points;

  GPURT_HOST_DEVICE void operator()(std::size_t i) const { points[i] = grid.point(first + i); }
};

// How much of a point's cell lies inside, judged by how far the surface is.
struct InsideFraction {
  const float* field;
  float spacing;

  GPURT_HOST_DEVICE double operator()(std::size_t i) const { return saturate(0.5F - field[i] / spacing); }
};

namespace {

double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// In batches, which bound the memory for the points and give progress to report. Returns the seconds taken.
double computeField(const SignedDistance& query, const Grid& grid, gpurt::PODSpan<float> field) {
  gpurt::Buffer<Vec3> points(smaller(grid.size(), std::size_t{1} << (gpurt::deviceAvailable() ? 24 : 17)));
  // On a GPU, a small cube of points walks the tree in better step than a row does. On a small grid that
  // gains less than loading the sort's kernels costs.
  const bool ordered = gpurt::deviceAvailable() && grid.size() > std::size_t{1} << 23;
  const auto start = std::chrono::steady_clock::now();
  double nextReport = 2;
  for (std::size_t first = 0; first < grid.size(); first += points.size()) {
    const std::size_t count = smaller(points.size(), grid.size() - first);
    gpurt::parallelFor(count, PlacePoints{grid, first, points.data()});
    const gpurt::PODSpan<const Vec3> batch(points.data(), count);
    const gpurt::PODSpan<float> distances(field.data() + first, count);
    if (ordered) {
      gpurt::transformOrdered(query, gpurt::MortonKey3(grid.point(0), grid.high()), batch, distances);
    } else {
      gpurt::transform(query, batch, distances);
    }
    if (secondsSince(start) > nextReport) {
      std::fprintf(stderr, "progress: %zu%%\n", 100 * (first + count) / grid.size());
      nextReport = secondsSince(start) + 2;
    }
  }
  return secondsSince(start);
}

void printDevice() {
  gpurt::DeviceProperties device{};
  GPURT_CHECK(gpurt::getDeviceProperties(&device, 0));
  std::printf("back end: %s\ndevice: %s (%d %s)\n", gpurt::backendName(), device.name, device.multiprocessors,
              gpurt::deviceAvailable() ? "multiprocessors" : "threads");
}

// Warns of what makes the mesh's distances doubtful, and describes it.
Bvh loadMesh(const std::string& path) try {
  const Mesh mesh = path.empty() ? trefoilKnot() : readObj(path);
  Bvh bvh = buildBvh(mesh);
  const Survey survey = surveySurface(mesh, bvh);
  for (const auto& warnings : {mesh.warnings, survey.warnings}) {
    for (const std::string& warning : warnings)
      std::fprintf(stderr, "demo: warning: %s: %s\n", path.c_str(), warning.c_str());
  }
  std::printf("mesh: %s, %zu triangles", path.empty() ? "a trefoil knot" : path.c_str(), mesh.faces.size());
  if (survey.volume) std::printf(" enclosing %.5g", *survey.volume);
  std::printf("\n");
  return bvh;
} catch (const std::runtime_error& problem) {
  throw std::runtime_error(path + ": " + problem.what());
}

void run(const Options& options) {
  printDevice();
  const Bvh bvh = loadMesh(options.mesh);
  const std::filesystem::path folder = options.output;
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem)
    throw std::runtime_error("cannot make the output folder \"" + options.output +
                             "\": " + problem.message());

  const Grid grid = Grid::around(bvh.halfExtent, options.resolution);
  std::printf("grid: %zu x %zu x %zu\n", grid.nx, grid.ny, grid.nz);
  std::fflush(stdout);

  const gpurt::Pool onDevice = gpurt::Pool::mirror(bvh.pool, gpurt::memoryResource());
  gpurt::Buffer<float> field(grid.size());
  const double seconds = computeField(bvh.queryIn(onDevice), grid, field);
  const double cells = gpurt::parallelSum(grid.size(), InsideFraction{field.data(), grid.spacing});
  std::printf("queries per second: %.0f\nvolume: %.6g\n", static_cast<double>(grid.size()) / seconds,
              cells * std::pow(grid.spacing * bvh.meshUnitsPerUnit, 3));

  gpurt::Buffer<Pixel> pixels(Painter::Width * Painter::Height);
  gpurt::parallelFor(pixels.size(), Painter{grid, field.data(), pixels.data()});
  writePng(folder / "sdf.png", pixels.download());
  writeVtk(folder / "sdf.vtk", bvh, grid, field.download());
  std::printf("wrote %s and %s\n", (folder / "sdf.png").c_str(), (folder / "sdf.vtk").c_str());
}

}  // namespace
}  // namespace sdf

int main(int argc, char** argv) {
  gpurt::setFailureHandler([](const gpurt::Failure* failure) { throw std::runtime_error(failure->message); });
  try {
    sdf::run(sdf::parseOptions(argc, argv));
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "demo: %s\n", problem.what());
    return 1;
  }
}
