// The sum of a solver's vectors, whose functor usually stores too and so takes one value after the other. A
// block walks along a strip with few values for each thread, and the last block to finish adds up all strips.
#pragma once

#include <gpurt/detail/portable/reduce_tree.hpp>

namespace gpurt::detail {

constexpr unsigned StripThreads = 256;
// A group of lanes reduces a run at a time.
constexpr unsigned RunLength = 2 * Lanes;
constexpr unsigned ShortestStrip = StripThreads / Lanes * RunLength;
constexpr unsigned LongestStrip = 2 * Lanes * RunLength;
constexpr unsigned StripsOfALane = 8;
constexpr unsigned MostStrips = StripThreads * StripsOfALane;

#ifdef GPURT_GPU_COMPILE
inline namespace GPURT_DETAIL_COMPILER {

template <class Values>
class StripTree : DeviceTree<Values, true> {
  using Tree = DeviceTree<Values, true>;
  using T = typename Values::T;

 public:
  using Tree::Tree;

  __device__ __forceinline__ void reduceStrip(const ReductionPass& pass) const {
    alignas(T) __shared__ unsigned char bytes[LongestStrip / RunLength * sizeof(T)];
    __shared__ bool isLast;
    T* const shared = reinterpret_cast<T*>(bytes);
    const unsigned group = threadIdx.x / Lanes;
    const unsigned first = blockIdx.x * pass.perStrip;
    const unsigned present = lesser(static_cast<unsigned>(pass.count) - first, pass.perStrip);
#pragma unroll 1
    for (unsigned start = group * RunLength; start < present; start += ShortestStrip) {
      const T sum = present - start >= RunLength ? reduceRun(first + start)
                                                 : this->reduceRagged(first + start, present - start);
      if (Tree::lane() == 0) shared[start / RunLength] = sum;
    }
    __syncthreads();
    T* const ofStrip = static_cast<T*>(pass.counters != nullptr ? pass.partials : pass.results);
    if (group == 0) {
      const T sum = this->template reduceSpread<2>(shared, (present + RunLength - 1) / RunLength);
      if (threadIdx.x == 0) {
        ofStrip[blockIdx.x] = sum;
        isLast = pass.counters != nullptr && arrive(pass.counters, gridDim.x - 1) == gridDim.x - 1;
      }
    }
    __syncthreads();
    if (isLast) reduceAllStrips(pass, shared);
  }

 private:
  __device__ static unsigned lesser(unsigned a, unsigned b) { return a < b ? a : b; }

  __device__ __forceinline__ T reduceRun(unsigned first) const {
    const T left = this->template reduceNeighbours<1>(first + Tree::lane(), 1);
    const T right = this->template reduceNeighbours<1>(first + Lanes + Tree::lane(), 1);
    T sum = this->joinAcross(left, right, 1);
#pragma unroll
    for (unsigned bit = 2; bit < Lanes; bit *= 2) sum = this->joinDown(sum, bit);
    return this->joinDown(sum, 1);
  }

  __device__ __forceinline__ void reduceAllStrips(const ReductionPass& pass, T* shared) const {
    constexpr unsigned PerGroup = Lanes * StripsOfALane;
    followFirstLane();
    const unsigned group = threadIdx.x / Lanes;
    const unsigned first = group * PerGroup;
    if (first < gridDim.x) {
      const T sum = this->template reduceSpread<StripsOfALane>(static_cast<const T*>(pass.partials) + first,
                                                               lesser(gridDim.x - first, PerGroup));
      if (Tree::lane() == 0) shared[group] = sum;
    }
    __syncthreads();
    if (group != 0) return;
    const T sum = this->template reduceSpread<1>(shared, (gridDim.x + PerGroup - 1) / PerGroup);
    if (threadIdx.x == 0) Tree::publish(pass, 0, sum);
  }
};

}  // namespace GPURT_DETAIL_COMPILER
#endif

}  // namespace gpurt::detail
