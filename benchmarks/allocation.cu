// Allocating and freeing 64 MiB, against CUDA's own pools.
#include <cstdio>
#include <utility>

#include "peer_stream.hpp"

namespace bench {
namespace {

constexpr std::size_t Bytes = 64 << 20;

// In its checked run, a contender must be able to use its block's last byte.
class Contest {
 public:
  explicit Contest(Race& race) : race_(race) {
    const auto reset = [this] {
      checking_ = true;
      seen_ = 0;
    };
    race.check(reset, [this] { return seen_; });
  }

  // Both functions give 0 for success.
  template <class Allocate, class Release>
  void add(const std::string& name, Allocate allocate, Release release) {
    race_.add(name, [this, allocate, release] {
      void* block = nullptr;
      if (allocate(&block) != 0) throw std::runtime_error("the allocation failed");
      if (std::exchange(checking_, false)) use(static_cast<char*>(block) + Bytes - 1);
      if (release(block) != 0) throw std::runtime_error("the free failed");
    });
  }

 private:
  void use(char* lastByte) {
    const unsigned char mark = 7;
    wait();
    ok(cudaMemcpy(lastByte, &mark, 1, cudaMemcpyDefault));
    ok(cudaMemcpy(&seen_, lastByte, 1, cudaMemcpyDefault));
  }

  Race& race_;
  bool checking_ = false;
  unsigned char seen_ = 0;
};

using Pool = std::shared_ptr<CUmemPoolHandle_st>;

// Null if this CUDA or this machine has no such pool.
Pool makePool(cudaMemLocationType place) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = place;
  cudaMemPool_t created = nullptr;
  if (cudaMemPoolCreate(&created, &properties) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  Pool pool(created, cudaMemPoolDestroy);
  // Without this, the pool gives its memory back at every wait.
  std::uint64_t keep = UINT64_MAX;
  ok(cudaMemPoolSetAttribute(created, cudaMemPoolAttrReleaseThreshold, &keep));
  const cudaMemAccessDesc byDevice{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  ok(cudaMemPoolSetAccess(created, &byDevice, 1));
  return pool;
}

// gpurt's plain calls give a block that any stream may use at once, and wait for the device before they free
// it. By CUDA's rules the first takes a wait too. The second peer omits that one, trusting that its stream is
// idle.
std::vector<std::string> addPoolWithWaits(Contest& contest, const Pool& pool, const PeerStream& stream) {
  const auto allocate = [&](void** block) {
    return cudaMallocFromPoolAsync(block, Bytes, pool.get(), stream.native());
  };
  const auto allocateAndWait = [&stream, allocate](void** block) {
    const cudaError_t status = allocate(block);
    stream.synchronize();
    return status;
  };
  const auto waitAndFree = [&](void* block) {
    wait();
    return cudaFreeAsync(block, stream.native());
  };
  contest.add("pool with two waits", allocateAndWait, waitAndFree);
  contest.add("pool with one wait", allocate, waitAndFree);
  return {"pool with two waits", "pool with one wait"};
}

void raceDevice(Race& race) {
  const PeerStream stream;
  const Pool pool = makePool(cudaMemLocationTypeDevice);
  Contest contest(race);
  contest.add("gpurt", [](void** block) { return gpurt_mem_alloc(block, Bytes); }, gpurt_mem_free);
  race.target("gpurt", addPoolWithWaits(contest, pool, stream), 0);
  contest.add("obvious: cudaMalloc", [](void** block) { return cudaMalloc(block, Bytes); }, cudaFree);
  race.target("gpurt", {"obvious: cudaMalloc"}, 20).batch(100, wait).run();
}

// A race of its own, since the obvious way is too slow to be repeated as often as a pool needs.
void racePinnedWithoutPool(Race& race) {
  Contest contest(race);
  contest.add("gpurt", [](void** block) { return gpurt_mem_alloc_host(block, Bytes); }, gpurt_mem_free_host);
  contest.add(
      "obvious: cudaMallocHost", [](void** block) { return cudaMallocHost(block, Bytes); }, cudaFreeHost);
  race.target("gpurt", {"obvious: cudaMallocHost"}, 1000).batch(3, wait).warmUps(1).run();
}

void racePinned(Race& race) {
  const PeerStream stream;
  Pool pool = makePool(cudaMemLocationTypeHost);
  if (!pool) pool = makePool(cudaMemLocationTypeHostNuma);
  Contest contest(race);
  contest.add("gpurt", [](void** block) { return gpurt_mem_alloc_host(block, Bytes); }, gpurt_mem_free_host);
  if (pool) {
    race.target("gpurt", addPoolWithWaits(contest, pool, stream), 0);
  } else {
    std::puts("CUDA has no pool of pinned memory here, so gpurt runs alone");
  }
  race.batch(100, wait).run();
}

void raceStreamOrdered(Race& race) {
  const gpurt::Stream ours;
  const PeerStream stream;
  const Pool pool = makePool(cudaMemLocationTypeDevice);
  Contest contest(race);
  contest.add(
      "gpurt", [&](void** block) { return gpurt::memAllocAsync(block, Bytes, ours); },
      [&](void* block) { return gpurt::memFreeAsync(block, ours); });
  contest.add(
      "pool",
      [&](void** block) { return cudaMallocFromPoolAsync(block, Bytes, pool.get(), stream.native()); },
      [&](void* block) { return cudaFreeAsync(block, stream.native()); });
  race.target("gpurt", {"pool"}, 2).batch(2000, wait).run();
}

[[maybe_unused]] const bool registered = addRace("allocate/device", 15, raceDevice) &&
                                         addRace("allocate/pinned", 31, racePinned) &&
                                         addRace("allocate/pinned-without-pool", 5, racePinnedWithoutPool) &&
                                         addRace("allocate/stream-ordered", 31, raceStreamOrdered);

}  // namespace
}  // namespace bench
