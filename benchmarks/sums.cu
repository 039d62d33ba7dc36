// Sums whose result the host needs. The peers write it straight to mapped memory, which the host polls, and
// have their scratch memory allocated beforehand.
#include <cub/device/device_reduce.cuh>
#include <gpurt/reduce.hpp>

#include "one_launch_sum.hpp"
#include "polled_value.hpp"

namespace bench {
namespace {

struct Identity {
  template <class T>
  __device__ T operator()(T value) const {
    return value;
  }
};

template <class T>
void raceSum(Race& race, int n, double targetOverObvious) {
  const gpurt::Buffer<T> values = randomBuffer<T>(static_cast<std::size_t>(n));
  T sum = 0;
  race.add("gpurt", [&] { sum = gpurt::parallelSum(values.size(), Load<T>{values.data()}); });

  const PeerStream stream;
  PolledValue<T> polled;
  gpurt::Buffer<T> onDevice(1);
  const auto cubSumInto = [&](T* result, cudaStream_t queue) {
    return withScratch([&values, n, result, queue](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(scratch, bytes, values.data(), result, n, queue);
    });
  };
  race.add("cub", [&, queueSum = cubSumInto(polled.address(), stream.native())] {
    queueSum();
    sum = polled.take(stream);
  });

  OneLaunchSum<T> own(n);
  race.add("own kernel", [&] {
    own.queue(stream, polled.address(), Identity{}, values.data());
    sum = polled.take(stream);
  });

  race.add("obvious: cub and cudaMemcpy", [&, queueSum = cubSumInto(onDevice.data(), nullptr)] {
    queueSum();
    ok(cudaMemcpy(&sum, onDevice.data(), sizeof sum, cudaMemcpyDeviceToHost));
  });
  const auto reset = [&] {
    stream.synchronize();
    sum = -1;
    spoil(onDevice);
    own.spoilPartialSums();
  };
  race.check(reset, [&] { return sum; }, 1e-5).batch(n <= 1 << 20 ? 100 : 1);
  race.target("gpurt", {"cub", "own kernel"}, 0)
      .target("gpurt", {"obvious: cub and cudaMemcpy"}, targetOverObvious)
      .run();
}

[[maybe_unused]] const bool registered =
    addRace("sum/f32-2^29", 31, [](Race& race) { raceSum<float>(race, 1 << 29, 0.98); }) &&
    addRace("sum/f64-2^28", 31, [](Race& race) { raceSum<double>(race, 1 << 28, 0.98); }) &&
    addRace("sum/f32-10^6", 31, [](Race& race) { raceSum<float>(race, 1000000, 0); }) &&
    addRace("sum/f32-1024", 31, [](Race& race) { raceSum<float>(race, 1024, 1.6); });

}  // namespace
}  // namespace bench
