// transform from host vector to host vector, against what a program would otherwise do.
#pragma once

#include <algorithm>
#include <vector>

#include "cuda_peers.hpp"

namespace bench {

template <class Query>
class HostArrays {
 public:
  HostArrays(Race& race, const Query& query, std::size_t n)
      : in(randomBuffer<sdf::Vec3>(n).download()), out(n) {
    race.add("gpurt", [this, query] { gpurt::transform(query, in, out); });
    race.add("by hand", [this, query] { allocateCopyRunCopyFree(query); });
    race.check([this] { std::fill(out.begin(), out.end(), -1.0F); },
               [this] { return digestOfHost(out.data(), out.size() * sizeof(float)); });
  }

  std::vector<sdf::Vec3> in;
  std::vector<float> out;

 private:
  void allocateCopyRunCopyFree(const Query& query) {
    sdf::Vec3* points = nullptr;
    float* results = nullptr;
    ok(cudaMalloc(&points, in.size() * sizeof *points));
    ok(cudaMalloc(&results, out.size() * sizeof *results));
    ok(cudaMemcpy(points, in.data(), in.size() * sizeof *points, cudaMemcpyHostToDevice));
    queuePlain(in.size(), Map<Query, sdf::Vec3, float>{query, points, results});
    ok(cudaMemcpy(out.data(), results, out.size() * sizeof *results, cudaMemcpyDeviceToHost));
    ok(cudaFree(points));
    ok(cudaFree(results));
  }
};

}  // namespace bench
