// Electrons on a periodic line among fixed ions, by the particle-in-cell method. They start as two cold beams
// that run through each other. Times are in units of the inverse plasma frequency, and speeds in that of the
// beams.
//
// Only additions, multiplications, divisions and gpurt's reproducible parts are used, so a build without
// fused multiply-adds gives the same bits on every back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <gpurt/array.hpp>
#include <gpurt/random.hpp>
#include <gpurt/scatter.hpp>
#include <gpurt/team.hpp>
#include <vector>

namespace plasma {

constexpr std::size_t Cells = 256;
// One wavelength of the fastest growing wave, 2 pi / sqrt(3/8).
constexpr double Length = 10.260398641294913;
// Its growth rate by linear theory, 1 / sqrt(8).
constexpr double GrowthRateOfTheory = 0.35355339059327373;
constexpr double CellWidth = Length / Cells;
constexpr double TimeStep = 0.02;

struct Particle {
  double place;  // in cells, from 0 to Cells
  double velocity;
};

// The two nodes that a particle lies between, and the share of it that the right one gets.
struct Neighbours {
  GPURT_HOST_DEVICE explicit Neighbours(double place)
      : left(static_cast<std::size_t>(place) % Cells),
        right((left + 1) % Cells),
        share(place - static_cast<double>(static_cast<std::size_t>(place))) {}

  std::size_t left, right;
  double share;
};

class Plasma {
 public:
  Plasma(std::size_t perCell, std::size_t steps, std::uint64_t seed)
      : particles_(perCell * Cells, "particles"),
        density_(Cells, "density"),
        field_(Cells, "field"),
        energies_(steps, "energies") {
    spread(seed);
  }

  // Evenly, which leaves no noise but a slight random shift for the instability to grow from.
  void spread(std::uint64_t seed) {
    const gpurt::PODSpan<Particle> particles = particles_;
    const double spacing = double(Cells) / double(particles.size());
    gpurt::parallelFor(
        particles.size(),
        [=] GPURT_HOST_DEVICE(std::size_t i) {
          const double shift = 1e-3 * (gpurt::Random(seed, i).uniform() - 0.5);
          particles[i] = {(double(i) + 0.5) * spacing + shift, i % 2 == 0 ? 1.0 : -1.0};
        },
        "spread");
  }

  void step() {
    deposit();
    solve();
    push();
    ++steps_;
  }

  void deposit() {
    const gpurt::PODSpan<const Particle> particles = particles_.span();
    const double weight = double(Cells) / double(particles.size());
    density_.fill(0);
    gpurt::parallelScatterAdd(
        particles.size(), density_,
        [=] GPURT_HOST_DEVICE(std::size_t i, const gpurt::Scatter<double>& density) {
          const Neighbours nodes(particles[i].place);
          density(nodes.left) += weight * (1 - nodes.share);
          density(nodes.right) += weight * nodes.share;
        },
        "deposit");
  }

  // By Gauss's law the field is the running sum of the charge. The grid is small, so one team does it all.
  void solve() {
    const gpurt::PODSpan<const double> density = density_.span();
    const gpurt::PODSpan<double> field = field_;
    double* const energy = energies_.data() + steps_;
    gpurt::parallelForTeams<32>(
        1, Cells * sizeof(double),
        [=] GPURT_HOST_DEVICE(const gpurt::Team& team) {
          const gpurt::PODSpan<double> running = team.scratch<double>(Cells);
          const auto charge = [&](std::size_t i) { return (1 - density[i]) * CellWidth; };
          team.scan(Cells, charge,
                    [&](std::size_t i, double before) { running[i] = before + charge(i) / 2; });
          const double mean = team.sum(Cells, [&](std::size_t i) { return running[i]; }) / Cells;
          team.forEach(Cells, [&](std::size_t i) { field[i] = running[i] - mean; });
          const double squares = team.sum(Cells, [&](std::size_t i) { return field[i] * field[i]; });
          team.once([&] { *energy = squares / (2 * Cells); });
        },
        "solve");
  }

  // A leapfrog step.
  void push() {
    const gpurt::PODSpan<Particle> particles = particles_;
    const gpurt::PODSpan<const double> field = field_.span();
    gpurt::parallelFor(
        particles.size(),
        [=] GPURT_HOST_DEVICE(std::size_t i) {
          Particle own = particles[i];
          const Neighbours nodes(own.place);
          own.velocity -=
              TimeStep * (field[nodes.left] * (1 - nodes.share) + field[nodes.right] * nodes.share);
          own.place += own.velocity * (TimeStep / CellWidth);
          if (own.place >= Cells) own.place -= Cells;
          if (own.place < 0) own.place += Cells;
          particles[i] = own;
        },
        "push");
  }

  // The field's mean energy density at each of the steps that the constructor was told of.
  std::vector<double> energies() const { return energies_.download(); }

  // Counts the particles by place and by velocity, from -fastest to fastest.
  gpurt::Array<int, 2> phaseSpace(int width, int height, double fastest) const {
    gpurt::Array<int, 2> counts(gpurt::Box2{{0, width}, {0, height}}, "phase space");
    counts.fill(0);
    const gpurt::PODSpan<const Particle> particles = particles_;
    gpurt::parallelScatterAdd(
        particles.size(), counts,
        [=] GPURT_HOST_DEVICE(std::size_t i, const gpurt::Scatter<int, 2>& pixels) {
          const double row = (particles[i].velocity / fastest + 1) / 2 * height;
          if (row >= 0 && row < height)
            pixels(int(particles[i].place / Cells * width) % width, int(row)) += 1;
        },
        "count");
    return counts;
  }

  // It depends on every bit of every particle.
  std::uint64_t checksum() const {
    const gpurt::PODSpan<const Particle> particles = particles_;
    return gpurt::parallelSum(
        particles.size(),
        [=] GPURT_HOST_DEVICE(std::size_t i) {
          std::uint64_t words[2];
          memcpy(words, &particles[i], sizeof words);
          return words[0] * (4 * i + 1) + words[1] * (4 * i + 3);
        },
        "checksum");
  }

 private:
  gpurt::Buffer<Particle> particles_;
  gpurt::Buffer<double> density_;
  gpurt::Buffer<double> field_;
  gpurt::Buffer<double> energies_;
  std::size_t steps_ = 0;
};

}  // namespace plasma
