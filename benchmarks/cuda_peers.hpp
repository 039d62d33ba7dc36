// The plain kernel, and what else the CUDA races need to run and check their peers.
#pragma once

#include <memory>
#include <stdexcept>

#include "race.hpp"
#include "workloads.hpp"

namespace bench {

inline void ok(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void wait() { ok(cudaDeviceSynchronize()); }

template <class F>
__global__ void __launch_bounds__(128, 3) plainKernel(F f, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * 128 + threadIdx.x;
  if (i < n) f(i);
}

template <class F>
void queuePlain(std::size_t n, const F& f, cudaStream_t stream = nullptr) {
  plainKernel<<<static_cast<unsigned>((n + 127) / 128), 128, 0, stream>>>(f, n);
}

template <class F>
void plainFor(std::size_t n, const F& f) {
  queuePlain(n, f);
  wait();
}

template <class Query, class In, class Out>
void plainTransform(const Query& query, const In* in, Out* out, std::size_t n) {
  plainFor(n, Map<Query, In, Out>{query, in, out});
}

// Asks `call` for its scratch size, and returns a function that runs it.
template <class Call>
auto withScratch(const Call& call) {
  std::size_t bytes = 0;
  ok(call(nullptr, bytes));
  return [call, scratch = std::make_shared<gpurt::Buffer<char>>(bytes)] {
    std::size_t size = scratch->size();
    ok(call(scratch->data(), size));
  };
}

// As digestOfHost, by a kernel that does not go through gpurt.
double digestOfDevice(const void* data, std::size_t bytes);

// The output's every byte must agree.
template <class T>
void checkOutput(Race& race, gpurt::Buffer<T>& out) {
  race.check([&out] { spoil(out); }, [&out] { return digestOfDevice(out.data(), out.size() * sizeof(T)); });
}

}  // namespace bench
