// A scan for GPUs whose operation sees only neighbouring elements and totals, in their order.
//
// A group of lanes takes a tile. One pass finds the tiles' totals, those are scanned in the same way, and a
// second pass scans each tile from the total before it.
#pragma once

#include <cstddef>
#include <gpurt/detail/loop.hpp>
#include <gpurt/detail/portable/reduce_tree.hpp>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class T, class Operation>
struct ScanRule {
  Operation operation;
  T initial;  // only of an exclusive scan
};

#ifdef GPURT_GPU_COMPILE

enum class ScanPass { Totals, Inclusive, Exclusive };

// A lane has about 64 bytes of loads in flight.
template <class T>
struct ScanTile {
  static constexpr unsigned Rounds = sizeof(T) <= 4 ? 16 : sizeof(T) <= 64 ? 64 / sizeof(T) : 1;
  static constexpr unsigned Size = Rounds * Lanes;
};

// `in` and `out` are the tile's own, and `before` is null for the first tile. The pass for totals writes one
// value.
template <ScanPass Pass, class T, class Operation>
__device__ __forceinline__ void scanTile(const ScanRule<T, Operation>& rule, const T* in, T* out,
                                         unsigned count, const T* before) {
  constexpr unsigned Rounds = ScanTile<T>::Rounds;
  const auto join = [&](const T& a, const T& b) {
    return static_cast<T>(callOnDevice(rule.operation, a, b));
  };
  const unsigned lane = threadIdx.x % Lanes;

  // Lanes past the end hold a copy of the first element, which they never combine.
  T values[Rounds];
#pragma unroll
  for (unsigned round = 0; round < Rounds; ++round) {
    const unsigned index = round * Lanes + lane;
    values[round] = in[index < count ? index : 0];
  }

  T carry = rule.initial;
  if constexpr (Pass != ScanPass::Totals) {
    if (before != nullptr) carry = Pass == ScanPass::Exclusive ? join(carry, *before) : *before;
  }
#pragma unroll
  for (unsigned round = 0; round < Rounds; ++round) {
    const unsigned index = round * Lanes + lane;
    if (round * Lanes >= count) break;
    T total = values[round];
    for (unsigned distance = 1; distance < Lanes; distance *= 2) {
      const T left = fromLane(total, (lane - distance) % Lanes);
      if (lane >= distance && index < count) total = join(left, total);
    }
    if (index < count && (round != 0 || before != nullptr || Pass == ScanPass::Exclusive))
      total = join(carry, total);
    if constexpr (Pass == ScanPass::Exclusive) {
      const T previous = fromLane(total, (lane - 1) % Lanes);
      if (index < count) out[index] = lane == 0 ? carry : previous;
    } else if constexpr (Pass == ScanPass::Inclusive) {
      if (index < count) out[index] = total;
    } else {
      if (index + 1 == count) *out = total;
    }
    carry = fromLane(total, Lanes - 1);
  }
}

// `totals[tile]` is the total up to that tile's end.
template <ScanPass Pass, class T, class Operation>
__global__ void GPURT_DETAIL_KERNEL_BOUNDS(DefaultBlockSize, DefaultMinResidentThreads)
    scanKernel(const ScanRule<T, Operation> rule, const T* in, T* out, std::size_t count, const T* totals,
               uint64_t trail) {
  awaitPredecessor(trail);
  constexpr unsigned Size = ScanTile<T>::Size;
  constexpr std::size_t TilesPerBlock = DefaultBlockSize / Lanes;
  for (std::size_t tile = blockIdx.x * TilesPerBlock + threadIdx.x / Lanes; tile * Size < count;
       tile += gridDim.x * TilesPerBlock) {
    const std::size_t first = tile * Size;
    const auto present = static_cast<unsigned>(count - first < Size ? count - first : Size);
    if constexpr (Pass == ScanPass::Totals) {
      scanTile<Pass, T>(rule, in + first, out + tile, Size, nullptr);
    } else {
      scanTile<Pass, T>(rule, in + first, out + first, present, tile != 0 ? totals + tile - 1 : nullptr);
    }
  }
}

#endif

template <bool Exclusive, class T, class Operation>
struct ScanBody {
  using Functor = ScanRule<T, Operation>;
  static constexpr unsigned ItemsPerThread = 1;

#ifdef GPURT_GPU_COMPILE
  static_assert(sizeof(Functor) <= LargestFunctor,
                "gpurt: on a GPU, a scan's element and operation are limited to 4,032 bytes; scan the parts "
                "one by one");
  static constexpr ScanPass LastPass = Exclusive ? ScanPass::Exclusive : ScanPass::Inclusive;
  static constexpr unsigned TileSize = ScanTile<T>::Size;

  template <ScanPass Pass>
  static gpurt_error queuePass(const Functor& rule, const gpurt_abi_launch& launch, const T* in, T* out,
                               std::size_t count, const T* totals) {
    constexpr std::size_t PerBlock = std::size_t{TileSize} * (DefaultBlockSize / Lanes);
    constexpr unsigned MostBlocks = (1U << 31) / DefaultBlockSize;
    const unsigned blocks = count / PerBlock < MostBlocks ? blocksFor(count, PerBlock) : MostBlocks;
    return launchKernel(scanKernel<Pass, T, Operation>, blocks, DefaultBlockSize, launch, rule, in, out,
                        count, totals, launch.trail);
  }

  template <ScanPass Pass>
  static gpurt_error queueScan(const Functor& rule, const gpurt_abi_launch& launch, const T* in, T* out,
                               std::size_t count) {
    // Nothing needs the last tile's total.
    const std::size_t tiles = (count - 1) / TileSize;
    void* scratch = nullptr;
    if (tiles != 0) {
      gpurt_error error = gpurt_abi_scratch(&launch, &scratch, tiles * sizeof(T));
      T* totals = static_cast<T*>(scratch);
      if (error == GPURT_SUCCESS)
        error = queuePass<ScanPass::Totals>(rule, launch, in, totals, tiles * TileSize, nullptr);
      if (error == GPURT_SUCCESS) error = queueScan<ScanPass::Inclusive>(rule, launch, totals, totals, tiles);
      if (error != GPURT_SUCCESS) return error;
    }
    return queuePass<Pass>(rule, launch, in, out, count, static_cast<const T*>(scratch));
  }

  template <unsigned, unsigned>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
    return queueScan<LastPass>(functorOf<Functor>(loop), *whole, static_cast<const T*>(loop->in),
                               static_cast<T*>(loop->out), loop->count);
  }

  template <unsigned, unsigned>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(scanKernel<LastPass, T, Operation>, traits);
  }
#endif
};

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
