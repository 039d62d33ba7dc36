// A mesh's bounding volume hierarchy, built in one Pool so that it reaches the device in one copy.
#pragma once

#include <gpurt/pod_vector.hpp>

#include "mesh.hpp"
#include "signed_distance.hpp"

namespace sdf {

// The tree's coordinates are centred and reach 1 on the longest axis, so floats serve a mesh of any size and
// place.
struct Bvh {
  gpurt::Pool pool{gpurt::hostMemoryResource()};
  gpurt::PODVector<Node> nodes;
  gpurt::PODVector<Triangle> triangles;
  std::vector<std::uint32_t> meshFaces;  // the face that each triangle came from
  Vec3 halfExtent{};
  Vec3d meshCentre{};
  double meshUnitsPerUnit = 1;

  // `copy` is this tree's pool or a mirror of it.
  SignedDistance queryIn(const gpurt::Pool& copy) const {
    return {gpurt::rebasedView(copy, nodes), gpurt::rebasedView(copy, triangles)};
  }
};

Bvh buildBvh(const Mesh& mesh);

}  // namespace sdf
