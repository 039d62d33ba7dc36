// How a GPU's threads cover a box of two or more indices. Each takes a short column of points along one axis,
// and so finds its place only once, and some of a stencil's neighbours in its cache.
#pragma once

#include <gpurt/detail/portable/box_points.hpp>

namespace gpurt::detail {

template <int Rank>
constexpr int ColumnAxis = Rank == 2 ? 1 : 2;

// One launch's part of a box. Its columns go to the threads in the order of their numbers, or else in tiles:
// then a block is 2^xBits by 2^yBits threads, and the rest of it stands along the columns.
template <int Rank>
struct BoxLaunch {
  int64_t begin[Rank];
  Numbering<Rank> columns;
  unsigned depth;         // points along the columns' axis
  unsigned short layers;  // threads of a tile along that axis, or 0 without tiles
  unsigned char xBits;
  unsigned char yBits;
  unsigned march;  // points of a column
};

#ifdef GPURT_GPU_COMPILE
// Calls visit(at) with the indices of each of this thread's points.
template <unsigned BlockSize, int Rank, class Visit>
__device__ __forceinline__ void walkBoxOnDevice(const BoxLaunch<Rank>& part, const Visit& visit) {
  constexpr int Axis = ColumnAxis<Rank>;
  unsigned offsets[Rank];
  if (Rank > 3 || part.layers == 0) {
    part.columns.offsetsOf(blockIdx.x * BlockSize + threadIdx.x, offsets);
    if (offsets[Rank - 1] >= part.columns.size[Rank - 1]) return;
  } else {
    offsets[0] = (blockIdx.x << part.xBits) + (threadIdx.x & ((1U << part.xBits) - 1));
    offsets[1] = (blockIdx.y << part.yBits) + ((threadIdx.x >> part.xBits) & ((1U << part.yBits) - 1));
    offsets[Axis] = blockIdx.z * part.layers + (threadIdx.x >> (part.xBits + part.yBits));
    if (offsets[0] >= part.columns.size[0] || offsets[1] >= part.columns.size[1]) return;
  }
  int64_t at[Rank];
  for (int axis = 0; axis < Rank; ++axis) at[axis] = part.begin[axis] + offsets[axis];
  unsigned step = offsets[Axis] * part.march;
  const unsigned end = step + part.march < part.depth ? step + part.march : part.depth;
  at[Axis] = indexAt(part.begin[Axis], step);
#pragma unroll 1
  for (; step < end; ++step, ++at[Axis]) visit(at);
}
#endif

#ifndef GPURT_DETAIL_DEVICE_ONLY

constexpr unsigned MarchOfLightFunctors = 3;

struct GridSize {
  unsigned x, y, z;
};

// Rows of one block share their neighbours in the cache, so tiles are the faster where they leave few threads
// idle. Elsewhere this leaves the launch without them.
template <int Rank>
void useTilesIfTheyFit(BoxLaunch<Rank>& part, GridSize& grid, unsigned blockSize) noexcept {
  const unsigned size[] = {part.columns.size[0], Rank == 2 ? 1 : part.columns.size[1],
                           part.columns.size[ColumnAxis<Rank>]};
  int freeBits = __builtin_ctz(blockSize);
  const auto widen = [&](unsigned char& bits, unsigned length, unsigned most) {
    for (; freeBits != 0 && bits < most && 1U << bits < length; ++bits) --freeBits;
  };
  widen(part.xBits, size[0], 6);
  widen(part.yBits, size[1], 10);
  widen(part.xBits, size[0], 10);
  const unsigned layers = blockSize >> (part.xBits + part.yBits);
  const GridSize tiles{((size[0] - 1) >> part.xBits) + 1, ((size[1] - 1) >> part.yBits) + 1,
                       (size[2] - 1) / layers + 1};
  const uint64_t busy = uint64_t{size[0]} * size[1] * size[2];
  const uint64_t threads = uint64_t{tiles.x} * tiles.y * tiles.z * blockSize;
  constexpr unsigned MostBlocksOnLaterAxes = 65535;
  if (threads - busy > busy / 16 || tiles.y > MostBlocksOnLaterAxes || tiles.z > MostBlocksOnLaterAxes)
    return;
  part.layers = static_cast<unsigned short>(layers);
  grid = tiles;
}

// Calls launch(part, grid) until the box, which is not empty, is covered.
template <int Rank, class Launch>
int launchOverBox(Bounds<Rank> box, unsigned blockSize, unsigned march, const Launch& launch) {
  // Half, so that the idle threads of the last block have numbers below FewPoints too.
  if (box.points() > FewPoints / 2) {
    int axis = Rank - 1;
    while (axis > 0 && box.size[axis] == 1) --axis;
    Bounds<Rank> rest = box;
    box.size[axis] /= 2;
    rest.begin[axis] = indexAt(box.begin[axis], box.size[axis]);
    rest.size[axis] -= box.size[axis];
    const int error = launchOverBox(box, blockSize, march, launch);
    return error != 0 ? error : launchOverBox(rest, blockSize, march, launch);
  }
  BoxLaunch<Rank> part{};
  for (int axis = 0; axis < Rank; ++axis) part.begin[axis] = box.begin[axis];
  part.depth = static_cast<unsigned>(box.size[ColumnAxis<Rank>]);
  part.march = march;
  box.size[ColumnAxis<Rank>] = (part.depth - 1) / march + 1;
  part.columns = numberingOf(box.size);
  GridSize grid{static_cast<unsigned>((box.points() - 1) / blockSize + 1), 1, 1};
  if constexpr (Rank <= 3) useTilesIfTheyFit(part, grid, blockSize);
  return launch(part, grid);
}

#endif

}  // namespace gpurt::detail
