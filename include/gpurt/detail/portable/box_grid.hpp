// How a GPU's threads cover a box of two or more indices. Each takes a short column of points along one axis,
// and so finds its place only once, and some of a stencil's neighbours in its cache.
#pragma once

#include <gpurt/detail/portable/box_points.hpp>

namespace gpurt::detail {

template <int Rank>
constexpr int ColumnAxis = Rank == 2 ? 1 : 2;

// One launch's part of a box. Its columns go to the threads in the order of their numbers, or else in tiles:
// then a block takes a few rows of TileWidth columns.
template <int Rank>
struct BoxLaunch {
  int64_t begin[Rank];
  Numbering<Rank> columns;
  unsigned depth;  // points along the columns' axis
  unsigned march;  // points of a column
  unsigned short tiled;
  unsigned short inStep;  // the threads of a block wait for each other before each point
};

constexpr unsigned TileWidth = 64;

// The largest block of a loop with the default bounds.
constexpr unsigned MostThreadsOverBoxes = 256;

#ifdef GPURT_GPU_COMPILE
// The block that such a loop is compiled for. It leaves a thread the registers that the default bounds give.
#ifdef __HIP__
constexpr unsigned BoundOverBoxes = MostThreadsOverBoxes;
#else
constexpr unsigned BoundOverBoxes = 384;
#endif

// Only for speed, so it does nothing where a barrier might wait for threads that have returned.
__device__ __forceinline__ void keepInStep() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("barrier.sync 0;");
#endif
}

// Otherwise nvcc takes the sum apart, and spends more on each neighbour's address.
__device__ __forceinline__ int64_t opaqueIndex(int64_t begin, unsigned offset) {
  int64_t index = indexAt(begin, offset);
#if defined(__CUDA_ARCH__) && !defined(__clang__)
  asm("" : "+l"(index));
#endif
  return index;
}

// Calls visit(at) with the indices of each of this thread's points. Unless it `Marches`, a column has one
// point. The index along a column is counted in the type `Along`.
template <bool Marches = true, class Along = int64_t, int Rank, class Visit>
__device__ __forceinline__ void walkBoxOnDevice(const BoxLaunch<Rank>& part, const Visit& visit) {
  constexpr int Axis = ColumnAxis<Rank>;
  unsigned offsets[Rank];
  if (Rank == 3 && part.tiled != 0) {
    offsets[0] = blockIdx.x * TileWidth + threadIdx.x % TileWidth;
    offsets[1] = (blockIdx.y * blockDim.x + threadIdx.x) / TileWidth;
    offsets[Axis] = blockIdx.z;
  } else {
    part.columns.offsetsOf(blockIdx.x * blockDim.x + threadIdx.x, offsets);
  }
  // One exit, after the paths have joined. With one in each, NVIDIA's assembler gives the loop more
  // registers.
  bool idle = false;
  for (int axis = Rank == 3 ? 0 : Rank - 1; axis < Rank; ++axis)
    idle |= offsets[axis] >= part.columns.size[axis];
  if (idle) return;
  if constexpr (Marches) offsets[Axis] *= part.march;
  int64_t at[Rank];
  for (int axis = 0; axis < Rank; ++axis) at[axis] = opaqueIndex(part.begin[axis], offsets[axis]);
  if constexpr (!Marches) return visit(at);
  // All threads count to the same limit, which can then stay in a uniform register.
  const unsigned present = part.depth - offsets[Axis];
  unsigned step = 0;
  auto along = static_cast<Along>(at[Axis]);
#pragma unroll 1
  do {
    if (step == present) return;
    if (part.inStep != 0) keepInStep();
    at[Axis] = along;
    visit(at);
    ++along;
  } while (++step != part.march);
}
#endif

#ifndef GPURT_DETAIL_DEVICE_ONLY

constexpr unsigned MarchOfLightFunctors = 4;

struct GridSize {
  unsigned x, y, z;
  unsigned threads;
};

// What a launch may use.
struct BoxLimits {
  unsigned threads;
  unsigned mostThreads;
  unsigned march;  // 1 for a heavy functor or a small box
};

// Rows of one block share their neighbours in the cache, so tiles are the faster where they leave few threads
// idle. Elsewhere this leaves the launch without them.
inline void useTilesIfTheyFit(BoxLaunch<3>& part, GridSize& grid) noexcept {
  const unsigned* size = part.columns.size;
  const unsigned height = grid.threads / TileWidth;
  const GridSize tiles{(size[0] - 1) / TileWidth + 1, (size[1] - 1) / height + 1, size[2], grid.threads};
  const uint64_t busy = uint64_t{size[0]} * size[1];
  const uint64_t idle = uint64_t{tiles.x} * tiles.y * grid.threads - busy;
  constexpr unsigned MostBlocksOnLaterAxes = 65535;
  if (idle > busy / 16 || tiles.y > MostBlocksOnLaterAxes || tiles.z > MostBlocksOnLaterAxes) return;
  part.tiled = 1;
  grid = tiles;
}

// Short rows are bound by the memory, which is fastest when neighbouring rows are touched at the same moment.
// So their blocks are larger and keep in step. Long rows are bound by the work of finding addresses, which a
// longer column shares among more points.
constexpr uint64_t LongRow = 256;

template <int Rank>
unsigned marchFor(const Bounds<Rank>& box, unsigned most) noexcept {
  // With two indices, a column would part a very short row from its neighbours.
  if (Rank == 2 && box.size[0] < LongRow / 2) return 1;
  if (most > 3 && (Rank == 2 || box.size[0] < LongRow)) most = 3;
  return most < box.size[ColumnAxis<Rank>] ? most : static_cast<unsigned>(box.size[ColumnAxis<Rank>]);
}

// Calls launch(part, grid) until the box, which is not empty, is covered.
template <int Rank, class Launch>
int launchOverBox(Bounds<Rank> box, const BoxLimits& limits, const Launch& launch) {
  // Half, so that the idle threads of the last block have numbers below FewPoints too.
  if (box.points() > FewPoints / 2) {
    int axis = Rank - 1;
    while (axis > 0 && box.size[axis] == 1) --axis;
    Bounds<Rank> rest = box;
    box.size[axis] /= 2;
    rest.begin[axis] = indexAt(box.begin[axis], box.size[axis]);
    rest.size[axis] -= box.size[axis];
    const int error = launchOverBox(box, limits, launch);
    return error != 0 ? error : launchOverBox(rest, limits, launch);
  }
  BoxLaunch<Rank> part{};
  for (int axis = 0; axis < Rank; ++axis) part.begin[axis] = box.begin[axis];
  part.depth = static_cast<unsigned>(box.size[ColumnAxis<Rank>]);
  part.march = marchFor(box, limits.march);
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a box with points has no size of 0
  box.size[ColumnAxis<Rank>] = (part.depth - 1) / part.march + 1;
  part.columns = numberingOf(box.size);
  const bool isLong = box.size[0] >= LongRow;
  part.inStep = !isLong && part.march > 1 ? 1 : 0;
  const bool widens = !isLong && limits.march > 1 && 2 * limits.threads <= limits.mostThreads;
  const unsigned threads = widens ? 2 * limits.threads : limits.threads;
  GridSize grid{static_cast<unsigned>((box.points() - 1) / threads + 1), 1, 1, threads};
  if constexpr (Rank == 3) {
    if (isLong) useTilesIfTheyFit(part, grid);
  }
  return launch(part, grid);
}

#endif

}  // namespace gpurt::detail
