#include "cuda_peers.hpp"

namespace bench {
namespace {

__global__ void digestKernel(const unsigned char* bytes, std::size_t count, unsigned long long* sum) {
  unsigned long long own = 0;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count;
       i += std::size_t{gridDim.x} * blockDim.x) {
    own += bytes[i] * (scramble(i) | 1);
  }
  atomicAdd(sum, own);
}

}  // namespace

double digestOfDevice(const void* data, std::size_t bytes) {
  gpurt::Buffer<unsigned long long> sum(std::vector<unsigned long long>{0});
  digestKernel<<<1024, 256>>>(static_cast<const unsigned char*>(data), bytes, sum.data());
  ok(cudaGetLastError());
  return static_cast<double>(sum.download()[0] & DigestMask);
}

}  // namespace bench
