// Copies, the host-to-host pipeline and allocation.
#include <cstdio>

#include "host_arrays.hpp"

namespace bench {
namespace {

void raceHostArrays(Race& race, std::size_t n, double target) {
  GPURT_CHECK(gpurt::memCacheTrim());
  const HostArrays arrays(race, DistanceToBall<float>{}, n);
  // A live allocation keeps the driver's block for small allocations, as in any real program.
  const gpurt::Buffer<char> resident(1);
  race.batch(n <= 1024 ? 100 : 1).target("gpurt", {"by hand"}, target).run();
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
    std::fill(out.begin(), out.end(), -1.0F);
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
  race.check(reset, digest).target("gpurt", {"pinned upload"}, 1 / 1.2).run();
}

void raceCopy(Race& race, std::size_t bytes, bool upload, double target) {
  gpurt::Buffer<std::uint32_t> device = randomBuffer<std::uint32_t>(bytes / 4);
  std::vector<std::uint32_t> host = device.download();
  void* dst = upload ? static_cast<void*>(device.data()) : host.data();
  const void* src = upload ? static_cast<void*>(host.data()) : device.data();
  race.add("gpurt", [&] { GPURT_CHECK(gpurt::memcpy(dst, src, bytes, gpurt::MemcpyDefault)); });
  race.add("cudaMemcpy", [&] {
    ok(cudaMemcpy(dst, src, bytes, cudaMemcpyDefault));
    wait();
  });
  if (upload) {
    checkOutput(race, device);
  } else {
    race.check([&] { std::fill(host.begin(), host.end(), 1); }, [&] { return digestOfHost(dst, bytes); });
  }
  race.bytes(static_cast<double>(bytes)).target("gpurt", {"cudaMemcpy"}, target).run();
}

// Each contender allocates and frees 64 MiB. In the checked run it must also be able to use the last byte.
template <class Ours, class Theirs>
void raceAllocation(Race& race, int batch, double target, const Ours& ours, const Theirs& theirs) {
  constexpr std::size_t Bytes = 64 << 20;
  bool checking = false;
  unsigned char seen = 0;
  const auto use = [&](void* block) {
    if (!std::exchange(checking, false)) return;
    const unsigned char mark = 7;
    wait();
    ok(cudaMemcpy(static_cast<char*>(block) + Bytes - 1, &mark, 1, cudaMemcpyDefault));
    ok(cudaMemcpy(&seen, static_cast<char*>(block) + Bytes - 1, 1, cudaMemcpyDefault));
  };
  race.add("gpurt", [&] { ours(Bytes, use); }).add("cuda", [&] { theirs(Bytes, use); });
  const auto reset = [&] {
    checking = true;
    seen = 0;
  };
  race.check(reset, [&] { return seen; }).batch(batch, wait).target("gpurt", {"cuda"}, target).run();
}

template <class Allocate, class Release>
auto cycle(Allocate allocate, Release release) {
  return [=](std::size_t bytes, const auto& use) {
    void* block = nullptr;
    if (allocate(&block, bytes) != 0) throw std::runtime_error("the allocation failed");
    use(block);
    if (release(block) != 0) throw std::runtime_error("the free failed");
  };
}

void raceDeviceAllocation(Race& race) {
  raceAllocation(race, 50, 20, cycle(gpurt_mem_alloc, gpurt_mem_free),
                 cycle([](void** block, std::size_t bytes) { return cudaMalloc(block, bytes); }, cudaFree));
}

void racePinnedAllocation(Race& race) {
  raceAllocation(
      race, 5, 1000, cycle(gpurt_mem_alloc_host, gpurt_mem_free_host),
      cycle([](void** block, std::size_t bytes) { return cudaMallocHost(block, bytes); }, cudaFreeHost));
}

void raceOrderedAllocation(Race& race) {
  const gpurt::Stream stream;
  const auto native = stream.native<cudaStream_t>();
  // Without this, CUDA's pool gives its memory back at every wait.
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep = UINT64_MAX;
  ok(cudaDeviceGetDefaultMemPool(&pool, 0));
  ok(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  raceAllocation(
      race, 2000, 2,
      cycle([&](void** block, std::size_t bytes) { return gpurt::memAllocAsync(block, bytes, stream); },
            [&](void* block) { return gpurt::memFreeAsync(block, stream); }),
      cycle([&](void** block, std::size_t bytes) { return cudaMallocAsync(block, bytes, native); },
            [&](void* block) { return cudaFreeAsync(block, native); }));
}

[[maybe_unused]] const bool registered =
    addRace("host-arrays/2^26", 7, [](Race& race) { raceHostArrays(race, 1 << 26, 6); }) &&
    addRace("host-arrays/2^20", 31, [](Race& race) { raceHostArrays(race, 1 << 20, 4); }) &&
    addRace("host-arrays/1024", 31, [](Race& race) { raceHostArrays(race, 1024, 1.3); }) &&
    addRace("host-arrays/floor", 11, [](Race& race) { raceAgainstUpload(race, 1 << 26); }) &&
    addRace("scaling/host-arrays", 3, [](Race& race) { raceAgainstUpload(race, std::size_t{10} << 26); }) &&
    addRace("memcpy/up-1GiB", 5, [](Race& race) { raceCopy(race, Gibibyte, true, 3); }) &&
    addRace("memcpy/down-1GiB", 5, [](Race& race) { raceCopy(race, Gibibyte, false, 3); }) &&
    addRace("memcpy/up-4MiB", 31, [](Race& race) { raceCopy(race, 4 << 20, true, 0); }) &&
    addRace("memcpy/down-4MiB", 31, [](Race& race) { raceCopy(race, 4 << 20, false, 0); }) &&
    addRace("allocate/device", 15, raceDeviceAllocation) &&
    addRace("allocate/pinned", 5, racePinnedAllocation) &&
    addRace("allocate/stream-ordered", 31, raceOrderedAllocation);

}  // namespace
}  // namespace bench
