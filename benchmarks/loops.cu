// Light loops against CUB, Thrust and hand-written kernels, and the cost of a launch.
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "elementwise_peers.hpp"
#include "peer_stream.hpp"

namespace bench {
namespace {

constexpr const char* Plain = "obvious: a thread an index";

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
  race.add("gpurt", [&] { gpurt::transform(query, in, out); });
  race.add("unaligned", [&] {
    gpurt::transform(query, oddIn, oddOut);
    written = oddOut.data();
  });
  std::vector<std::string> peers = addElementwisePeers(race, query, n, out.data(), in.data());
  // It is as fast as any when the elements are large.
  race.add(peers.emplace_back(Plain), [&] { plainTransform(query, in.data(), out.data(), n); });
  race.target("gpurt", peers, 0.99).target("gpurt", {Plain}, 0).target("unaligned", peers, 0.9);
  if constexpr (std::is_same_v<In, Out>) {
    race.add("in place", [&] { gpurt::transform(query, out, out); }).target("in place", peers, 0.9);
  }
  const auto reset = [&] {
    GPURT_CHECK(gpurt::memcpy(out.data(), in.data(), n * sizeof(Out), gpurt::MemcpyDefault));
    spoil(shiftedOut);
    written = out.data();
  };
  race.check(reset, [&] { return digestOfDevice(written, n * sizeof(Out)); }).bytes(2.0 * Gibibyte).run();
}

// Like gpurt, Thrust's for_each and the plain kernel see only `f`. The `elementwise` peers know its arrays.
template <class F>
void raceIndexLoop(Race& race, std::size_t n, F f, std::vector<std::string> elementwise, double overPlain,
                   double overThrust) {
  race.add("gpurt", [=] { gpurt::parallelFor(n, f); });
  race.add(elementwise.emplace_back(Plain), [=] { plainFor(n, f); });
  race.add(elementwise.emplace_back("thrust for_each"), [=] {
    thrust::for_each_n(thrust::cuda::par_nosync, thrust::counting_iterator<std::size_t>(0), n, f);
    wait();
  });
  race.target("gpurt", elementwise, 0).target("gpurt", {"thrust for_each"}, overThrust);
  race.target("gpurt", {Plain}, overPlain).bytes(2.0 * Gibibyte).run();
}

using FloatMap = Map<Affine<float>, float, float>;

void raceMap(Race& race) {
  const gpurt::Buffer<float> in = randomBuffer<float>(Gibibyte / 4);
  gpurt::Buffer<float> out(in.size());
  checkOutput(race, out);
  raceIndexLoop(race, in.size(), FloatMap{{}, in.data(), out.data()},
                addElementwisePeers(race, Affine<float>{}, in.size(), out.data(), in.data()), 1.5, 1.0);
}

void raceTriad(Race& race) {
  const std::size_t n = 2 * Gibibyte / 24;
  const gpurt::Buffer<double> b = randomBuffer<double>(n, 1);
  const gpurt::Buffer<double> c = randomBuffer<double>(n, 2);
  gpurt::Buffer<double> a(n);
  checkOutput(race, a);
  raceIndexLoop(race, n, Triad<double>{a.data(), b.data(), c.data()},
                addElementwisePeers(race, PlusScaled<double>{}, n, a.data(), b.data(), c.data()), 0.99, 0.99);
}

void raceLaunchAndWait(Race& race) {
  const gpurt::Buffer<float> in = randomBuffer<float>(1024);
  gpurt::Buffer<float> out(in.size());
  const FloatMap f{{}, in.data(), out.data()};
  const PeerStream stream;
  race.add("gpurt", [&] { gpurt::parallelFor(in.size(), f); });
  race.add("default stream", [&] { plainFor(in.size(), f); });
  race.add("own stream", [&] {
    stream.forEach(in.size(), 128, f);
    stream.synchronize();
  });
  checkOutput(race, out);
  race.batch(200).target("gpurt", {"default stream", "own stream"}, 1 / 1.03).run();
}

void raceQueuedLaunch(Race& race) {
  const gpurt::Buffer<float> in = randomBuffer<float>(1024);
  gpurt::Buffer<float> out(in.size());
  const FloatMap f{{}, in.data(), out.data()};
  const gpurt::Stream stream;
  const PeerStream own;
  race.add("gpurt", [&] { gpurt::parallelFor(in.size(), f, stream); });
  race.add("obvious: raw", [&] { queuePlain(in.size(), f, own.native()); });
  race.add("overlapping", [&] { own.forEach<true>(in.size(), 128, f); });
  checkOutput(race, out);
  race.batch(2000, wait)
      .target("gpurt", {"overlapping", "obvious: raw"}, 0)
      .target("gpurt", {"obvious: raw"}, 1.0)
      .run();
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
