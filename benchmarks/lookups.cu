// A heavy loop that waits for memory: each index looks up a material's cross sections in tables of gigabytes,
// as Monte Carlo transport does.
#include "cuda_peers.hpp"

namespace bench {
namespace {

constexpr int Nuclides = 355;
constexpr int PointsOfNuclide = 11303;
constexpr long UnionPoints = long{Nuclides} * PointsOfNuclide;
constexpr int Channels = 5;
constexpr int Materials = 12;
constexpr std::size_t Lookups = 17000000;

struct GridPoint {
  double energy;
  double sections[Channels];
};

struct Ingredient {
  int nuclide;
  double concentration;
};

struct Material {
  double shareUpToIt;
  int first, count;
};

GPURT_HOST_DEVICE double uniformAt(std::uint64_t number) {
  number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9 + 1;
  number = (number ^ number >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((number ^ number >> 31) >> 11) * 0x1p-53;
}

struct FillNuclides {
  GridPoint* points;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    points[i].energy = static_cast<double>(i % PointsOfNuclide) / (PointsOfNuclide - 1);
    for (int channel = 0; channel < Channels; ++channel)
      points[i].sections[channel] = uniformAt(i * Channels + channel);
  }
};

struct FillUnion {
  double* energies;
  int* places;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t row = i / Nuclides;
    const double energy = static_cast<double>(row) / UnionPoints;
    if (i % Nuclides == 0) energies[row] = energy;
    places[i] = static_cast<int>(energy * (PointsOfNuclide - 1));
  }
};

struct LookUp {
  const double* energies;
  const int* places;
  const GridPoint* points;
  const Material* materials;
  const Ingredient* ingredients;
  int* strongestChannel;

  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    const double energy = uniformAt(2 * i), roll = uniformAt(2 * i + 1);
    const Material* material = materials;
    while (material->shareUpToIt < roll) ++material;
    long low = 0;
    for (long high = UnionPoints; high - low > 1;) {
      const long middle = (low + high) / 2;
      (energies[middle] > energy ? high : low) = middle;
    }
    double totals[Channels] = {};
    for (int part = 0; part < material->count; ++part) {
      const Ingredient ingredient = ingredients[material->first + part];
      const GridPoint* below =
          points + ingredient.nuclide * PointsOfNuclide + places[low * Nuclides + ingredient.nuclide];
      const double weight = (below[1].energy - energy) / (below[1].energy - below[0].energy);
      for (int channel = 0; channel < Channels; ++channel) {
        const double above = below[1].sections[channel];
        totals[channel] += ingredient.concentration * (above - weight * (above - below[0].sections[channel]));
      }
    }
    int strongest = 0;
    double most = totals[0];
    for (int channel = 1; channel < Channels; ++channel) {
      if (totals[channel] > most) most = totals[strongest = channel];
    }
    strongestChannel[i] = strongest;
  }
};

__global__ void unboundedKernel(LookUp lookUp, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) lookUp(i);
}

void raceLookups(Race& race) {
  // A reactor's fuel has most of the nuclides, and its other materials few.
  const int counts[Materials] = {321, 5, 4, 4, 27, 21, 21, 21, 21, 21, 9, 9};
  const double shares[Materials] = {0.14,  0.052, 0.275, 0.134, 0.154, 0.064,
                                    0.066, 0.055, 0.008, 0.015, 0.025, 1};
  std::vector<Material> hostMaterials;
  std::vector<Ingredient> hostIngredients;
  for (int material = 0; material < Materials; ++material) {
    const double before = hostMaterials.empty() ? 0 : hostMaterials.back().shareUpToIt;
    hostMaterials.push_back(
        {before + shares[material], static_cast<int>(hostIngredients.size()), counts[material]});
    for (int part = 0; part < counts[material]; ++part)
      hostIngredients.push_back({(part + 17 * material) % Nuclides, uniformAt(hostIngredients.size())});
  }
  const gpurt::Buffer<Material> materials(hostMaterials);
  const gpurt::Buffer<Ingredient> ingredients(hostIngredients);
  gpurt::Buffer<GridPoint> points(UnionPoints);
  gpurt::Buffer<double> energies(UnionPoints);
  gpurt::Buffer<int> places(UnionPoints * Nuclides), results(Lookups);
  gpurt::parallelFor(points.size(), FillNuclides{points.data()});
  gpurt::parallelFor(places.size(), FillUnion{energies.data(), places.data()});

  const LookUp lookUp{energies.data(),  places.data(),      points.data(),
                      materials.data(), ingredients.data(), results.data()};
  race.add("gpurt", [&] { gpurt::parallelFor(Lookups, lookUp); });
  // A queued loop learns nothing from its time, so every call is like a first one.
  const gpurt::Stream stream;
  race.add("gpurt as a first call", [&] {
    gpurt::parallelFor(Lookups, [=] GPURT_HOST_DEVICE(std::size_t i) { lookUp(i); }, stream);
    stream.synchronize();
  });
  std::vector<std::string> peers;
  for (const unsigned block : {128U, 256U}) {
    race.add(peers.emplace_back("own kernel " + std::to_string(block)), [&, block] {
      unboundedKernel<<<static_cast<unsigned>((Lookups + block - 1) / block), block>>>(lookUp, Lookups);
      wait();
    });
  }
  checkOutput(race, results);
  race.target("gpurt", peers, 0.97).target("gpurt as a first call", peers, 0.97).run();
}

[[maybe_unused]] const bool registered = addRace("parallelFor/table-lookup", 7, raceLookups);

}  // namespace
}  // namespace bench
