// A hand-written sum of term(in[i]...) in one launch, which loads four elements at a time.
#pragma once

#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "peer_stream.hpp"

namespace bench {

constexpr int SumThreads = 256;

template <class T>
struct alignas(16) Quad {
  T a, b, c, d;
};

template <class Term, class... In>
__device__ auto sumOfQuads(Term term, const Quad<In>... in) {
  return (term(in.a...) + term(in.b...)) + (term(in.c...) + term(in.d...));
}

// One block needs no second stage. Of several, the one that finishes last adds up the results of all.
template <class T, class Term, class... In>
__global__ void __launch_bounds__(SumThreads)
    sumKernel(int n, T* ofBlock, unsigned* finishedBlocks, T* result, Term term, const In*... in) {
  using BlockReduce = cub::BlockReduce<T, SumThreads>;
  __shared__ typename BlockReduce::TempStorage scratch;
  __shared__ bool isLast;
  T sum = threadX() < n % 4 ? term(in[n - 1 - threadX()]...) : 0;
#pragma unroll 4
  for (int i = threadX(); i < n / 4; i += static_cast<int>(gridDim.x) * SumThreads)
    sum += sumOfQuads(term, reinterpret_cast<const Quad<In>*>(in)[i]...);
  sum = BlockReduce(scratch).Sum(sum);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) {
      ofBlock[blockIdx.x] = sum;
      __threadfence();
      isLast = atomicInc(finishedBlocks, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    __syncthreads();
    if (!isLast) return;
    sum = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += SumThreads) sum += __ldcg(ofBlock + block);
    sum = BlockReduce(scratch).Sum(sum);
  }
  if (threadIdx.x == 0) *result = sum;
}

template <class T>
class OneLaunchSum {
 public:
  explicit OneLaunchSum(int n) : n_(n) {}

  template <class Term, class... In>
  void queue(const PeerStream& stream, T* result, Term term, const In*... in) {
    stream.launch(sumKernel<T, Term, In...>, blocks_ * SumThreads, SumThreads, n_, ofBlock_.data(),
                  finishedBlocks_.data(), result, term, in...);
  }

  void spoilPartialSums() { spoil(ofBlock_); }

 private:
  int n_;
  int blocks_ = std::min((n_ + 4 * SumThreads - 1) / (4 * SumThreads), 4 * multiprocessorCount());
  gpurt::Buffer<T> ofBlock_{static_cast<std::size_t>(blocks_)};
  gpurt::Buffer<unsigned> finishedBlocks_{std::vector<unsigned>{0}};
};

}  // namespace bench
