// How threads cover a range or a box.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

// The axis, x, y or z, that holds an index of a box. Threads march along z, so a 2-D box skips y.
GPURT_HOST_DEVICE constexpr int axisOf(int index, int rank) { return rank == 2 && index == 1 ? 2 : index; }

template <int Rank>
GPURT_HOST_DEVICE constexpr int64_t secondIndex(int64_t y, int64_t z) {
  return axisOf(1, Rank) == 1 ? y : z;
}

// Always three axes. One that holds no index has a single point.
struct Extents {
  int64_t begin[3];
  uint64_t size[3];
};

// One launch's part of a box. A block is 2^xBits by 2^yBits threads, and the rest of it stands along z.
struct BoxPart {
  int64_t begin[3];
  unsigned size[3];
  unsigned xBits;
  unsigned yBits;
  unsigned layers;  // threads of a block along z
  unsigned march;   // points of a thread along z
};

#ifdef GPURT_GPU_COMPILE
// Every kernel starts with this, which allows it to be launched while its predecessor is still draining.
__device__ inline void awaitPredecessor() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

template <unsigned BlockSize, class Visit>
__device__ __forceinline__ void walkOnDevice(size_t first, unsigned count, unsigned perBlock,
                                             const Visit& visit) {
  const unsigned start = blockIdx.x * perBlock;
  const unsigned end = count - start < perBlock ? count : start + perBlock;
  // Not unrolled: that would not let loads pass the functor's stores, and would cost a heavy one registers.
#pragma unroll 1
  for (unsigned offset = start + threadIdx.x; offset < end; offset += BlockSize) visit(first + offset);
}

// Calls visit(i, j, k). An index beyond the rank means nothing.
template <int Rank, class Visit>
__device__ __forceinline__ void walkBoxOnDevice(const BoxPart& part, const Visit& visit) {
  const unsigned x = (blockIdx.x << part.xBits) + (threadIdx.x & ((1U << part.xBits) - 1));
  const unsigned y = (blockIdx.y << part.yBits) + ((threadIdx.x >> part.xBits) & ((1U << part.yBits) - 1));
  unsigned z = (blockIdx.z * part.layers + (threadIdx.x >> (part.xBits + part.yBits))) * part.march;
  if (x >= part.size[0] || y >= part.size[1]) return;
  const unsigned end = z + part.march < part.size[2] ? z + part.march : part.size[2];
#pragma unroll 1
  for (; z < end; ++z) {
    visit(part.begin[0] + x, secondIndex<Rank>(part.begin[1] + y, part.begin[2] + z), part.begin[2] + z);
  }
}
#endif

#ifndef GPURT_DETAIL_DEVICE_ONLY
// g++ -O2 vectorizes only loops of a known length that need no overlap test. Indices are independent.
// Unrolling then leaves one branch for a block of floats, where there would be five.
#if defined(__GNUC__) && !defined(__clang__) && !defined(GPURT_DEVICE_PASS)
#define GPURT_DETAIL_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#else
#define GPURT_DETAIL_INDEPENDENT_ITERATIONS
#endif

#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675  // nvcc passes the pragma on to g++, but warns that it does not know it
#endif

template <class Index, class Visit>
__attribute__((always_inline)) inline void forEachIndex(Index begin, Index end, const Visit& visit) {
#ifndef __clang__
  constexpr Index Block = 16;
  for (; end - begin >= Block; begin += Block) {
    GPURT_DETAIL_INDEPENDENT_ITERATIONS
    for (Index offset = 0; offset < Block; ++offset) visit(begin + offset);
  }
#endif
  for (; begin < end; ++begin) visit(begin);
}

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

// Calls row(iBegin, iEnd, j, k) for the points from `first` to `last`, counted with the first index fastest.
template <int Rank, class Row>
void walkBoxOnHost(const Extents& box, uint64_t first, uint64_t last, const Row& row) {
  const auto at = [&](int axis, uint64_t offset) {
    return static_cast<int64_t>(static_cast<uint64_t>(box.begin[axis]) + offset);
  };
  uint64_t x = first % box.size[0];
  uint64_t y = first / box.size[0] % box.size[1];
  uint64_t z = first / box.size[0] / box.size[1];
  for (uint64_t left = last - first; left != 0; x = 0) {
    const uint64_t length = box.size[0] - x < left ? box.size[0] - x : left;
    row(at(0, x), at(0, x + length), secondIndex<Rank>(at(1, y), at(2, z)), at(2, z));
    left -= length;
    if (++y == box.size[1]) {
      y = 0;
      ++z;
    }
  }
}

// A range that ends before it begins is empty.
inline Extents extentsOf(int rank, const int64_t* begin, const int64_t* end) noexcept {
  Extents box{{0, 0, 0}, {1, 1, 1}};
  for (int index = 0; index < rank; ++index) {
    const int axis = axisOf(index, rank);
    box.begin[axis] = begin[index];
    box.size[axis] = begin[index] < end[index]
                         ? static_cast<uint64_t>(end[index]) - static_cast<uint64_t>(begin[index])
                         : 0;
  }
  return box;
}

// Saturates, so that an overflow is refused as too many points.
inline uint64_t pointsIn(const Extents& box) noexcept {
  if (box.size[0] == 0 || box.size[1] == 0 || box.size[2] == 0) return 0;
  uint64_t points = 1;
  for (const uint64_t size : box.size) points = points > ~uint64_t{0} / size ? ~uint64_t{0} : points * size;
  return points;
}

constexpr unsigned ItemsOfLightFunctors = 3;
constexpr unsigned MarchOfLightFunctors = 3;

// Calls launch(part, blocksX, blocksY, blocksZ) until the box is covered, keeping within every vendor's grid.
template <class Launch>
int coverBox(const Extents& box, unsigned blockSize, unsigned march, const Launch& launch) {
  BoxPart part{};
  unsigned freeBits = static_cast<unsigned>(__builtin_ctz(blockSize));
  const auto widen = [&](unsigned& bits, uint64_t size, unsigned most) {
    for (; freeBits != 0 && bits < most && (uint64_t{1} << bits) < size; ++bits) --freeBits;
  };
  // Rows of one block share their neighbours in the cache, so a block is not all along x if it need not be.
  widen(part.xBits, box.size[0], 6);
  widen(part.yBits, box.size[1], 10);
  widen(part.xBits, box.size[0], 10);
  part.layers = blockSize >> (part.xBits + part.yBits);
  part.march = march;

  const uint64_t perBlock[3] = {1U << part.xBits, 1U << part.yBits, uint64_t{part.layers} * march};
  const uint64_t step[3] = {perBlock[0] << 21, perBlock[1] * 65535, perBlock[2] * 65535};
  // Gives the part its piece of one axis, and returns the blocks for that.
  const auto take = [&](int axis, uint64_t offset) {
    const uint64_t size = box.size[axis] - offset < step[axis] ? box.size[axis] - offset : step[axis];
    part.begin[axis] = static_cast<int64_t>(static_cast<uint64_t>(box.begin[axis]) + offset);
    part.size[axis] = static_cast<unsigned>(size);
    return static_cast<unsigned>((size + perBlock[axis] - 1) / perBlock[axis]);
  };
  for (uint64_t z = 0; z < box.size[2]; z += step[2]) {
    for (uint64_t y = 0; y < box.size[1]; y += step[1]) {
      for (uint64_t x = 0; x < box.size[0]; x += step[0]) {
        const unsigned blocks[3] = {take(0, x), take(1, y), take(2, z)};
        if (const int error = launch(part, blocks[0], blocks[1], blocks[2])) return error;
      }
    }
  }
  return 0;
}
#endif

}  // namespace gpurt::detail
