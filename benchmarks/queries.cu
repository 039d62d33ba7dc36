// The heavy query, in input order and in Morton order.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_radix_sort.cuh>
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

struct ListKeys {
  gpurt::MortonKey3 key;
  const sdf::Vec3* points;
  std::uint32_t *keys, *places;
  __device__ void operator()(std::uint32_t i) const {
    keys[i] = key(points[i]);
    places[i] = i;
  }
};

struct InOrder {
  sdf::SignedDistance query;
  const sdf::Vec3* points;
  float* distances;
  const std::uint32_t* order;
  __device__ void operator()(std::uint32_t visit) const {
    const std::uint32_t i = order[visit];
    distances[i] = query(points[i]);
  }
};

// Sorts the visits by the highest bits of a Morton key, with all its memory allocated beforehand.
class SortingPeer {
 public:
  static constexpr int KeyBits = 30;

  SortingPeer(Bunny& bunny, const gpurt::MortonKey3& key) : bunny_(bunny), key_(key) {
    std::size_t bytes = 0;
    ok(radixSort(nullptr, bytes, KeyBits));
    scratch_ = gpurt::Buffer<char>(bytes);
  }

  // Every 8 bits cost a pass.
  void queueSort(int bits) {
    stream_.forEach(n_, 256, ListKeys{key_, bunny_.points.data(), keys_.data(), places_.data()});
    std::size_t bytes = scratch_.size();
    ok(radixSort(scratch_.data(), bytes, bits));
  }

  // The query's own kernel gathers the points and scatters the results.
  void query(unsigned block) {
    stream_.forEach(n_, block,
                    InOrder{bunny_.query, bunny_.points.data(), bunny_.distances.data(), order_.data()});
    stream_.synchronize();
  }

  void spoilOrder() { order_.fill(0); }

 private:
  cudaError_t radixSort(void* scratch, std::size_t& bytes, int bits) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys_.data(), sortedKeys_.data(), places_.data(),
                                           order_.data(), static_cast<int>(n_), KeyBits - bits, KeyBits,
                                           stream_.native());
  }

  Bunny& bunny_;
  gpurt::MortonKey3 key_;
  std::size_t n_ = bunny_.points.size();
  PeerStream stream_;
  gpurt::Buffer<std::uint32_t> keys_{n_}, sortedKeys_{n_}, places_{n_}, order_{n_};
  gpurt::Buffer<char> scratch_;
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

  const std::vector<std::string> unsorted{"obvious: plain", "obvious: thrust", "obvious: cub"};
  race.add(unsorted[0], [&] { plainTransform(bunny.query, in, out, n); });
  race.add(unsorted[1], [&] {
    thrust::transform(thrust::cuda::par_nosync, in, in + n, out, bunny.query);
    wait();
  });
  race.add(unsorted[2], [&] {
    ok(cub::DeviceTransform::Transform(in, out, n, bunny.query));
    wait();
  });

  SortingPeer peer(bunny, key), sortedOnce(bunny, key);
  sortedOnce.queueSort(SortingPeer::KeyBits);
  std::vector<std::string> sorting, reusing;
  for (const unsigned block : {64U, 128U, 256U}) {
    const std::string blocks = " in blocks of " + std::to_string(block);
    for (const int bits : {16, 24, SortingPeer::KeyBits}) {
      race.add(sorting.emplace_back("sort of " + std::to_string(bits) + " bits" + blocks), [&, bits, block] {
        peer.queueSort(bits);
        peer.query(block);
      });
    }
    race.add(reusing.emplace_back("sorted once" + blocks), [&, block] { sortedOnce.query(block); });
  }

  const auto reset = [&] {
    spoil(bunny.distances);
    peer.spoilOrder();
  };
  race.check(reset, [&] { return digestOfDevice(out, n * sizeof *out); });
  race.target("gpurt", unsorted, 0.99)
      .target("ordered", sorting, 0)
      .target("ordered", unsorted, onGrid ? 0 : 2.4);
  race.target("order reused", reusing, 0).warmUps(0).run();
}

void raceBunnyOnHostArrays(Race& race) {
  const Bunny bunny;
  HostArrays arrays(bunny.query, bunny.points.size());
  arrays.addTo(race, 1.0);
  race.warmUps(0).run();
}

[[maybe_unused]] const bool registered =
    addRace("bunny/random", 5, [](Race& race) { raceBunny(race, false); }) &&
    addRace("bunny/grid", 5, [](Race& race) { raceBunny(race, true); }) &&
    addRace("bunny/host-arrays", 5, raceBunnyOnHostArrays);

}  // namespace
}  // namespace bench
