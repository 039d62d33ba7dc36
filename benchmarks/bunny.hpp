#pragma once

#include "race.hpp"
#include "sdf/bvh.hpp"
#include "workloads.hpp"

namespace bench {

// The demo's query on the device, with random points in its bounding cube.
struct Bunny {
  sdf::Bvh bvh = sdf::buildBvh(sdf::readObj(meshPath()));
  gpurt::Pool onDevice = gpurt::Pool::mirror(bvh.pool, gpurt::memoryResource());
  sdf::SignedDistance query = bvh.queryIn(onDevice);
  gpurt::Buffer<sdf::Vec3> points = randomBuffer<sdf::Vec3>(std::size_t{1} << 22);
  gpurt::Buffer<float> distances{points.size()};
};

}  // namespace bench
