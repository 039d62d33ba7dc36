// The heavy query, in input order and in Morton order.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_transform.cuh>
#include <gpurt/morton.hpp>
#include <gpurt/ordered.hpp>

#include "bunny.hpp"
#include "host_arrays.hpp"
#include "sdf/grid.hpp"

namespace bench {
namespace {

struct PlaceOnGrid {
  sdf::Grid grid;
  sdf::Vec3* points;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { points[i] = grid.point(i); }
};

void raceBunny(Race& race, bool onGrid) {
  Bunny bunny;
  const sdf::Vec3* in = bunny.points.data();
  float* out = bunny.distances.data();
  const std::size_t n = bunny.points.size();
  if (onGrid) gpurt::parallelFor(n, PlaceOnGrid{{162, 161, 161, 2.3F / 161}, bunny.points.data()});
  const gpurt::MortonKey3 key(sdf::Vec3{-1, -1, -1}, sdf::Vec3{1, 1, 1});
  const gpurt::Order order = gpurt::makeOrder(key, bunny.points);
  race.add("gpurt", [&] { gpurt::transform(bunny.query, bunny.points, bunny.distances); });
  race.add("ordered", [&] { gpurt::transformOrdered(bunny.query, key, bunny.points, bunny.distances); });
  race.add("order reused",
           [&] { gpurt::transformOrdered(bunny.query, order, bunny.points, bunny.distances); });
  race.add("plain", [&] { plainTransform(bunny.query, in, out, n); });
  race.add("thrust", [&] { thrust::transform(thrust::device, in, in + n, out, bunny.query); });
  race.add("cub", [&] {
    ok(cub::DeviceTransform::Transform(in, out, n, bunny.query));
    wait();
  });
  checkOutput(race, bunny.distances);
  race.target("gpurt", {"plain", "thrust", "cub"}, 0.99)
      .target("ordered", {"plain", "thrust", "cub"}, onGrid ? 0 : 2.4)
      .run();
}

void raceBunnyOnHostArrays(Race& race) {
  const Bunny bunny;
  const HostArrays arrays(race, bunny.query, bunny.points.size());
  race.target("gpurt", {"by hand"}, 1.0).run();
}

[[maybe_unused]] const bool registered =
    addRace("bunny/random", 7, [](Race& race) { raceBunny(race, false); }) &&
    addRace("bunny/grid", 7, [](Race& race) { raceBunny(race, true); }) &&
    addRace("bunny/host-arrays", 7, raceBunnyOnHostArrays);

}  // namespace
}  // namespace bench
