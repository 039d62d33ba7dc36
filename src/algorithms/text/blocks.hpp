// What the kernels of every algorithm use. A group is Lanes neighbouring threads, whatever the warp's width.
using namespace gpurt::detail;

#define KERNEL(threads, blocks) GPURT_DETAIL_ENTRY_WITH(threads, blocks)

__device__ __forceinline__ unsigned thisLane() { return threadIdx.x % Lanes; }
__device__ __forceinline__ unsigned thisGroup() { return threadIdx.x / Lanes; }
__device__ __forceinline__ unsigned earlierLanes() { return (1U << thisLane()) - 1; }

// A bit for each lane of the group in which `holds` is true.
__device__ __forceinline__ unsigned lanesWhere(bool holds) {
#ifdef __HIP__
  return static_cast<unsigned>(__ballot(holds) >> (__lane_id() & Lanes));
#else
  return __ballot_sync(~0U, holds);
#endif
}

// The combination of the values up to this lane's.
template <class T, class Combine>
__device__ __forceinline__ T scanLanes(T value, const Combine& combine) {
#pragma unroll
  for (unsigned distance = 1; distance < Lanes; distance *= 2) {
    const T earlier = fromLane(value, (thisLane() - distance) % Lanes);
    if (thisLane() >= distance) value = combine(earlier, value);
  }
  return value;
}

// Numbers the blocks as they begin, so that one only ever waits for others that are running.
__device__ __forceinline__ unsigned takeTile(uint64_t* ticket) {
  __shared__ unsigned tile;
  if (threadIdx.x == 0) tile = ::atomicAdd(reinterpret_cast<unsigned*>(ticket), 1U);
  __syncthreads();
  return tile;
}

// For a word that holds all of its own message, and so needs no fence.
__device__ __forceinline__ uint64_t peek(const uint64_t* word) {
#ifdef __HIP__
  return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  return *static_cast<const volatile uint64_t*>(word);
#endif
}

__device__ __forceinline__ void post(uint64_t* word, uint64_t message) {
#ifdef __HIP__
  __hip_atomic_store(word, message, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  *static_cast<volatile uint64_t*>(word) = message;
#endif
}

template <class Visit>
__device__ __forceinline__ void forEachBelow(uint64_t count, const Visit& visit) {
  const uint64_t stride = uint64_t{gridDim.x} * PlainThreads;
  for (uint64_t place = uint64_t{blockIdx.x} * PlainThreads + threadIdx.x; place < count; place += stride)
    visit(place);
}

KERNEL(PlainThreads, 1) clear(uint64_t* words, uint64_t count, uint64_t trail) {
  awaitPredecessor(trail);
  forEachBelow(count, [&](uint64_t place) { words[place] = 0; });
}
