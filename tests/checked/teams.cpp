// Mistakes in a team that one member would not notice. Usage: teams NAME. See teams.sh.
#include <cstdio>
#include <gpurt/team.hpp>
#include <string>

namespace {

constexpr const char* Source = R"(
GPURT_KERNEL void fill(const gpurt::Team& team, double* out, int count, int last) {
  const gpurt::PODSpan<double> row = team.scratch<double>(count);
  team.forEach(last + 1, [&](size_t i) { row[i] = 1; });
  *out += row[0];
})";

void runKernel(double* out, int count, int last) {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(&kernel, Source, "fill", nullptr));
  const gpurt_arg args[] = {gpurt_arg_ptr_f64(out), gpurt_arg_i32(count), gpurt_arg_i32(last)};
  GPURT_CHECK(gpurt_kernel_launch_teams(kernel, 1, 0, 8 * sizeof(double), args, 3, nullptr));
  GPURT_CHECK(gpurt_kernel_destroy(kernel));
}

void makeMistake(const std::string& name, const gpurt::Team& team, double* out) {
  const gpurt::PODSpan<double> row = team.scratch<double>(8);
  double local = 0;
  if (name == "write-between-steps") *out += 1;
  if (name == "scratch-between-steps") row[0] = 1;
  if (name == "unwritten-scratch") team.once([&] { *out = row[3]; });
  if (name == "overrun") team.forEach(9, [&](std::size_t i) { row.data()[i] = 1; });
  if (name == "underrun") team.once([&] { row.data()[-1] = 1; });
  if (name == "scratch-in-step") team.once([&] { team.scratch<char>(0); });
  if (name == "negative-count") team.forEach(-1, [](std::size_t) {});
  if (name == "local-sum") {
    team.forEach(8, [&](std::size_t) { local += 1; });
    team.once([&] { *out = local; });
  }
  if (name == "dependent-indices") {
    team.forEach(8, [&](std::size_t i) { row[i] = 0; });
    team.forEach({1, 8}, [&](std::size_t i) { row[i] = row[i - 1] + 1; });
    team.once([&] { *out = row[7]; });
  }
  if (name == "dependent-columns" || name == "dependent-rows") {
    const gpurt::Range along{1, 8}, across{0, 1};
    team.forEach(8, [&](std::size_t i) { row[i] = 0; });
    team.forEach(name == "dependent-rows" ? gpurt::Box2{across, along} : gpurt::Box2{along, across},
                 [&](std::size_t i, std::size_t j) { row[i + j] = row[i + j - 1] + 1; });
    team.once([&] { *out = row[7]; });
  }
  if (name == "different-steps") {
    team.once([&] { local = 1; });
    if (local != 0) team.once([&] { *out = 1; });
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  static const std::string name = argv[1];
  gpurt::Buffer<double> result(std::vector<double>{0});
  double* const out = result.data();
  if (name.rfind("kernel", 0) == 0) {
    runKernel(out, name == "kernel-piece" ? 9 : 8, name == "kernel-index" ? 8 : 7);
  } else {
    gpurt::parallelForTeams(
        1, 8 * sizeof(double), [=](const gpurt::Team& team) { makeMistake(name, team, out); }, "rows");
  }
  std::printf("result %g\n", result.download()[0]);
}
