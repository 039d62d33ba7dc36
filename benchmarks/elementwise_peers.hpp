// The fastest ways to compute out[i] = operation(in[i]...) without gpurt.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_transform.cuh>
#include <string>
#include <vector>

#include "cuda_peers.hpp"

namespace bench {

template <class T>
struct PlusScaled {
  GPURT_HOST_DEVICE T operator()(T x, T y) const { return x + 3 * y; }
};

constexpr std::size_t PackBytes = 16;

template <class T, std::size_t Width>
struct alignas(PackBytes) Pack {
  T values[Width];
};

template <class Out, std::size_t Width, class Operation, class... In>
__device__ Pack<Out, Width> applyToPacks(const Operation& operation, const Pack<In, Width>... in) {
  Pack<Out, Width> results;
#pragma unroll
  for (std::size_t i = 0; i < Width; ++i) results.values[i] = operation(in.values[i]...);
  return results;
}

// A thread writes 16 bytes with one instruction, and reads their inputs 16 bytes at a time.
template <class Operation, class Out, class... In>
__global__ void packedKernel(Operation operation, std::size_t n, Out* __restrict__ out,
                             const In* __restrict__... in) {
  constexpr std::size_t Width = PackBytes / sizeof(Out);
  const std::size_t pack = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if ((pack + 1) * Width <= n) {
    reinterpret_cast<Pack<Out, Width>*>(out)[pack] =
        applyToPacks<Out, Width>(operation, reinterpret_cast<const Pack<In, Width>*>(in)[pack]...);
  } else {
    for (std::size_t i = pack * Width; i < n; ++i) out[i] = operation(in[i]...);
  }
}

template <class Operation, class Out, class First, class... Rest>
void queueThrustTransform(Operation operation, std::size_t n, Out* out, const First* first,
                          const Rest*... rest) {
  thrust::transform(thrust::cuda::par_nosync, first, first + n, rest..., out, operation);
}

// Adds CUB, Thrust and the packed kernel in three block sizes, and gives their names.
template <class Operation, class Out, class... In>
std::vector<std::string> addElementwisePeers(Race& race, Operation operation, std::size_t n, Out* out,
                                             const In*... in) {
  std::vector<std::string> names;
  const auto add = [&](std::string name, Race::Action queue) {
    race.add(names.emplace_back(std::move(name)), [queue = std::move(queue)] {
      queue();
      wait();
    });
  };
  add("cub", [=] { ok(cub::DeviceTransform::Transform(cuda::std::make_tuple(in...), out, n, operation)); });
  add("thrust", [=] { queueThrustTransform(operation, n, out, in...); });
  for (const unsigned block : {128U, 256U, 512U}) {
    const std::size_t perBlock = block * PackBytes / sizeof(Out);
    const auto blocks = static_cast<unsigned>((n + perBlock - 1) / perBlock);
    add("packed " + std::to_string(block),
        [=] { packedKernel<<<blocks, block>>>(operation, n, out, in...); });
  }
  return names;
}

}  // namespace bench
