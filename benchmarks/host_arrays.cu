// A light transform of host vectors, against its peers and against the bus.
#include <cstdio>

#include "host_arrays.hpp"

namespace bench {
namespace {

void raceHostArrays(Race& race, std::size_t n, double target) {
  GPURT_CHECK(gpurt::memCacheTrim());
  HostArrays arrays(DistanceToBall<float>{}, n);
  arrays.addTo(race, target);
  race.batch(n <= 1024 ? 100 : 1).warmUps(0).run();
}

// The floor for the pipeline: its input going up from memory that is already pinned.
void raceAgainstUpload(Race& race, std::size_t n) {
  const std::vector<sdf::Vec3> in = randomBuffer<sdf::Vec3>(n).download();
  const gpurt::Buffer<sdf::Vec3> pinned(in, gpurt::pinnedMemoryResource());
  gpurt::Buffer<sdf::Vec3> points(n);
  gpurt::Buffer<float> distances(n);
  std::vector<float> out(n);
  GPURT_CHECK(gpurt::memCacheTrim());
  bool uploaded = false;
  race.add("gpurt", [&] { gpurt::transform(DistanceToBall<float>{}, in, out); });
  race.add("pinned upload", [&] {
    ok(cudaMemcpy(points.data(), pinned.data(), n * sizeof in[0], cudaMemcpyHostToDevice));
    uploaded = true;
  });
  const auto reset = [&] {
    spoil(points);
    spoilOnHost(out.data(), n * sizeof(float));
    uploaded = false;
  };
  const auto digest = [&] {
    if (uploaded) {
      plainTransform(DistanceToBall<float>{}, points.data(), distances.data(), n);
      distances.download(out);
    }
    return digestOfHost(out.data(), n * sizeof(float));
  };
  GPURT_CHECK(gpurt::memCacheTrim());
  gpurt::transform(DistanceToBall<float>{}, in, out);
  gpurt::MemCacheStats cache{};
  GPURT_CHECK(gpurt::memCacheGetStats(&cache));
  std::printf("staging for %zu points: %zu MiB on the device, %zu MiB pinned\n", n,
              cache.device_cached_bytes >> 20, cache.pinned_cached_bytes >> 20);
  race.check(reset, digest).target("gpurt", {"pinned upload"}, 1 / 1.2).warmUps(0).run();
}

[[maybe_unused]] const bool registered =
    addRace("host-arrays/2^26", 5, [](Race& race) { raceHostArrays(race, 1 << 26, 6); }) &&
    addRace("host-arrays/2^20", 31, [](Race& race) { raceHostArrays(race, 1 << 20, 4); }) &&
    addRace("host-arrays/1024", 31, [](Race& race) { raceHostArrays(race, 1024, 1.3); }) &&
    addRace("host-arrays/floor", 11, [](Race& race) { raceAgainstUpload(race, 1 << 26); }) &&
    addRace("scaling/host-arrays", 3, [](Race& race) { raceAgainstUpload(race, std::size_t{10} << 26); });

}  // namespace
}  // namespace bench
