// The team kernels and the scatter-add that both the GPU's and the CPU's races run.
#pragma once

#include <gpurt/scatter.hpp>
#include <gpurt/team.hpp>

#include "close_results.hpp"

namespace bench {

// Of a square whose side is a multiple of the tile's.
template <int Tile>
struct Transpose {
  // The further column keeps a column's elements in different banks of shared memory.
  static constexpr std::size_t ScratchBytes = std::size_t{Tile + 1} * Tile * sizeof(double);
  const double* in;
  double* out;
  std::int64_t side;

  std::size_t tiles() const { return static_cast<std::size_t>(side / Tile * (side / Tile)); }

  GPURT_HOST_DEVICE void operator()(const gpurt::Team& team) const {
    const auto tile = team.scratch<double>(gpurt::Box2{{0, Tile + 1}, {0, Tile}});
    const auto number = static_cast<std::int64_t>(team.index());
    const std::int64_t x = number % (side / Tile) * Tile, y = number / (side / Tile) * Tile;
    const gpurt::Box2 square{{0, Tile}, {0, Tile}};
    team.forEach(square, [&](std::int64_t i, std::int64_t j) { tile(i, j) = in[(x + j) * side + y + i]; });
    team.forEach(square, [&](std::int64_t i, std::int64_t j) { out[(y + j) * side + x + i] = tile(j, i); });
  }
};

struct RowTimesVector {
  const int* starts;
  const int* columns;
  const double* values;
  const double* x;
  double* y;

  GPURT_HOST_DEVICE void operator()(const gpurt::Team& team) const {
    const std::size_t row = team.index();
    const double sum =
        team.sum({starts[row], starts[row + 1]}, [&](std::int64_t k) { return values[k] * x[columns[k]]; });
    team.once([&] { y[row] = sum; });
  }
};

// A band matrix by compressed rows. Each entry takes one of two neighbouring columns at random.
struct SparseProduct {
  struct Fill {
    int* starts;
    int* columns;
    std::size_t perRow;
    GPURT_HOST_DEVICE void operator()(std::size_t k) const {
      columns[k] = static_cast<int>(k / perRow + 2 * (k % perRow) + scramble(k) % 2);
      if (k % perRow == 0) starts[k / perRow + 1] = static_cast<int>(k + perRow);
    }
  };

  SparseProduct(std::size_t entries, std::size_t perRow)
      : rows(entries / perRow),
        starts(rows + 1),
        columns(rows * perRow),
        values(randomBuffer<double>(rows * perRow, 1)),
        x(randomBuffer<double>(rows + 2 * perRow, 2)),
        y(rows) {
    starts.fill(0);
    gpurt::parallelFor(columns.size(), Fill{starts.data(), columns.data(), perRow});
  }

  RowTimesVector functor() { return {starts.data(), columns.data(), values.data(), x.data(), y.data()}; }

  std::size_t rows;
  gpurt::Buffer<int> starts, columns;
  gpurt::Buffer<double> values, x, y;
};

// Values from 0 to 1, each with a cell at random.
struct Deposits {
  struct Add {
    const std::uint32_t* cellOf;
    const double* values;
    GPURT_HOST_DEVICE void operator()(std::size_t i, const gpurt::Scatter<double>& sums) const {
      sums(cellOf[i]) += values[i];
    }
  };
  struct Choose {
    std::uint32_t* cellOf;
    std::size_t cells;
    GPURT_HOST_DEVICE void operator()(std::size_t i) const {
      cellOf[i] = static_cast<std::uint32_t>(scramble(i) % cells);
    }
  };

  static constexpr std::size_t Count = std::size_t{1} << 26;

  explicit Deposits(std::size_t cells) : cellOf(Count), values(randomBuffer<double>(Count, 1)), sums(cells) {
    gpurt::parallelFor(Count, Choose{cellOf.data(), cells});
  }

  void addTo(Race& race) {
    const Add add{cellOf.data(), values.data()};
    race.add("no bound", [this, add] { gpurt::parallelScatterAdd(Count, sums, add); });
    race.add("bound", [this, add] { gpurt::parallelScatterAdd(Count, sums, 1.0, add); });
    race.check([this] { sums.fill(-1); }, [this] { return weightedSquares(sums); }, RoundingTolerance);
  }

  gpurt::Buffer<std::uint32_t> cellOf;
  gpurt::Buffer<double> values, sums;
};

}  // namespace bench
