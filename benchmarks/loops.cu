// Light loops against the plain kernel, Thrust and CUB, and the cost of a launch.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform.h>

#include <cub/device/device_transform.cuh>

#include "cuda_peers.hpp"

namespace bench {
namespace {

template <class Query, class In, class Out>
void raceTransform(Race& race) {
  const std::size_t n = 2 * Gibibyte / (sizeof(In) + sizeof(Out));
  const gpurt::Buffer<In> in = randomBuffer<In>(n);
  gpurt::Buffer<In> shifted(n + 1);
  gpurt::Buffer<Out> out(n);
  gpurt::Buffer<Out> shiftedOut(n + 3);
  GPURT_CHECK(gpurt::memcpy(shifted.data() + 1, in.data(), n * sizeof(In), gpurt::MemcpyDefault));
  const gpurt::PODSpan<const In> oddIn(shifted.data() + 1, n);
  const gpurt::PODSpan<Out> oddOut(shiftedOut.data() + 3, n);
  const Out* written = out.data();
  const Query query;
  const auto add = [&](const char* name, Out* target, auto run) {
    race.add(name, [&written, target, run] {
      run();
      written = target;
    });
  };
  add("gpurt", out.data(), [&] { gpurt::transform(query, in, out); });
  add("unaligned", oddOut.data(), [&] { gpurt::transform(query, oddIn, oddOut); });
  add("plain", out.data(), [&] { plainTransform(query, in.data(), out.data(), n); });
  add("thrust", out.data(),
      [&] { thrust::transform(thrust::device, in.data(), in.data() + n, out.data(), query); });
  add("cub", out.data(), [&] {
    ok(cub::DeviceTransform::Transform(in.data(), out.data(), n, query));
    wait();
  });
  if constexpr (std::is_same_v<In, Out>) {
    add("in place", out.data(), [&] { gpurt::transform(query, out, out); });
    race.target("in place", {"cub", "thrust"}, 0.9);
  }
  const auto reset = [&] {
    GPURT_CHECK(gpurt::memcpy(out.data(), in.data(), n * sizeof(Out), gpurt::MemcpyDefault));
    spoil(shiftedOut);
    written = out.data();
  };
  race.check(reset, [&] { return digestOfDevice(written, n * sizeof(Out)); }).bytes(2.0 * Gibibyte);
  race.target("gpurt", {"cub", "thrust"}, 0.99).target("unaligned", {"cub", "thrust"}, 0.9).run();
}

template <class F>
void addIndexLoops(Race& race, std::size_t n, F f) {
  race.add("gpurt", [=] { gpurt::parallelFor(n, f); });
  race.add("plain", [=] { plainFor(n, f); });
  race.add("thrust",
           [=] { thrust::for_each_n(thrust::device, thrust::counting_iterator<std::size_t>(0), n, f); });
}

using FloatMap = Map<Affine<float>, float, float>;

void raceMap(Race& race) {
  const gpurt::Buffer<float> in = randomBuffer<float>(Gibibyte / 4);
  gpurt::Buffer<float> out(in.size());
  addIndexLoops(race, in.size(), FloatMap{{}, in.data(), out.data()});
  checkOutput(race, out);
  race.bytes(2.0 * Gibibyte).target("gpurt", {"plain"}, 1.5).target("gpurt", {"thrust"}, 1.0).run();
}

void raceTriad(Race& race) {
  const std::size_t n = 2 * Gibibyte / 24;
  const gpurt::Buffer<double> b = randomBuffer<double>(n, 1);
  const gpurt::Buffer<double> c = randomBuffer<double>(n, 2);
  gpurt::Buffer<double> a(n);
  addIndexLoops(race, n, Triad<double>{a.data(), b.data(), c.data()});
  checkOutput(race, a);
  race.bytes(2.0 * Gibibyte).target("gpurt", {"plain", "thrust"}, 0.99).run();
}

void raceLaunchAndWait(Race& race) {
  const gpurt::Buffer<float> in = randomBuffer<float>(1024);
  gpurt::Buffer<float> out(in.size());
  addIndexLoops(race, in.size(), FloatMap{{}, in.data(), out.data()});
  checkOutput(race, out);
  race.batch(200).target("gpurt", {"plain"}, 1 / 1.03).run();
}

void raceQueuedLaunch(Race& race) {
  const gpurt::Buffer<float> in = randomBuffer<float>(1024);
  gpurt::Buffer<float> out(in.size());
  const FloatMap f{{}, in.data(), out.data()};
  const gpurt::Stream stream;
  const auto native = stream.native<cudaStream_t>();
  race.add("gpurt", [&] { gpurt::parallelFor(in.size(), f, stream); });
  race.add("raw", [&] { queuePlain(in.size(), f, native); });
  checkOutput(race, out);
  race.batch(2000, wait).target("gpurt", {"raw"}, 1.0).run();
}

[[maybe_unused]] const bool registered =
    addRace("transform/u8", 31, raceTransform<Affine<std::uint8_t>, std::uint8_t, std::uint8_t>) &&
    addRace("transform/f32", 31, raceTransform<Affine<float>, float, float>) &&
    addRace("transform/f64", 31, raceTransform<Affine<double>, double, double>) &&
    addRace("transform/3f32", 31, raceTransform<DistanceToBall<float>, sdf::Vec3, float>) &&
    addRace("transform/3f64", 31, raceTransform<DistanceToBall<double>, sdf::Vec3d, double>) &&
    addRace("parallelFor/map-f32", 31, raceMap) && addRace("parallelFor/triad-f64", 31, raceTriad) &&
    addRace("launch/and-wait", 31, raceLaunchAndWait) && addRace("launch/queued", 31, raceQueuedLaunch);

}  // namespace
}  // namespace bench
