// Teams and the scatter-add on the CPU, against the same loops under OpenMP.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "team_workloads.hpp"

namespace bench {
namespace {

void checkOutput(Race& race, gpurt::Buffer<double>& out) {
  race.check([&] { out.fill(-1); }, [&] { return weightedSquares(out); }, RoundingTolerance);
}

constexpr int Tile = 32;

void transposeWithOpenMp(const double* in, double* out, std::int64_t side) {
#pragma omp parallel for collapse(2)
  for (std::int64_t y = 0; y < side; y += Tile) {
    for (std::int64_t x = 0; x < side; x += Tile) {
      double tile[Tile][Tile + 1];
      for (int j = 0; j < Tile; ++j) {
#pragma omp simd
        for (int i = 0; i < Tile; ++i) tile[j][i] = in[(x + j) * side + y + i];
      }
      for (int j = 0; j < Tile; ++j) {
#pragma omp simd
        for (int i = 0; i < Tile; ++i) out[(y + j) * side + x + i] = tile[i][j];
      }
    }
  }
}

void raceTranspose(Race& race) {
  constexpr std::int64_t Side = 4096;
  const auto in = randomBuffer<double>(Side * Side);
  gpurt::Buffer<double> out(in.size());
  const Transpose<Tile> transpose{in.data(), out.data(), Side};
  race.add("gpurt", [&] { gpurt::parallelForTeams(transpose.tiles(), transpose.ScratchBytes, transpose); });
  race.add("openmp", [&] { transposeWithOpenMp(in.data(), out.data(), Side); });
  checkOutput(race, out);
  race.target("gpurt", {"openmp"}, 0.95).run();
}

void multiplyWithOpenMp(RowTimesVector product, std::size_t rows) {
#pragma omp parallel for firstprivate(product)
  for (std::size_t row = 0; row < rows; ++row) {
    double sum = 0;
    for (int k = product.starts[row]; k < product.starts[row + 1]; ++k)
      sum += product.values[k] * product.x[product.columns[k]];
    product.y[row] = sum;
  }
}

void multiplyWithSimd(RowTimesVector product, std::size_t rows) {
#pragma omp parallel for firstprivate(product)
  for (std::size_t row = 0; row < rows; ++row) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = product.starts[row]; k < product.starts[row + 1]; ++k)
      sum += product.values[k] * product.x[product.columns[k]];
    product.y[row] = sum;
  }
}

void raceSparseProduct(Race& race, std::size_t perRow) {
  SparseProduct product(std::size_t{1} << 25, perRow);
  race.add("gpurt", [&] { gpurt::parallelForTeams(product.rows, 0, product.functor()); });
  race.add("openmp", [&] { multiplyWithOpenMp(product.functor(), product.rows); });
  race.add("openmp simd", [&] { multiplyWithSimd(product.functor(), product.rows); });
  checkOutput(race, product.y);
  race.target("gpurt", {"openmp", "openmp simd"}, 0.95).run();
}

constexpr std::size_t Rows = 8192;

void softmaxWithOpenMp(const double* in, double* out, std::size_t width) {
#pragma omp parallel
  {
    std::vector<double> row(width);
#pragma omp for
    for (std::size_t number = 0; number < Rows; ++number) {
      double total = 0;
#pragma omp simd
      for (std::size_t i = 0; i < width; ++i) row[i] = std::exp(in[number * width + i]);
#pragma omp simd reduction(+ : total)
      for (std::size_t i = 0; i < width; ++i) total += row[i];
#pragma omp simd
      for (std::size_t i = 0; i < width; ++i) out[number * width + i] = row[i] / total;
    }
  }
}

void raceSoftmax(Race& race, std::size_t width) {
  const auto inBuffer = randomBuffer<double>(Rows * width);
  gpurt::Buffer<double> outBuffer(inBuffer.size());
  const double* const in = inBuffer.data();
  double* const out = outBuffer.data();
  race.add("gpurt", [&] {
    gpurt::parallelForTeams(Rows, width * sizeof(double), [=](const gpurt::Team& team) {
      const gpurt::PODSpan<double> row = team.scratch<double>(width);
      team.forEach(width, [&](std::size_t i) { row[i] = std::exp(in[team.index() * width + i]); });
      const double total = team.sum(width, [&](std::size_t i) { return row[i]; });
      team.forEach(width, [&](std::size_t i) { out[team.index() * width + i] = row[i] / total; });
    });
  });
  race.add("openmp", [&] { softmaxWithOpenMp(in, out, width); });
  checkOutput(race, outBuffer);
  race.target("gpurt", {"openmp"}, 0.95).run();
}

void scatterWithOpenMp(const std::uint32_t* cellOf, const double* values, double* sums) {
#pragma omp parallel for
  for (std::size_t i = 0; i < Deposits::Count; ++i) {
#pragma omp atomic
    sums[cellOf[i]] += values[i];
  }
}

// Each thread adds into its own copy of the cells. The copies are zero before and after.
void scatterIntoCopies(const std::uint32_t* cellOf, const double* values, double* sums, std::size_t cells,
                       std::vector<std::vector<double>>& copies) {
  constexpr std::size_t Piece = 256;
#pragma omp parallel
  {
    std::vector<double>& copy = copies[static_cast<std::size_t>(omp_get_thread_num())];
    copy.resize(cells);  // in the first run, by the thread that will use it
    double* const own = copy.data();
#pragma omp for
    for (std::size_t i = 0; i < Deposits::Count; ++i) own[cellOf[i]] += values[i];
#pragma omp for
    for (std::size_t first = 0; first < cells; first += Piece) {
      for (std::vector<double>& other : copies) {
        double* const from = other.data();
#pragma omp simd
        for (std::size_t cell = first; cell < std::min(first + Piece, cells); ++cell) {
          sums[cell] += from[cell];
          from[cell] = 0;
        }
      }
    }
  }
}

void raceScatter(Race& race, std::size_t cells) {
  Deposits deposits(cells);
  deposits.addTo(race);
  std::vector<std::vector<double>> copies(static_cast<std::size_t>(omp_get_max_threads()));
  race.add("a copy for each thread", [&] {
    scatterIntoCopies(deposits.cellOf.data(), deposits.values.data(), deposits.sums.data(), cells, copies);
  });
  race.add("obvious: atomics",
           [&] { scatterWithOpenMp(deposits.cellOf.data(), deposits.values.data(), deposits.sums.data()); });
  for (const char* ours : {"bound", "no bound"})
    race.target(ours, {"a copy for each thread", "obvious: atomics"}, 0)
        .target(ours, {"obvious: atomics"}, 1);
  race.warmUps(0).run();
}

[[maybe_unused]] const bool registered =
    addRace("cpu/teams/transpose", 31, raceTranspose) &&
    addRace("cpu/teams/softmax", 31, [](Race& race) { raceSoftmax(race, 1000); }) &&
    addRace("cpu/teams/sparse-27", 31, [](Race& race) { raceSparseProduct(race, 27); }) &&
    addRace("cpu/teams/sparse-200", 31, [](Race& race) { raceSparseProduct(race, 200); }) &&
    addRace("cpu/teams/sparse-4096", 31, [](Race& race) { raceSparseProduct(race, 4096); }) &&
    addRace("cpu/scatter/256", 3, [](Race& race) { raceScatter(race, 256); }) &&
    addRace("cpu/scatter/2048", 3, [](Race& race) { raceScatter(race, 2048); }) &&
    addRace("cpu/scatter/2^18", 5, [](Race& race) { raceScatter(race, 1 << 18); }) &&
    addRace("cpu/scatter/2^24", 5, [](Race& race) { raceScatter(race, 1 << 24); });

}  // namespace
}  // namespace bench
